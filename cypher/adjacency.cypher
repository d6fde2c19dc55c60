// In: $graph. Out: every assertion, by concept id. The adjacency index is built from this.
MATCH (h:Concept {graph: $graph})-[e]->(t:Concept {graph: $graph})
WHERE h.id IS NOT NULL AND e.head = h.id
RETURN h.id AS head, e.relation AS relation, t.id AS tail, e.weight AS weight
