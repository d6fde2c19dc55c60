"""The answers to one request for related concepts, or for how related two are."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from conceptpath.base.errors import ConceptPathError, ModelUnavailable
from conceptpath.client.related import Related, RelatedConcept, Relatedness, RelatednessQuery, RelatedQuery
from conceptpath.engine.errands import VectorErrand
from conceptpath.engine.inquiries import End
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.proposing import links_a_group
from conceptpath.engine.terms import look_up, unknown
from conceptpath.graph.graph import Graph

if TYPE_CHECKING:
    from conceptpath.engine.pipeline import Pipeline

PLACES = 3
# Enough for the longest list, once repeats and generalisations are left out.
SHORTLIST = 1000
# Phrases that hold a given term. Without a bound, `river` gives nothing but `amazon river` and its like.
MOST_ECHOES = 3


@dataclass(frozen=True)
class _Term:
    end: End
    gloss: str | None
    weight: float = 1


@dataclass(frozen=True)
class _Nearest(VectorErrand):
    terms: tuple[_Term, ...]
    among: tuple[_Term, ...] | None
    limit: int
    repeats: bool

    @property
    def size(self) -> int:
        return 1 + (len(self.terms) + self.limit) // 10

    def run(self, pipeline: "Pipeline") -> list[tuple[str, float]]:
        weights = np.array([term.weight for term in self.terms], np.float32)
        aim = weights / np.abs(weights).max(initial=1e-30) @ _vectors(pipeline, self.terms)
        if (length := np.linalg.norm(aim)) < 1e-4:
            return []
        if self.among is None:
            found = self._closest(pipeline, aim / length)
        else:
            cosines = _vectors(pipeline, self.among) @ aim / length
            found = zip((term.end.name for term in self.among), cosines.tolist(), strict=True)
        fair = ((name, round(cosine, PLACES)) for name, cosine in found if self._is_fair(name))
        return list(islice(fair, self.limit))

    def _closest(self, pipeline: "Pipeline", aim: NDArray[np.float32]) -> Iterator[tuple[str, float]]:
        graph, mixed = pipeline.graph, pipeline.vectors.mixed
        cosines = mixed.table @ aim
        rows = np.argpartition(-cosines, min(SHORTLIST, len(cosines) - 1))[:SHORTLIST]
        in_order = rows[np.lexsort((rows, -cosines[rows]))].tolist()
        found = ((graph.lookup.name(mixed.concepts[row]), float(cosines[row])) for row in in_order)
        return found if self.repeats else self._varied(graph, found)

    def _varied(self, graph: Graph, found: Iterator[tuple[str, float]]) -> Iterator[tuple[str, float]]:
        seen, echoes = {graph.word_of(term.end.name) for term in self.terms}, 0
        for name, cosine in found:
            if (word := graph.word_of(name)) not in seen:
                seen.add(word)
                echoes += (is_echo := any(f" {term.end.name} " in f" {name} " for term in self.terms))
                if not is_echo or echoes <= MOST_ECHOES:
                    yield name, cosine

    def _is_fair(self, name: str) -> bool:
        """The vectors' own associations with a group of people are not passed on."""
        return not any(name != term.end.name and links_a_group(term.end.name, name) for term in self.terms)


class _Answer:
    def __init__(self, graph: Graph, queue: ModelQueue | ConceptPathError, errand: _Nearest) -> None:
        if isinstance(queue, ConceptPathError):
            raise ModelUnavailable(f"Related concepts need the concept vectors. {queue.message}")
        self.pending = queue.submit(graph, [errand])

    def _found(self) -> list[tuple[str, float]]:
        if error := self.pending[0].exception():
            raise ModelUnavailable(str(error))
        found: list[tuple[str, float]] = self.pending[0].result()
        return found


class RelatedAnswer(_Answer):
    def finish(self) -> BaseModel:
        return Related(related=[RelatedConcept(concept=name, weight=weight) for name, weight in self._found()])


class RelatednessAnswer(_Answer):
    def finish(self) -> BaseModel:
        return Relatedness(value=next((weight for _, weight in self._found()), 0.0))


def begin_related(graph: Graph, queue: ModelQueue | ConceptPathError, query: RelatedQuery) -> RelatedAnswer:
    terms = _terms(graph, query.concepts, query.lenient)
    among = None if query.only is None else _terms(graph, {query.only: 1}, query.lenient)
    return RelatedAnswer(graph, queue, _Nearest(terms, among, query.limit, query.lenient))


def begin_relatedness(graph: Graph, queue: ModelQueue | ConceptPathError, query: RelatednessQuery) -> RelatednessAnswer:
    one, other = (_terms(graph, {text: 1}, query.lenient) for text in (query.node1, query.node2))
    return RelatednessAnswer(graph, queue, _Nearest(one, other, 1, True))


def _terms(graph: Graph, weights: dict[str, float], lenient: bool) -> tuple[_Term, ...]:
    """With `lenient`, a misspelling is read as its first suggestion, and nonsense is left out."""
    ends = []
    for text, weight in weights.items():
        term, end = look_up(graph, text, "concept")
        if end.is_real:
            ends.append((end, weight))
        elif not lenient:
            raise unknown(graph, term)
        elif term.suggestions:
            ends.append((look_up(graph, term.suggestions[0], "concept")[1], weight))
    glosses = graph.glosses([end.name for end, _ in ends])
    return tuple(_Term(end, gloss, weight) for (end, weight), gloss in zip(ends, glosses, strict=True))


def _vectors(pipeline: "Pipeline", terms: tuple[_Term, ...]) -> NDArray[np.float32]:
    return pipeline.vectors.mixed.of([term.end for term in terms], [term.gloss for term in terms])
