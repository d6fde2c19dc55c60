"""Concepts and relations, the two stores, path search, walks, grounding and glosses."""
