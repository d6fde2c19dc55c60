// One step of many random walks: ladybug/step.cypher in Neo4j's dialect, with $walkers as a map of lists.
// Steps are stored in pages of 16 here, as a node for each would more than double the time of a load.
UNWIND range(0, size($walkers.at) - 1) AS i
MATCH (c:Concept {graph: $graph, id: $walkers.at[i]})
WITH i, c.runs AS runs
WITH i, runs,
     [run IN range(1, size(runs) - 1, 2) WHERE runs[run] = $walkers.used1[i]][0] AS run1,
     [run IN range(1, size(runs) - 1, 2) WHERE runs[run] = $walkers.used2[i]][0] AS run2
WITH i, runs[0] AS first, runs[-1] AS last,
     runs[run1 - 1] AS gap1, coalesce(runs[run1 + 1] - runs[run1 - 1], 0) AS width1,
     runs[run2 - 1] AS gap2, coalesce(runs[run2 + 1] - runs[run2 - 1], 0) AS width2
WHERE last - first > width1 + width2
WITH i, gap1, width1, gap2, width2, first + $walkers.draw[i] % (last - first - width1 - width2) AS place
WITH i, gap2, width2, place + CASE WHEN place >= gap1 THEN width1 ELSE 0 END AS place
WITH i, place + CASE WHEN place >= gap2 THEN width2 ELSE 0 END AS place
MATCH (page:StepPage {graph: $graph, id: place / 16})
WITH i, page.steps[place % 16] AS step
WITH i, step, step / 1073741824 AS concept
RETURN $walkers.walker[i] AS walker, concept, step / 65536 % 16384 AS label,
       concept <> $walkers.seen1[i] AND concept <> $walkers.seen2[i] AND $walkers.chance[i] % (step / 4 % 16384) = 0
       AND step / 2 % 2 * ($refused / 2) + step % 2 * ($refused % 2) = 0 AS taken
