// In: $graph. Out: a row if no load has begun to delete it.
MATCH (p:ConceptPath {name: 'live'})
WHERE p.graph = $graph OR p.previous = $graph
RETURN p.graph AS graph
