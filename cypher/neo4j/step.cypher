// One step of many random walks: ladybug/step.cypher in Neo4j's dialect, with $walkers as a map of lists.
UNWIND range(0, size($walkers.at) - 1) AS i
MATCH (c:Concept {graph: $graph, id: $walkers.at[i]})
WITH i, c.bounds AS bounds, c.relations AS relations
WITH i, bounds,
     coalesce([run IN range(1, size(relations)) WHERE relations[run - 1] = $walkers.used1[i]][0], 0) AS run1,
     coalesce([run IN range(1, size(relations)) WHERE relations[run - 1] = $walkers.used2[i]][0], 0) AS run2
WITH i, bounds[0] AS first, bounds[-1] AS last, bounds[run1] AS end1, bounds[run2] AS end2,
     bounds[CASE run1 WHEN 0 THEN 0 ELSE run1 - 1 END] AS gap1,
     bounds[CASE run2 WHEN 0 THEN 0 ELSE run2 - 1 END] AS gap2
WITH i, first, last, gap1, end1 - gap1 AS width1, gap2, end2 - gap2 AS width2
WHERE last - first > width1 + width2
WITH i, gap1, width1, gap2, width2, first + $walkers.draw[i] % (last - first - width1 - width2) AS place
WITH i, gap2, width2, place + CASE WHEN place >= gap1 THEN width1 ELSE 0 END AS place
WITH i, place + CASE WHEN place >= gap2 THEN width2 ELSE 0 END AS place
MATCH (page:StepPage {graph: $graph, id: place / 16})
WITH i, page.steps[place % 16] AS step
WITH i, step, step / 1073741824 AS concept
RETURN $walkers.walker[i] AS walker, concept, step / 65536 % 16384 AS label,
       concept <> $walkers.seen1[i] AND concept <> $walkers.seen2[i]
       AND $walkers.chance[i] % (step / 4 % 16384) = 0
       AND step / 2 % 2 * $holdout + step % 2 * $chain = 0 AS taken
