// step.cypher for walkers that have used and seen nothing.
UNWIND range(0, size($walkers.at) - 1) AS i
MATCH (c:Concept {graph: $graph, id: $walkers.at[i]})
WITH i, c.runs[0] AS first, c.runs[-1] - c.runs[0] AS steps
WHERE steps > 0
WITH i, first + $walkers.draw[i] % steps AS place
MATCH (page:StepPage {graph: $graph, id: place / 16})
WITH i, page.steps[place % 16] AS step
RETURN $walkers.walker[i] AS walker, step / 1073741824 AS concept, step / 65536 % 16384 AS label,
       $walkers.chance[i] % (step / 4 % 16384) = 0 AND step / 2 % 2 * ($refused / 2) + step % 2 * ($refused % 2) = 0 AS taken
