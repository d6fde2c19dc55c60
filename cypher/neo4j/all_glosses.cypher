// In: $glossary. Out: all that it holds.
MATCH (g:Gloss {glossary: $glossary})
WHERE g.term IS NOT NULL
RETURN g.term AS term, g.text AS text, g.glossary AS glossary
