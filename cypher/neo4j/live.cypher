// Out: the record of the live graph, as JSON. No row if nothing has been loaded.
MATCH (p:ConceptPath {name: 'live'})
WHERE p.record IS NOT NULL
RETURN p.record AS record
