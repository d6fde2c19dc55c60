// In: $graph, $record. Swaps the live graph for the one before. No row if that is no longer $graph.
MATCH (p:ConceptPath {name: 'live'})
SET p.name = 'live'
WITH p WHERE p.previous = $graph
SET p.previous = p.graph, p.previous_record = p.record
SET p.graph = $graph, p.record = $record, p.loading = null
RETURN p.graph AS graph
