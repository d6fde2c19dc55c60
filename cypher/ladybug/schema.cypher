// A file holds one graph. The graph and glossary columns let it share queries with Neo4j.
CREATE NODE TABLE Concept(
  id INT64 PRIMARY KEY, name STRING, lemma STRING, aliases STRING[], degree INT64,
  runs INT64[], first INT64, steps INT64, graph STRING);
CREATE REL TABLE Assertion(FROM Concept TO Concept, relation STRING, weight DOUBLE, head INT64);
CREATE NODE TABLE Step(id INT64 PRIMARY KEY, step INT64);
CREATE NODE TABLE Gloss(term STRING PRIMARY KEY, text STRING, glossary STRING);
