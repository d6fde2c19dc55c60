"""One stored graph, open for reading. A request holds one of these from start to end."""

import threading
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from conceptpath.base.errors import NoGraph
from conceptpath.base.progress import Advance
from conceptpath.graph import relations
from conceptpath.graph.assertions import Ints
from conceptpath.graph.attachments import ROWS, unpack
from conceptpath.graph.candidates import Hop
from conceptpath.graph.catalogue import Catalogue
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.index import build_index, cache_index, cached_index, read_index
from conceptpath.graph.inflection import bases, is_a
from conceptpath.graph.lookup import Lookup, Match
from conceptpath.graph.origins import own_assertions
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.soundness import recorded_hop
from conceptpath.graph.store import Store
from conceptpath.graph.tables import GraphTables
from conceptpath.graph.terms import lemma
from conceptpath.graph.trust import Trust
from conceptpath.graph.walk_files import Walk
from conceptpath.graph.walks import BATCH, NOTHING, WalkPlan, sample_walks

if TYPE_CHECKING:
    from conceptpath.graph.paths import PathFinder

CACHE = "index"
Direction = Literal["both", "out", "in"]


def prepare_search(record: GraphRecord, tables: GraphTables, rows: pa.Buffer, home: Path) -> None:
    """Index, calibrate and catalogue a graph that is being loaded, so that a service here opens it at once."""
    from conceptpath.graph.cataloguing import shelve
    from conceptpath.graph.paths import PathFinder

    # The index is mostly Python's work and the catalogue is not, so they share the time well.
    with ThreadPoolExecutor(1) as aside:
        shelved = aside.submit(shelve, record, tables.concepts["name"].combine_chunks(), lambda: unpack(rows), home)
        index = build_index(tables.concepts, tables.relations, tables.assertions)
        cache_index(home / CACHE, record.digest, index)
        PathFinder(index, Lookup(index), record, home / CACHE, Trust(record))
    shelved.result()


class Edge(NamedTuple):
    relation: str
    inverse: bool
    concept: str
    weight: float
    form: str
    """The concept whose edge this is. `concept` is its other end."""


