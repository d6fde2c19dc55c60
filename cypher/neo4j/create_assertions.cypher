// In: $graph, $relation, and $rows, a map of equally long lists with the element ids of both ends.
// A type cannot be a parameter, so the caller puts the validated relation name in the backticks.
UNWIND range(0, size($rows.head) - 1) AS i
MATCH (h) WHERE elementId(h) = $rows.start[i]
MATCH (t) WHERE elementId(t) = $rows.end[i]
// Element ids are reused: if another load has deleted this one's nodes, leave their successors alone.
WITH i, h, t WHERE h.graph = $graph AND t.graph = $graph
CREATE (h)-[:`RELATION` {relation: $relation, weight: $rows.weight[i], head: $rows.head[i]}]->(t)
