// In: $glossary, $terms. Out: the gloss of each term that has one.
UNWIND $terms AS wanted
MATCH (g:Gloss {term: wanted})
WHERE g.glossary = $glossary
RETURN g.term AS term, g.text AS text
