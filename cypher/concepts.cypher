// In: $graph. Out: every concept, with what lookup needs of it.
MATCH (c:Concept {graph: $graph})
WHERE c.id IS NOT NULL
RETURN c.id AS id, c.name AS name, c.lemma AS lemma, c.aliases AS aliases
