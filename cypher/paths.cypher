// The path search of graph/search.py, stated in Cypher: the tests' oracle and the benchmark's baseline.
// In: $graph, one form each of the $head and $tail, their factor $forms, all their forms to $avoid, and a $limit.
//     The labels allowed $direct and $chained, with an inverse written `_IsA`; the relations that are $symmetric,
//     $vague and $denying; and the constants.
// Out: the best paths of one, two, three and four hops, a statement for each. The engines share no way to merge them.
// Node inequalities are written out, since LadybugDB lets a pattern use an edge twice. They follow the WITH,
// since LadybugDB 0.22 loses some conditions that are put on a long pattern itself.
MATCH (h:Concept {graph: $graph, id: $head})-[e1]-(t:Concept {graph: $graph, id: $tail})
WITH h, t, e1,
     e1.head <> h.id AND NOT e1.relation IN $symmetric AS back1
WHERE (CASE WHEN back1 THEN '_' ELSE '' END + e1.relation) IN $direct
RETURN 1.0 + $forms * e1.weight / 2.0 AS score,
       [h.id, t.id] AS concepts,
       [e1.relation] AS relations, [back1] AS inverses
ORDER BY score DESC, e1.relation, back1 LIMIT $limit;

MATCH (h:Concept {graph: $graph, id: $head})-[e1]-(m1:Concept)-[e2]-(t:Concept {graph: $graph, id: $tail})
WITH h, m1, t, e1, e2,
     e1.head <> h.id AND NOT e1.relation IN $symmetric AS back1,
     e2.head <> m1.id AND NOT e2.relation IN $symmetric AS back2
WHERE (CASE WHEN back1 THEN '_' ELSE '' END + e1.relation) IN $chained
  AND (CASE WHEN back2 THEN '_' ELSE '' END + e2.relation) IN $chained
  AND NOT m1.id IN $avoid
RETURN $forms
       * (CASE WHEN e1.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e1.weight / (e1.weight + $weight_softening)))
       * (1.0 / sqrt(m1.degree + $degree_softening))
       * (CASE WHEN e2.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e2.weight / (e2.weight + $weight_softening)))
       - CASE WHEN e1.relation IN $denying OR e2.relation IN $denying
              OR e1.relation = e2.relation AND back1 <> back2 THEN 1.0 ELSE 0.0 END AS score,
       [h.id, m1.id, t.id] AS concepts,
       [e1.relation, e2.relation] AS relations, [back1, back2] AS inverses
ORDER BY score DESC, m1.id, e1.relation, back1, e2.relation, back2 LIMIT $limit;

MATCH (h:Concept {graph: $graph, id: $head})-[e1]-(m1:Concept)-[e2]-(m2:Concept)
      -[e3]-(t:Concept {graph: $graph, id: $tail})
WITH h, m1, m2, t, e1, e2, e3,
     e1.head <> h.id AND NOT e1.relation IN $symmetric AS back1,
     e2.head <> m1.id AND NOT e2.relation IN $symmetric AS back2,
     e3.head <> m2.id AND NOT e3.relation IN $symmetric AS back3
WHERE (CASE WHEN back1 THEN '_' ELSE '' END + e1.relation) IN $chained
  AND (CASE WHEN back2 THEN '_' ELSE '' END + e2.relation) IN $chained
  AND (CASE WHEN back3 THEN '_' ELSE '' END + e3.relation) IN $chained
  AND NOT m1.id IN $avoid AND NOT m2.id IN $avoid AND m1.id <> m2.id
RETURN $forms
       * (CASE WHEN e1.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e1.weight / (e1.weight + $weight_softening)))
       * (1.0 / sqrt(m1.degree + $degree_softening))
       * (CASE WHEN e2.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e2.weight / (e2.weight + $weight_softening)))
       * (1.0 / sqrt(m2.degree + $degree_softening))
       * (CASE WHEN e3.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e3.weight / (e3.weight + $weight_softening)))
       - CASE WHEN e1.relation IN $denying OR e2.relation IN $denying OR e3.relation IN $denying
              OR e1.relation = e2.relation AND back1 <> back2
              OR e1.relation = e3.relation AND back1 <> back3
              OR e2.relation = e3.relation AND back2 <> back3 THEN 1.0 ELSE 0.0 END AS score,
       [h.id, m1.id, m2.id, t.id] AS concepts,
       [e1.relation, e2.relation, e3.relation] AS relations, [back1, back2, back3] AS inverses
ORDER BY score DESC, m1.id, m2.id, e1.relation, back1, e2.relation, back2, e3.relation, back3 LIMIT $limit;

MATCH (h:Concept {graph: $graph, id: $head})-[e1]-(m1:Concept)-[e2]-(m2:Concept)-[e3]-(m3:Concept)
      -[e4]-(t:Concept {graph: $graph, id: $tail})
WITH h, m1, m2, m3, t, e1, e2, e3, e4,
     e1.head <> h.id AND NOT e1.relation IN $symmetric AS back1,
     e2.head <> m1.id AND NOT e2.relation IN $symmetric AS back2,
     e3.head <> m2.id AND NOT e3.relation IN $symmetric AS back3,
     e4.head <> m3.id AND NOT e4.relation IN $symmetric AS back4
WHERE (CASE WHEN back1 THEN '_' ELSE '' END + e1.relation) IN $chained
  AND (CASE WHEN back2 THEN '_' ELSE '' END + e2.relation) IN $chained
  AND (CASE WHEN back3 THEN '_' ELSE '' END + e3.relation) IN $chained
  AND (CASE WHEN back4 THEN '_' ELSE '' END + e4.relation) IN $chained
  AND NOT m1.id IN $avoid AND NOT m2.id IN $avoid AND NOT m3.id IN $avoid AND m1.id <> m2.id AND m1.id <> m3.id AND m2.id <> m3.id
RETURN $forms
       * (CASE WHEN e1.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e1.weight / (e1.weight + $weight_softening)))
       * (1.0 / sqrt(m1.degree + $degree_softening))
       * (CASE WHEN e2.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e2.weight / (e2.weight + $weight_softening)))
       * (1.0 / sqrt(m2.degree + $degree_softening))
       * (CASE WHEN e3.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e3.weight / (e3.weight + $weight_softening)))
       * (1.0 / sqrt(m3.degree + $degree_softening))
       * (CASE WHEN e4.relation IN $vague THEN $vague_trust ELSE 1.0 END * (e4.weight / (e4.weight + $weight_softening)))
       - CASE WHEN e1.relation IN $denying OR e2.relation IN $denying OR e3.relation IN $denying OR e4.relation IN $denying
              OR e1.relation = e2.relation AND back1 <> back2
              OR e1.relation = e3.relation AND back1 <> back3
              OR e1.relation = e4.relation AND back1 <> back4
              OR e2.relation = e3.relation AND back2 <> back3
              OR e2.relation = e4.relation AND back2 <> back4
              OR e3.relation = e4.relation AND back3 <> back4 THEN 1.0 ELSE 0.0 END AS score,
       [h.id, m1.id, m2.id, m3.id, t.id] AS concepts,
       [e1.relation, e2.relation, e3.relation, e4.relation] AS relations, [back1, back2, back3, back4] AS inverses
ORDER BY score DESC, m1.id, m2.id, m3.id, e1.relation, back1, e2.relation, back2, e3.relation, back3, e4.relation, back4 LIMIT $limit;