class Graph:
    def __init__(self, store: Store, home: Path, record: GraphRecord | None = None) -> None:
        if not (record := record or store.live()):
            raise NoGraph(f"No graph is loaded in {store.place}. Run `conceptpath ingest`.")
        self.record = record
        self.fingerprint = record.fingerprint
        self.relations = list(record.relations)
        self.cache = home / CACHE
        self.reader = store.reader(record)
        if not (index := cached_index(self.cache, record.digest)):
            index = read_index(self.reader, record)
            cache_index(self.cache, record.digest, index)
        self.index = index
        self.lookup = Lookup(self.index)
        self.labels = [relations.written(name, inverse) for name in self.relations for inverse in (False, True)]
        self._steps = list(product(self.relations, (False, True)))
        self._home, self._cataloguing = home, threading.Lock()
        self.open_catalogue: Catalogue | None = None
        """`catalogue`, once that needs no waiting."""

    @property
    def catalogue(self) -> Catalogue:
        """Opened on first use, which may have to read the store."""
        with self._cataloguing:
            if not self.open_catalogue:
                from conceptpath.graph.cataloguing import shelve

                shelves = shelve(self.record, self.lookup.names, self._rows, self._home)
                self.open_catalogue = Catalogue(shelves, self.lookup, self.relations)
            return self.open_catalogue

    @cached_property
    def finder(self) -> "PathFinder":
        # Imported late: loading the compiled search takes longer than most other commands run.
        from conceptpath.graph.paths import PathFinder

        return PathFinder(self.index, self.lookup, self.record, self.cache, self.trust)

    @cached_property
    def trust(self) -> Trust:
        return Trust(self.record, own_assertions(self.reader, self.record))

    @cached_property
    def known_relations(self) -> frozenset[str]:
        """Its own, and ConceptNet's."""
        return relations.choose(self.relations, None, None)

    def word_of(self, name: str) -> int | str:
        """The same for all forms of a concept."""
        concept = self.lookup.exact(name)
        return name if concept is None else self.index.families.data[concept]

    def edges(
        self, forms: Collection[int], allowed: Collection[str], offset: int, limit: int, direction: Direction = "both"
    ) -> tuple[list[Edge], int]:
        """A page of a word's edges, by falling weight, then relation and name, and how many all pages have.

        What several forms say of one word is listed once, by its heaviest edge.
        """
        index, offsets = self.index, self.index.offsets
        places = np.concatenate([np.arange(offsets[form], offsets[form + 1]) for form in sorted(forms)])
        refused = {"both": None, "out": True, "in": False}[direction]
        wanted = [
            name in allowed and (name in relations.SYMMETRIC or inverse != refused)
            for name in self.relations
            for inverse in (False, True)
        ]
        places = places[np.array(wanted)[index.labels[places]]]
        labels, neighbours = index.labels[places], index.neighbours[places]
        order = np.lexsort((labels, neighbours, labels // 2, -index.weights[places]))
        facts = index.families[neighbours].astype(np.int64) * len(wanted) + labels
        places = places[order[np.sort(np.unique(facts[order], return_index=True)[1])]]
        return self._edges_at(places[offset : offset + limit]), len(places)

    def hop(self, here: str, relation: str, inverse: bool, there: str) -> Hop:
        """With a weight if it is on record between any forms of the two concepts."""
        source, target = self.lookup.match(here), self.lookup.match(there)
        for edge in self.edges_between(source, target) if source and target else ():
            if edge[:2] == (relation, inverse):
                label = self.labels.index(relations.written(relation, inverse))
                start, end = (self.lookup.exact(name) or 0 for name in (edge.form, edge.concept))
                return recorded_hop(relation, inverse, edge.weight, self.trust.covers(start, label, end))
        return Hop(relation, inverse, None)

    def weight(self, here: str, relation: str, inverse: bool, there: str) -> float | None:
        return self.hop(here, relation, inverse, there).weight

    def edges_between(self, source: Match, target: Match) -> list[Edge]:
        """Each edge between any forms of the two. The closest forms come first."""
        index, name = self.index, self.lookup.name
        offsets, neighbours = index.offsets.data, index.neighbours.data
        edges = []
        for form, other in product(source.forms, target.forms):
            place = bisect_left(neighbours, other, offsets[form], end := offsets[form + 1])
            while place < end and neighbours[place] == other:
                step, weight = self._steps[index.labels.item(place)], index.weights.item(place)
                edges.append(Edge(*step, name(other), weight, name(form)))
                place += 1
        return edges

    def intermediates(self) -> list[str]:
        """The concepts that a path can pass through: those with an edge in and another out."""
        names: list[str] = self.lookup.names.filter(self.index.degrees > 1).to_pylist()
        return names

    def glosses(self, names: Sequence[str]) -> list[str | None]:
        """The gloss of each name, or failing that of the word that it is a form of."""
        if not self.record.glossary or not names:
            return [None] * len(names)
        spellings = {term for name in names for term in (name, *bases(name))}
        terms = sorted({*spellings, *map(lemma, spellings)})
        rows = self.reader.run("glosses", glossary=self.record.glossary.name, terms=terms)
        found = dict(zip(*rows.to_pydict().values(), strict=True))
        return [_gloss(name, found) for name in names]

    def walks(self, plan: WalkPlan, batch: int = BATCH, advance: Advance | None = None) -> Iterator[Walk]:
        return self._spelt(sample_walks(self.reader, self.record.concepts, plan, batch, advance))

    def held_out(self, split: Split) -> list[Walk]:
        """The assertions of a split that a walk could otherwise have used."""
        source, label, target = self.index.edges()
        walked = np.array([name not in relations.UNWALKED for name in self.relations])[label // 2]
        edges = np.stack([source, label, target], axis=1)[walked & self.index.are_forwards(self.relations)]
        lemmas = self.index.lemmas
        return list(self._spelt(edges[split_of(lemmas[edges[:, 0]], lemmas[edges[:, 2]]) == split]))

    def _rows(self) -> pa.Table:
        from conceptpath.graph.cataloguing import indexed_rows

        if self.record.rows:
            return unpack(self.reader.attachment(ROWS))
        return indexed_rows(self.index, self.lookup.names, self.relations)

    def _edges_at(self, places: Ints) -> list[Edge]:
        index, name = self.index, self.lookup.name
        labels, others = index.labels[places].tolist(), map(name, index.neighbours[places].tolist())
        forms = map(name, (index.offsets.searchsorted(places, "right") - 1).tolist())
        rows = zip(map(self._steps.__getitem__, labels), others, index.weights[places].tolist(), forms, strict=True)
        return [Edge(relation, inverse, other, weight, form) for (relation, inverse), other, weight, form in rows]

    def _spelt(self, walks: Ints) -> Iterator[Walk]:
        # Each concept's name is made once, however many walks pass through it.
        concepts, places = np.unique(np.maximum(walks[:, ::2], 0), return_inverse=True)
        names = np.array(self.lookup.names_of(concepts), object)
        labels = np.array(self.labels, object)
        for start in range(0, len(walks), BATCH):
            rows = walks[start : start + BATCH]
            cells = np.empty(rows.shape, object)
            cells[:, ::2], cells[:, 1::2] = names[places[start : start + BATCH]], labels[rows[:, 1::2]]
            sizes = (rows != NOTHING).sum(1).tolist()
            yield from (walk[:size] for walk, size in zip(cells.tolist(), sizes, strict=True))


def _gloss(name: str, found: dict[str, str]) -> str | None:
    singular, verb = bases(name)
    for term in (name, singular):
        # A glossary may hold a copy of one word's gloss under each that looks like a form of it.
        if (gloss := found.get(term)) and (lemma(term) == term or gloss != found.get(lemma(term))):
            return gloss
    # `cooked` is not "a person who prepares food".
    gloss = found.get(verb) if verb != singular else None
    return gloss if gloss and (gloss.lower().startswith("to ") or not is_a(verb, "NOUN")) else None
