// In: $graph. Out: how many assertions it holds.
MATCH (h:Concept {graph: $graph})-[e]->(:Concept)
WHERE h.id IS NOT NULL
RETURN count(e) AS assertions
