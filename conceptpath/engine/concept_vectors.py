"""A vector for each well-connected concept of a graph. They are made once, and then mapped from the cache."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.hashing import text_hashes
from conceptpath.engine.passages import Embed
from conceptpath.graph.assertions import Ints
from conceptpath.graph.graph import Graph

if TYPE_CHECKING:
    from conceptpath.engine.mixed_vectors import MixedVectors

# This bounds the first request's wait. A concept with fewer edges is seldom an everyday one.
MOST = 50_000
LAYOUT = 2


def best_connected(graph: Graph) -> Ints:
    return np.sort(np.argsort(-graph.index.degrees, kind="stable")[:MOST])


class ConceptVectors:
    def __init__(self, graph: Graph, embed: Embed, embed_table: Embed | None = None) -> None:
        """`embed_table` is for the table, which all requests wait for, if `embed` would give way to them."""
        self._graph, self._lookup, self._embed = graph, graph.lookup, embed
        concepts = best_connected(graph)
        self._rows = np.full(graph.record.concepts, -1, np.int32)
        self._rows[concepts] = np.arange(len(concepts))
        entry = graph.cache / f"{graph.record.digest}-vectors-{LAYOUT}.npy"
        if file := cached(entry):
            table = np.load(file, mmap_mode="r")
        else:
            table = _table(graph.lookup.names.take(concepts).to_pylist(), _latest(graph.cache), embed_table or embed)
            np.save(saved := BytesIO(), table)
            save_cached(entry, lambda path: path.write_bytes(saved.getbuffer()))
        self._vectors = table["vector"]  # (concepts, width)

    def of(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width). Only what has no vector yet is embedded."""
        concepts = map(self._lookup.exact, texts)
        rows = np.array([-1 if concept is None else self._rows[concept] for concept in concepts], np.int32)
        vectors: NDArray[np.float32] = self._vectors[rows].astype(np.float32)
        if len(missing := np.flatnonzero(rows < 0)):
            vectors[missing] = self._embed([texts[at] for at in missing.tolist()])
        return vectors

    def has(self, concepts: Ints) -> NDArray[np.bool_]:
        return self._rows[concepts] >= 0

    def likeness(self, concepts: Ints, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each concept's product with `vector`, or minus infinity if it has no vector."""
        rows = self._rows[concepts]
        return np.where(rows >= 0, self._vectors[rows].astype(np.float32) @ vector, np.float32(-np.inf))

    @cached_property
    def mixed(self) -> "MixedVectors":
        # Imported late: SciPy comes with the `models` extra.
        from conceptpath.engine.mixed_vectors import MixedVectors

        return MixedVectors(self._graph, self._rows, self._vectors, self._embed)


def _latest(folder: Path) -> NDArray[np.void] | None:
    """The table of the graph before, which after a small change has nearly all the names."""
    with suppress(OSError):
        for file in sorted(folder.glob(f"*-vectors-{LAYOUT}-*.npy"), key=lambda file: -file.stat().st_mtime):
            if whole := cached(file.with_stem(file.stem.rpartition("-")[0])):
                return np.load(whole, mmap_mode="r")  # type: ignore[no-any-return]
    return None


def _table(names: list[str], earlier: NDArray[np.void] | None, embed: Embed) -> NDArray[np.void]:
    """Each name's hash and vector. Only the names that `earlier` lacks are embedded."""
    hashes = text_hashes(names)
    known = {} if earlier is None else {name: row for row, name in enumerate(earlier["name"].tolist())}
    rows = np.array([known.get(name, -1) for name in hashes.tolist()])
    fresh = embed([name for name, row in zip(names, rows.tolist(), strict=True) if row < 0])
    table = np.empty(len(names), [("name", np.uint64), ("vector", np.float16, fresh.shape[1])])
    table["name"], table["vector"][rows < 0] = hashes, fresh
    if earlier is not None:
        table["vector"][rows >= 0] = earlier["vector"][rows[rows >= 0]]
    return table
