// step.cypher for walkers that have used and seen nothing. Reading no list halves its time.
LOAD FROM $walkers
MATCH (c:Concept {id: at})
WITH walker, draw, chance, c.first AS first, c.steps AS steps
WHERE steps > 0
WITH walker, chance, first + draw % steps AS key
MATCH (s:Step {id: key})
RETURN walker, s.step / 1073741824 AS concept, s.step / 65536 % 16384 AS label,
       chance % (s.step / 4 % 16384) = 0 AND s.step & $refused = 0 AS taken
