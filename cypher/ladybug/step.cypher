// One step of many random walks. graph/steps.py describes the stored lists.
// In: $walkers, a table with the concept each stands `at`, the two `seen` before it, the two relations
//     `used` (ascending), and two random numbers; $chain and $holdout, 1 to refuse negative or held-out edges.
// Out: for each walker that has an unused relation, the step drawn and whether the rules let it be taken.
LOAD FROM $walkers
MATCH (c:Concept {id: at})
WITH walker, seen1, seen2, draw, chance, c.bounds AS bounds,
     list_position(c.relations, used1) AS run1, list_position(c.relations, used2) AS run2
WITH walker, seen1, seen2, draw, chance, bounds[1] AS first, bounds[size(bounds)] AS last,
     bounds[CASE run1 WHEN 0 THEN 1 ELSE run1 END] AS gap1, bounds[run1 + 1] AS end1,
     bounds[CASE run2 WHEN 0 THEN 1 ELSE run2 END] AS gap2, bounds[run2 + 1] AS end2
WITH walker, seen1, seen2, draw, chance, first, last, gap1, end1 - gap1 AS width1, gap2, end2 - gap2 AS width2
WHERE last - first > width1 + width2
// Draw among the steps of unused relations, then jump over the runs of the used ones.
WITH walker, seen1, seen2, chance, gap1, width1, gap2, width2,
     first + draw % (last - first - width1 - width2) AS place
WITH walker, seen1, seen2, chance, gap2, width2, place + CASE WHEN place >= gap1 THEN width1 ELSE 0 END AS place
WITH walker, seen1, seen2, chance, place + CASE WHEN place >= gap2 THEN width2 ELSE 0 END AS place
WITH walker, seen1, seen2, chance, place / 16 AS key, place % 16 + 1 AS slot
MATCH (page:StepPage {id: key})
WITH walker, seen1, seen2, chance, page.steps[slot] AS step
WITH walker, seen1, seen2, chance, step, step / 1073741824 AS concept
// A neighbour joined by n relations is drawn n times as often, so one draw in n is kept.
RETURN walker, concept, step / 65536 % 16384 AS label,
       concept <> seen1 AND concept <> seen2 AND chance % (step / 4 % 16384) = 0
       AND step / 2 % 2 * $holdout + step % 2 * $chain = 0 AS taken
