// In: $graph, a concept's $id, the allowed $relations, $offset, $limit.
// Out: one page of its edges in both directions, heaviest first.
MATCH (c:Concept {graph: $graph, id: $id})-[e]-(other:Concept)
WHERE e.relation IN $relations
RETURN other.id AS concept, e.relation AS relation, e.head <> c.id AS incoming, e.weight AS weight
ORDER BY weight DESC, relation, concept, incoming
SKIP $offset LIMIT $limit
