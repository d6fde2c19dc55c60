// One step of many random walks. graph/steps.py describes the stored lists.
// In: $walkers, a table with the concept each stands `at`, the two `seen` before it, the marks of the two relations
//     `used` (in list order), and two random numbers; $refused, the flag bits of the steps that may not be taken.
// Out: for each walker that has an unused relation, the step drawn and whether the rules let it be taken.
LOAD FROM $walkers
MATCH (c:Concept {id: at})
WITH walker, seen1, seen2, draw, chance, c.runs AS runs,
     list_position(c.runs, used1) AS run1, list_position(c.runs, used2) AS run2
WITH walker, seen1, seen2, draw, chance, runs[1] AS first, runs[-1] AS last,
     runs[run1 - 1] AS gap1, CASE run1 WHEN 0 THEN 0 ELSE runs[run1 + 1] - runs[run1 - 1] END AS width1,
     runs[run2 - 1] AS gap2, CASE run2 WHEN 0 THEN 0 ELSE runs[run2 + 1] - runs[run2 - 1] END AS width2
WHERE last - first > width1 + width2
// Draw among the steps of unused relations, then jump over the runs of the used ones.
WITH walker, seen1, seen2, chance, gap1, width1, gap2, width2, first + draw % (last - first - width1 - width2) AS place
WITH walker, seen1, seen2, chance, gap2, width2, place + CASE WHEN place >= gap1 THEN width1 ELSE 0 END AS place
WITH walker, seen1, seen2, chance, place + CASE WHEN place >= gap2 THEN width2 ELSE 0 END AS key
MATCH (s:Step {id: key})
WITH walker, seen1, seen2, chance, s.step AS step, s.step / 1073741824 AS concept
// A neighbour joined by n relations is drawn n times as often, so one draw in n is kept.
RETURN walker, concept, step / 65536 % 16384 AS label,
       concept <> seen1 AND concept <> seen2 AND chance % (step / 4 % 16384) = 0 AND step & $refused = 0 AS taken
