// In: $graph, $record. Makes it the live graph. No row if another load has taken over.
MATCH (p:ConceptPath {name: 'live'})
// Writing first takes the node's lock, so the check cannot race with a claim.
SET p.name = 'live'
WITH p WHERE p.loading = $graph
SET p.previous = p.graph, p.previous_record = p.record
SET p.graph = $graph, p.record = $record, p.loading = null
RETURN p.graph AS graph
