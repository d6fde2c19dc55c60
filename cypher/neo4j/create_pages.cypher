// In: $graph, and $rows, a map of equally long lists.
UNWIND range(0, size($rows.id) - 1) AS i
CREATE (:StepPage {graph: $graph, id: $rows.id[i], steps: $rows.steps[i]})
