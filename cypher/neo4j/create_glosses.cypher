// In: $glossary, and $rows, a map of equally long lists.
UNWIND range(0, size($rows.term) - 1) AS i
CREATE (:Gloss {glossary: $glossary, term: $rows.term[i], text: $rows.text[i]})
