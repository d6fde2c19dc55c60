// In: $graph, $relation, and $rows, a map of equally long lists with the element ids of both ends.
// A type cannot be a parameter, so the caller puts the validated relation name in the backticks.
// Element ids are reused, so nothing is written once another load has taken over and may have deleted the nodes.
MATCH (:ConceptPath {name: 'live', loading: $graph})
UNWIND range(0, size($rows.head) - 1) AS i
MATCH (h), (t) WHERE elementId(h) = $rows.start[i] AND elementId(t) = $rows.end[i]
CREATE (h)-[:`RELATION` {relation: $relation, weight: $rows.weight[i], head: $rows.head[i]}]->(t)
