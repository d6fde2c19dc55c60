"""Concept vectors across changes to a graph."""

import subprocess
import sys

import numpy as np
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.models.embedder import EMBEDDINGS, MOST_TOKENS, Embedder
from conceptpath.models.pretrained import load_pretrained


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


def test_the_embedder_computes_what_transformers_does(monkeypatch):
    monkeypatch.setattr("conceptpath.models.embedder.has_bfloat16", lambda device: False)
    texts = ["rain", "", "Zoë left the revolving door of the bank ajar.", "very " * 99]
    inputs = load_pretrained(AutoTokenizer, EMBEDDINGS)(
        texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
    )
    states = load_pretrained(AutoModel, EMBEDDINGS)(**inputs).last_hidden_state.detach()
    wanted = functional.normalize((states * inputs["attention_mask"][..., None]).sum(1))
    assert np.allclose(Embedder("cpu")(texts), wanted.numpy(), atol=1e-5)


def test_what_answers_from_a_warm_cache_does_not_import_transformers():
    modules = "engine.engine", "generator.inference", "judge.model", "tasks.qa.answering", "tasks.story.task"
    code = f"import sys, {', '.join(f'conceptpath.{name}' for name in modules)}; print('transformers' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
