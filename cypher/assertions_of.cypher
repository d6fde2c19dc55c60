// In: $graph, $relations. Out: every assertion of those relations, by concept id.
MATCH (h:Concept {graph: $graph})-[e]->(t:Concept {graph: $graph})
WHERE h.id IS NOT NULL AND e.head = h.id AND e.relation IN $relations
RETURN h.id AS head, e.relation AS relation, t.id AS tail
