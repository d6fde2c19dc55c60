// The second statement is never committed. Its open transaction makes the same statement of any other load wait,
// and ends with the process, however that ends.
CREATE CONSTRAINT conceptpath_lock IF NOT EXISTS FOR (l:ConceptPathLock) REQUIRE l.name IS UNIQUE;
CREATE (:ConceptPathLock {name: 'load'});
