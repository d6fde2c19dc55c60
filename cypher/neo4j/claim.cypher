// In: $graph, a load that is starting, and the $parts that it will write. Any other load can then no longer switch.
// Out: the live record, the load that never finished, and every graph or glossary that has not been deleted.
MERGE (p:ConceptPath {name: 'live'})
SET p.parts = coalesce(p.parts, []) + $parts
WITH p, p.loading AS abandoned
SET p.loading = $graph
RETURN p.record AS record, abandoned, p.parts AS parts
