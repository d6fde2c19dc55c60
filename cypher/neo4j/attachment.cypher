// In: $graph, $attachment. Out: its bytes, in pieces, each with the hash of the whole.
MATCH (a:ConceptPathAttachment {graph: $graph, name: $attachment})
RETURN a.content AS content, a.checksum AS checksum
ORDER BY a.start
