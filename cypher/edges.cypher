// In: $graph, a concept's $id, the allowed $relations, $limit.
// Out: its heaviest edges, in both directions. The caller pages, as a large SKIP crashes LadybugDB 0.22.
MATCH (c:Concept {graph: $graph, id: $id})-[e]-(other:Concept)
WHERE e.relation IN $relations
RETURN other.id AS concept, e.relation AS relation, e.head <> c.id AS incoming, e.weight AS weight
ORDER BY weight DESC, relation, concept, incoming
LIMIT $limit
