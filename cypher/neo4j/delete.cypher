// In: $part, a graph or glossary that is no longer live. Deletes it in batches, then forgets it.
MATCH (c:Concept {graph: $part})-[e]->() WHERE c.id IS NOT NULL
CALL (e) { DELETE e } IN TRANSACTIONS OF 20000 ROWS;
MATCH (c:Concept {graph: $part}) WHERE c.id IS NOT NULL
CALL (c) { DETACH DELETE c } IN TRANSACTIONS OF 10000 ROWS;
MATCH (p:StepPage {graph: $part}) WHERE p.id IS NOT NULL
CALL (p) { DETACH DELETE p } IN TRANSACTIONS OF 10000 ROWS;
MATCH (a:ConceptPathAttachment {graph: $part})
CALL (a) { DETACH DELETE a } IN TRANSACTIONS OF 16 ROWS;
MATCH (g:Gloss {glossary: $part}) WHERE g.term IS NOT NULL
CALL (g) { DETACH DELETE g } IN TRANSACTIONS OF 10000 ROWS;
MATCH (p:ConceptPath {name: 'live'})
SET p.name = 'live'
SET p.parts = [part IN p.parts WHERE part <> $part];
