"""Concept vectors across changes to a graph."""

import numpy as np

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.models.embedder import Embedder


def test_a_changed_graph_embeds_only_its_new_names_unless_the_cache_is_damaged(embedded):
    embedder, asked = Embedder(), []

    def load(*animals):
        asked.clear()
        graph = embedded.load_rows([(animal, "IsA", "mammal", 1) for animal in animals])
        vectors = ConceptVectors(graph, lambda texts: (asked.extend(texts), embedder(texts))[1])
        np.testing.assert_allclose(vectors.of(animals), embedder(animals), atol=0.01)
        return graph

    load("otter", "zebra")
    graph = load("bat", "otter", "zebra")
    assert asked == ["bat"]
    load("bat", "zebra")
    assert asked == []
    for file in graph.cache.glob("*-vectors-*"):
        file.write_bytes(file.read_bytes()[:-2] + b"no")
    load("otter")
    assert sorted(asked) == ["mammal", "otter"]
