// In: $graph, and $rows, a map of equally long lists. Out: the new nodes' element ids, in order.
UNWIND range(0, size($rows.id) - 1) AS i
CREATE (c:Concept {graph: $graph, id: $rows.id[i], name: $rows.name[i], lemma: $rows.lemma[i],
                   aliases: $rows.aliases[i], degree: $rows.degree[i], runs: $rows.runs[i]})
RETURN collect(elementId(c)) AS elements
