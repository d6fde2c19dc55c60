// Community has one database, so every node carries the name of the graph or glossary it belongs to.
CREATE CONSTRAINT conceptpath_pointer IF NOT EXISTS FOR (p:ConceptPath) REQUIRE p.name IS UNIQUE;
CREATE CONSTRAINT conceptpath_name IF NOT EXISTS FOR (c:Concept) REQUIRE (c.graph, c.name) IS UNIQUE;
CREATE INDEX conceptpath_id IF NOT EXISTS FOR (c:Concept) ON (c.graph, c.id);
CREATE INDEX conceptpath_page IF NOT EXISTS FOR (p:StepPage) ON (p.graph, p.id);
CREATE INDEX conceptpath_gloss IF NOT EXISTS FOR (g:Gloss) ON (g.glossary, g.term);
CALL db.awaitIndexes(300);
