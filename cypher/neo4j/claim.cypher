// In: $graph, a load that is starting. It takes over from any other, which can then no longer switch.
// Out: the live record, and every graph or glossary that a load has begun and none has deleted.
MERGE (p:ConceptPath {name: 'live'})
SET p.loading = $graph, p.previous = null
SET p.parts = coalesce(p.parts, []) + $graph
RETURN p.record AS record, p.parts AS parts
