// In: $graph, and one piece of an $attachment: its $content, its $start, and the whole's $checksum.
MERGE (a:ConceptPathAttachment {graph: $graph, name: $attachment, start: $start})
SET a.content = $content, a.checksum = $checksum
