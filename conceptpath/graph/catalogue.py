"""The edges as their files gave them, senses apart, found by URI. Path search never touches these."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.graph.assertions import Ints
from conceptpath.graph.linked_data import COLUMNS, EDGE, ENGLISH, OWN_DATASETS, Slot
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.graph.shelves import Directory, Shelves
from conceptpath.graph.terms import literal

HEAD, TAIL = 0, 1
NO_EDGES = np.empty(0, np.int32)
# A hub's edges are filtered this many at first, and then ever more, until the page is full.
FIRST_LOOK = 4096
PROVENANCE = COLUMNS.index("provenance")
# The pieces of an edge before the one that closes its `@id`.
ID_SLOTS = 6
SENSES = np.array([COLUMNS.index("head_sense"), COLUMNS.index("tail_sense")])

Edges = Ints | range
"""Their numbers, rising, and so heaviest first."""


class Criteria(NamedTuple):
    """URIs, each of which covers the longer ones that start with its segments. All that are given have to hold."""

    start: str | None = None
    end: str | None = None
    node: str | None = None
    other: str | None = None
    rel: str | None = None
    source: str | None = None
    dataset: str | None = None


class Citation(NamedTuple):
    uri: str
    file: str | None
    dataset: str | None
    license: str | None


class Node(NamedTuple):
    term: int
    senses: range | None


class Pair(NamedTuple):
    """`here` is at that `side` of an edge, or at either, and `there` at the other. None is any node."""

    here: Node | None
    there: Node | None
    side: int | None


class NoMatch(Exception):
    """A criterion names something that no edge has."""


class Catalogue:
    def __init__(self, shelves: Shelves, lookup: Lookup, relations: list[str]) -> None:
        from pyarrow import compute

        # `take` would wrap this in checks of its options, at every page.
        self._gather = compute.get_function("array_take").call
        self._shelves, self._lookup, self._relations = shelves, lookup, relations
        self._directory = directory = Directory(*orjson.loads(shelves.directory.data))
        self._edges = shelves.edges.reshape(-1, len(COLUMNS))
        self._relation_uris = [f"/r/{name}/" for name in relations]
        # For each label, the same with a symmetric relation's two made one.
        kept = [2 * n + (side and name not in SYMMETRIC) for n, name in enumerate(relations) for side in (0, 1)]
        self._undirected = np.array(kept, np.int16)
        self._concepts, self._offsets = shelves.concepts.data, shelves.term_offsets.data
        self._bytes, self._starts = shelves.piece_bytes.data, shelves.piece_offsets.data
        buffers = [None, pa.py_buffer(self._starts), pa.py_buffer(self._bytes)]
        self._pieces = pa.Array.from_buffers(pa.large_binary(), len(self._starts) - 1, buffers)
        slots = [part if isinstance(part, Slot) else Slot(part, COLUMNS[0]) for part in EDGE]
        self._columns = np.array([COLUMNS.index(slot.column) for slot in slots])
        self._varies = np.array([isinstance(part, Slot) for part in EDGE], np.int32)
        self._firsts = np.array([directory.starts[slot.kind] for slot in slots], np.int32)
        # Finding all edges of a source takes a scan, which the next page need not repeat.
        self._cited_edges = lru_cache(4)(partial(_cited_edges, shelves))
        self.has_dump_rows = any(not (dataset or "").startswith(OWN_DATASETS) for _, dataset, _ in directory.origins)

    def select(self, criteria: Criteria, enough: int | None = None) -> Edges:
        """The edges that match. With `enough`, those after so many may be left out."""
        try:
            return self._select(criteria, enough)
        except NoMatch:
            return NO_EDGES

    def features(self, node: str, limit: int) -> dict[tuple[str, int | None], Ints]:
        """A node's heaviest edges, by their relation and the end that it is at. A symmetric relation has None."""
        try:
            if not (here := self._node(node)):
                return {}
        except NoMatch:
            return {}
        span = slice(*self._offsets[here.term : here.term + 2])
        edges, labels = self._shelves.term_edges[span], self._shelves.labels[span]
        if here.senses:
            edges, labels = (column[_within(self._shelves.senses[span], here.senses)] for column in (edges, labels))
        labels = self._undirected[labels]
        groups = ((self._relations[label // 2], label) for label in np.unique(labels).tolist())
        return {(r, None if r in SYMMETRIC else label % 2): edges[labels == label][:limit] for r, label in groups}

    def written(self, edges: Edges) -> memoryview:
        """Their JSON-LD, with commas between."""
        if not len(edges):
            return memoryview(b"")
        numbers = self._edges[edges.start : edges.stop] if isinstance(edges, range) else self._edges.take(edges, 0)
        return self._text(numbers, len(EDGE))[:-1]

    def citations(self, assertions: Sequence[tuple[str, str, bool, str]]) -> list[Citation]:
        """Of the heaviest row behind each assertion of the graph: a concept, relation, whether inverse, and concept."""
        if not assertions:
            return []
        heres, relations, inverses, theres = zip(*assertions, strict=True)
        numbers, width = {name: 2 * number for number, name in enumerate(self._relations)}, 2 * len(self._relations)
        labels = np.fromiter(map(numbers.__getitem__, relations), np.int64) + inverses
        keys, forms = self._lookup.exactly(theres).astype(np.int64) * width + labels, np.array(heres, object)
        found, shelves = np.empty(len(keys), np.int64), self._shelves
        for form in set(heres):
            places, terms = forms == form, self._terms_of(self._lookup.exact(form))
            span = slice(self._offsets[terms.start], self._offsets[terms.stop])
            held = shelves.concepts[shelves.others[span]].astype(np.int64) * width
            held += self._undirected[shelves.labels[span]]
            edges = shelves.term_edges[span]
            order = np.lexsort((edges, held))
            found[places] = edges[order[held[order].searchsorted(keys[places])]]
        rows = self._edges.take(found, 0)
        # Each edge's JSON-LD, as far as its `@id` goes, is made an item of one list.
        starts = self._text(rows, ID_SLOTS).tobytes().removeprefix(b'{"@id":"').replace(b'{"@id":"', b'/]","')
        origins = map(self._directory.origins.__getitem__, shelves.origins[rows[:, PROVENANCE]].tolist())
        uris = orjson.loads(b'["%b/]"]' % starts)
        return [Citation(uri, *origin) for uri, origin in zip(uris, origins, strict=True)]

    def _text(self, rows: Ints, slots: int) -> memoryview:
        """The first so many pieces of each edge, end to end."""
        picks = rows.take(self._columns[:slots], 1)
        picks *= self._varies[:slots]
        picks += self._firsts[:slots]
        text = self._gather([self._pieces, pa.Array.from_buffers(pa.int32(), picks.size, [None, pa.py_buffer(picks)])])
        return memoryview(text.buffers()[2]).cast("B")

    def _select(self, criteria: Criteria, enough: int | None) -> Edges:
        start, end, node, other = map(self._node, criteria[:4])
        relations = None if criteria.rel is None else _covered(self._relation_uris, criteria.rel)
        cited = [(kind, uri) for kind, uri in (("source", criteria.source), ("dataset", criteria.dataset)) if uri]
        citations = tuple(_covered(self._directory.citations, kind + uri) for kind, uri in cited)
        pairs = [pair for pair in (Pair(start, end, HEAD), Pair(node, other, None)) if pair.here or pair.there]
        if not pairs:
            return self._cited_edges(citations, relations) if citations else _of_relations(self._shelves, relations)
        if len(pairs) == 1 and not citations:
            return self._between(pairs[0], relations, enough)
        edges, *more = (self._between(pair, relations, None) for pair in pairs)
        edges = np.intersect1d(edges, more[0], assume_unique=True) if more else edges
        return edges[_citing(self._shelves, citations)[self._edges[edges, PROVENANCE]]] if citations else edges

    def _node(self, uri: str | None) -> Node | None:
        """None for any node."""
        if uri is None or uri == ENGLISH:
            return None
        spelling, slash, sense = uri.removeprefix(f"{ENGLISH}/").partition("/")
        wanted, first = orjson.dumps(spelling)[1:-1], self._directory.starts["term"]
        for term in self._terms_of(self._lookup.exact(literal(spelling)) if uri.startswith(ENGLISH) else None):
            if self._piece(first + term) == wanted:
                return Node(term, _covered(self._directory.senses, slash + sense) if slash else None)
        raise NoMatch

    def _terms_of(self, concept: int | None) -> range:
        if concept is None:
            return range(0)
        first = bisect_left(self._concepts, concept)
        return range(first, bisect_right(self._concepts, concept, first))

    def _between(self, pair: Pair, relations: range | None, enough: int | None) -> Ints:
        (here, there, side), offsets = pair, self._offsets
        if there and (not here or self._degree(there) < self._degree(here)):
            here, there, side = there, here, None if side is None else 1 - side
        assert here
        first, last = offsets[here.term], offsets[here.term + 1]
        if not (there or here.senses or relations or side is not None):
            return self._shelves.term_edges[first:last]
        wanted, found = enough or last, []
        look = FIRST_LOOK + 2 * wanted
        while first < last and wanted > 0:
            found.append(self._filtered(slice(first, min(first + look, last)), here, there, side, relations))
            first, look, wanted = first + look, look * 8, wanted - len(found[-1])
        return found[0] if len(found) == 1 else np.concatenate([NO_EDGES, *found])

    def _filtered(self, span: slice, here: Node, there: Node | None, side: int | None, relations: range | None) -> Ints:
        shelves, tests = self._shelves, []
        labels = shelves.labels[span]
        if there:
            tests.append(shelves.others[span] == there.term)
        if here.senses:
            tests.append(_within(shelves.senses[span], here.senses))
        if relations and len(relations) == 1 and side is not None:
            tests.append(labels == 2 * relations.start + side)
        else:
            tests += [_within(labels, range(2 * relations.start, 2 * relations.stop))] if relations else []
            tests += [] if side is None else [labels & 1 == side]
        passes = tests.pop()
        for test in tests:
            passes &= test
        places = passes.nonzero()[0]
        edges: Ints = shelves.term_edges[span].take(places)
        if there and there.senses:
            return edges[_within(self._edges[edges, SENSES[1 - labels[places] % 2]], there.senses)]
        return edges

    def _degree(self, node: Node) -> int:
        return self._offsets[node.term + 1] - self._offsets[node.term]

    def _piece(self, number: int) -> memoryview:
        return self._bytes[self._starts[number] : self._starts[number + 1]]


def _cited_edges(shelves: Shelves, citations: Iterable[range], relations: range | None) -> Ints:
    citing, provenances = _citing(shelves, citations), shelves.edges[PROVENANCE :: len(COLUMNS)]
    if isinstance(edges := _of_relations(shelves, relations), range):
        return np.flatnonzero(citing[provenances]).astype(np.int32)
    return edges[citing[provenances[edges]]]


def _covered(uris: list[str], uri: str) -> range:
    """The places of those that start with its segments. `uris` are sorted, and each ends in a slash."""
    # `0` is the character after the slash.
    if not (places := range(bisect_left(uris, f"{uri}/"), bisect_left(uris, f"{uri}0"))):
        raise NoMatch
    return places


def _within(values: Ints, span: range) -> NDArray[np.bool_]:
    return (values >= span.start) & (values < span.stop)


def _of_relations(shelves: Shelves, relations: range | None) -> Edges:
    if not relations:
        return range(len(shelves.relation_edges))
    edges = shelves.relation_edges[shelves.relation_offsets[relations.start] : shelves.relation_offsets[relations.stop]]
    return np.sort(edges) if len(relations) > 1 else edges


def _citing(shelves: Shelves, citations: Iterable[range]) -> NDArray[np.bool_]:
    """For each provenance, whether it makes a citation from every range."""
    citing = np.ones(len(shelves.origins), bool)
    for span in citations:
        makes = np.zeros_like(citing)
        makes[shelves.citing[shelves.citation_offsets[span.start] : shelves.citation_offsets[span.stop]]] = True
        citing &= makes
    return citing
