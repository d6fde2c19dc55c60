"""The answer to one request for facts: leads are found, ranked, and chosen from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from conceptpath.base.errors import ConceptPathError, ModelUnavailable
from conceptpath.client.facts import Fact, Facts, FactsQuery
from conceptpath.engine.errands import Begun
from conceptpath.engine.fact_choice import Models, choose_facts, shortlist
from conceptpath.engine.inquiries import JUDGING, WEIGHED
from conceptpath.engine.leads import Leads, Matrix, find_leads
from conceptpath.engine.likeness import leads_with_likeness, rough_vectors, with_sentences
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.passages import WIDTH, passages
from conceptpath.engine.relevance import Kind, ranker
from conceptpath.engine.wording import Wording
from conceptpath.graph.candidates import Candidate
from conceptpath.graph.graph import Graph
from conceptpath.judge.assessor import Assessor

if TYPE_CHECKING:
    from conceptpath.engine.pipeline import Pipeline


@dataclass(frozen=True)
class JudgedFacts:
    text: str
    limit: int

    @property
    def size(self) -> int:
        return JUDGING * max(self.limit, WEIGHED) + len(self.text) // WIDTH

    def run(self, pipeline: "Pipeline") -> list[Candidate]:
        def judge(paths: Sequence[Candidate]) -> None:
            Assessor(pipeline, pipeline.calibration, paths).judge(paths)

        graph, vectors = pipeline.graph, pipeline.vectors
        read = vectors.of(passages(self.text))
        if not (best := _best(graph, leads_with_likeness(graph, vectors, self.text, read), "vectors", self.limit)):
            return []
        leads, logits = ranker("sentences").rank(graph, with_sentences(graph, vectors, best[0], read))
        models = Models(judge, rough_vectors(graph, vectors, leads.far), leads.features[:, -read.shape[1] :])
        return choose_facts(graph, leads, logits, self.limit, models)


def unjudged_facts(graph: Graph, text: str, limit: int) -> list[Candidate]:
    ranked = _best(graph, find_leads(graph, text), "graph", limit)
    return choose_facts(graph, *ranked, limit, None) if ranked else []


def _best(graph: Graph, leads: Leads | None, kind: Kind, limit: int) -> tuple[Leads, Matrix] | None:
    if not leads:
        return None
    leads, logits = ranker(kind).rank(graph, leads)
    return (leads.only(rows), logits[rows]) if len(rows := shortlist(graph, leads, limit)) else None


class _Answer:
    def __init__(self, graph: Graph, queue: ModelQueue | None, query: FactsQuery) -> None:
        self._graph, self._queue, self._query = graph, queue, query
        self.pending = queue.submit(graph, [JudgedFacts(query.text, query.limit)]) if queue else []

    def finish(self) -> Facts:
        graph, queue = self._graph, self._queue
        # As for paths, ready models that cannot be loaded leave an engine that is static.
        if not queue or (queue.loaded.exception() and queue.is_default):
            paths, judge = unjudged_facts(graph, self._query.text, self._query.limit), None
        elif error := self.pending[0].exception():
            raise ModelUnavailable(str(error))
        else:
            paths, judge = self.pending[0].result(), queue.loaded.result().judge_fingerprint
        facts = [Fact(**dict(path)) for path in map(Wording.of(graph).path, paths)]
        return Facts(facts=facts, graph=graph.fingerprint, judge=judge)


def begin(graph: Graph, queue: ModelQueue | ConceptPathError, query: FactsQuery) -> Begun:
    return _Answer(graph, queue if isinstance(queue, ModelQueue) else None, query)
