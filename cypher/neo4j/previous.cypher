// Out: the graph that was live before, its record if that was kept, and the parts but for the live and unfinished ones.
MATCH (p:ConceptPath {name: 'live'})
WHERE p.previous IS NOT NULL
RETURN p.previous AS graph, p.previous_record AS record,
       [part IN p.parts WHERE NOT part IN [p.graph, coalesce(p.loading, '')]] AS parts
