"""Concept vectors mixed with the graph and the glosses, after ConceptNet Numberbatch (Speer, Chin and Havasi 2017).

A name's vector is drawn towards its context: its neighbours, the words of its gloss, and the words whose glosses
use it. It is then drawn towards the well-connected concepts nearest to it, which helps most where edges are few.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from conceptpath.base.caches import cached, save_cached
from conceptpath.engine.inquiries import End
from conceptpath.engine.neighbourhoods import edges_of, words_of
from conceptpath.graph.assertions import Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.vocabulary import frequency

Vectors = NDArray[np.float32]

LAYOUT = 1
WIDTH = 256
# A hub says less of its neighbours than a rare concept does.
HUB_DAMPING = 0.25
# Against an edge. A word of this Zipf frequency counts for half of that, and `the` for almost nothing.
GLOSS_WEIGHT, COMMON_WORD = 0.5, 5.3
# Mixing swells the directions that many concepts share. This power of their variance is taken back.
WHITENING = 0.15
ANCHORS, NEAREST = 10_000, 8
ROWS_AT_ONCE = 1000


class _Space(NamedTuple):
    name_mean: Vectors
    mixed_mean: Vectors
    axes: Vectors  # (name width, width)
    anchors: Vectors  # (anchors, width)
    table: Vectors  # (concepts, width)


class MixedVectors:
    def __init__(self, graph: Graph, rows: Ints, names: NDArray[np.float16], embed: Callable[[Sequence[str]], Vectors]):
        """`rows` has each concept's place in `names`, or -1."""
        self._graph, self._names, self._embed = graph, names, embed
        self._rows, self.concepts = rows, np.flatnonzero(rows >= 0).astype(np.int32)
        entry = graph.cache / f"{graph.fingerprint}-mixed-{LAYOUT}.npz"
        if file := cached(entry):
            with np.load(file) as saved:
                self._space = _Space(**saved)
        else:
            self._space = self._build()
            save_cached(entry, self._save)
        self.table = self._space.table

    def of(self, ends: Sequence[End], glosses: Sequence[str | None]) -> Vectors:
        """(ends, width), of unit length. A gloss is read only for an end that is not in the table."""
        rows = np.array([self._rows[end.forms[0]] if end.forms else -1 for end in ends], np.int32)
        vectors = self.table[rows]
        if missing := np.flatnonzero(rows < 0).tolist():
            space = self._space
            context = self._neighbours([ends[at].forms for at in missing]) + self._words(
                [glosses[at] for at in missing]
            )
            used = np.unique(context.indices)
            own = _unit(self._embed([ends[at].name for at in missing]) - space.name_mean)
            mixed = _unit(own + _unit(context[:, used] @ _unit(self._names[used] - space.name_mean)))
            vectors[missing] = _smoothed(_unit((mixed - space.mixed_mean) @ space.axes), space.anchors)
        return vectors

    def _build(self) -> _Space:
        graph, concepts = self._graph, self.concepts
        name_mean = _mean(self._names)
        own = _unit(self._names - name_mean)  # (concepts, name width)
        words = self._words(graph.glosses(graph.lookup.names.take(concepts).to_pylist()))  # (concepts, concepts)
        families = graph.index.families[concepts]
        kin = self._matrix(families, np.arange(len(concepts)), np.ones(len(concepts)), graph.record.concepts)[families]
        context = self._neighbours(list(map(graph.lookup.forms, concepts.tolist()))) + words + kin @ words.T
        mixed = _unit(own + _unit(context @ own))
        mixed -= (mixed_mean := _mean(mixed))
        variances, directions = np.linalg.eigh(mixed.T @ mixed / len(concepts))
        # A small graph leaves directions unused, and those must not be blown up.
        axes = directions[:, -WIDTH:] * np.maximum(variances[-WIDTH:], variances[-1] / 100) ** -WHITENING
        table = _unit(mixed @ axes)
        anchors = table[np.argsort(-graph.index.degrees[concepts], kind="stable")[:ANCHORS]]
        parts = (table[start : start + ROWS_AT_ONCE] for start in range(0, len(table), ROWS_AT_ONCE))
        return _Space(name_mean, mixed_mean, axes, anchors, np.concatenate([_smoothed(p, anchors) for p in parts]))

    def _neighbours(self, families: Sequence[Sequence[int]]) -> csr_array:
        """(families, concepts): what each neighbour of any form counts for."""
        index = self._graph.index
        owners = np.repeat(np.arange(len(families)), list(map(len, families)))
        forms, places = edges_of(index, np.array([form for forms in families for form in forms], np.int32))
        others = index.neighbours[places]
        weights = (index.offsets[others + 1] - index.offsets[others]) ** -HUB_DAMPING
        return self._matrix(owners[forms], self._rows[others], weights, len(families))

    def _words(self, glosses: Sequence[str | None]) -> csr_array:
        """(glosses, concepts): what each word counts for."""

        @cache
        def weighed(word: str) -> tuple[int, float]:
            match = self._graph.lookup.match(word)
            row = next((self._rows[form] for form in match.forms if self._rows[form] >= 0), -1) if match else -1
            return row, GLOSS_WEIGHT / (1 + 10 ** (frequency(word) - COMMON_WORD))

        found = [(at, *weighed(word)) for at, gloss in enumerate(glosses) for word in words_of(gloss)]
        owners, rows, weights = np.reshape(found, (-1, 3)).T
        return self._matrix(owners.astype(np.int32), rows.astype(np.int32), weights, len(glosses))

    def _matrix(self, owners: Ints, rows: Ints, weights: NDArray[np.float64], height: int) -> csr_array:
        kept = rows >= 0
        return csr_array((weights[kept], (owners[kept], rows[kept])), (height, len(self.concepts)), np.float32)

    def _save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **self._space._asdict())


def _mean(vectors: NDArray[np.floating]) -> Vectors:
    # Without the 1, taking away the mean of two concepts would leave them opposed, whatever they are.
    return np.asarray(vectors.sum(0, np.float32) / (len(vectors) + 1), np.float32)


def _unit(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def _smoothed(vectors: Vectors, anchors: Vectors) -> Vectors:
    # In a small graph, the nearest few would already be strangers.
    count = min(NEAREST, 1 + len(anchors) // 500)
    nearest = np.argpartition(vectors @ anchors.T, -count)[:, -count:]
    return _unit(vectors + _unit(anchors[nearest].sum(1)))
