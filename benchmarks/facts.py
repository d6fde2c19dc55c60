"""Facts for a text, beside MiniLM and TF-IDF retrieval over every fact's sentence, and beside a request for paths.

The figures in docs/facts.md are from --questions 300 --texts 100. MiniLM reads only the sentences that TF-IDF or the
concepts' vectors put near a text; with --shortlist 0 it reads them all, which takes about 20 minutes of one core.
"""

import random
from contextlib import suppress
from functools import cached_property

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import conceptpath
from benchmarks import everyday
from benchmarks.harness import arguments, edge_rows, latencies, loaded_place, show
from conceptpath.base.questions import read_questions
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.likeness import rough_vectors
from conceptpath.graph.relations import sentence
from conceptpath.judge import yardstick
from conceptpath.models.embedder import Embedder


class Retrieval:
    """Each method gives a text's best facts, as walks."""

    def __init__(self, graph, embed, shortlist):
        self._graph, self._embed, self._shortlist = graph, embed, shortlist
        self._walks = [row[:3] for row in edge_rows(graph)]
        self._sentences = [sentence([head, tail], [(relation, False)]) for head, relation, tail in self._walks]
        self._words = TfidfVectorizer(stop_words="english")
        self._by_word = self._words.fit_transform(self._sentences).T.tocsr()

    def tf_idf(self, text, limit):
        return [self._walks[row] for row in _best(self._overlaps(text), limit)]

    def minilm(self, text, limit):
        [vector] = self._embed([text])
        if not self._shortlist:
            return [self._walks[row] for row in _best(self._all_vectors @ vector, limit)]
        concepts, ends, lengths = self._ends
        near = _best((concepts @ vector)[ends].sum(1) / lengths, self._shortlist * 3 // 4)
        rows = np.union1d(near, _best(self._overlaps(text), self._shortlist // 4))
        cosines = self._embed([self._sentences[row] for row in rows]) @ vector
        return [self._walks[row] for row in rows[_best(cosines, limit)]]

    def _overlaps(self, text):
        return (self._words.transform([text]) @ self._by_word).toarray()[0]

    @cached_property
    def _all_vectors(self):
        return self._embed(self._sentences)

    @cached_property
    def _ends(self):
        """Every concept's vector, each fact's two concepts, and the length of the sum of their vectors."""
        graph, vectors = self._graph, ConceptVectors(self._graph, self._embed)
        parts = np.array_split(np.arange(graph.record.concepts), 20)
        concepts = np.vstack([rough_vectors(graph, vectors, part) for part in parts])
        ends = np.array([[graph.lookup.exact(name) for name in walk[::2]] for walk in self._walks])
        lengths = [np.linalg.norm(concepts[part].sum(1), axis=1) for part in np.array_split(ends, 50)]
        return concepts, ends, np.maximum(np.concatenate(lengths), 1)


def _best(scores, count):
    rows = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    return rows[np.argsort(-scores[rows], kind="stable")]


def sample(options):
    questions = read_questions(options.data / "commonsenseqa/dev.jsonl")
    random.Random(0).shuffle(questions)
    return questions[: options.questions]


def reaches_answer(graph, question, walks):
    """Whether the right choice, in any of its forms, is a concept of some fact."""
    answer = graph.lookup.match(question.choices[question.answer])
    return bool(answer) and any(graph.lookup.exact(name) in answer.forms for walk in walks for name in walk[::2])


def main():
    options = arguments(__doc__, questions=20, texts=20, shortlist=160)
    questions, labels = sample(options), everyday.labels()
    texts = dict(list(everyday.texts("test").items())[: options.texts])
    with (
        loaded_place(options) as place,
        conceptpath.open(place.home) as engine,
        conceptpath.open(place.home, static=True) as static,
    ):

        def paths(pair):
            with suppress(conceptpath.UnknownConcept):
                engine.paths(pair.head, pair.tail)

        def facts_of(knowledge):
            return lambda text, limit: [fact.as_walk() for fact in knowledge.facts(text)[:limit]]

        engine.paths("goat", "cheese", source="both")
        engine.facts("A goat ate my hat.")
        pairs = [pair for pair in yardstick.pairs("test") if pair.kind == "related"][: options.texts]
        theirs = np.median(latencies(paths, zip(pairs))) * 1000
        ours = np.median(latencies(engine.facts, zip(texts.values()))) * 1000
        show("a default request for paths", f"{theirs:.0f} ms")
        show("facts for a sentence", f"{ours:.0f} ms ({ours / theirs:.2f}x that)")
        show("the same with no models", f"{np.median(latencies(static.facts, zip(texts.values()))) * 1000:.1f} ms")

        graph = place.graph()
        peers = Retrieval(graph, Embedder(), options.shortlist)
        systems = {
            "facts": facts_of(engine),
            "no models": facts_of(static),
            "MiniLM": peers.minilm,
            "TF-IDF": peers.tf_idf,
        }
        for name, find in systems.items():
            reached = np.mean([reaches_answer(graph, each, find(each.stem, 10)) for each in questions])
            verdicts = [labels.get((key, everyday.key(walk))) for key, text in texts.items() for walk in find(text, 5)]
            useful, unlabelled = (verdicts.count(verdict) / (5 * len(texts)) for verdict in (True, None))
            show(name, f"answer in ten: {reached:.1%}; useful of five: {useful:.1%}, and {unlabelled:.1%} unlabelled")


if __name__ == "__main__":
    main()
