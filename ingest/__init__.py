"""ConceptNet, Wiktionary and users' tables, read into a store."""
