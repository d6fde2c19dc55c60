"""The answer to one request for facts: leads are found, ranked, and chosen from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from conceptpath.base.errors import ConceptPathError, ModelUnavailable
from conceptpath.client.facts import Fact, Facts, FactsQuery
from conceptpath.engine.errands import Begun
from conceptpath.engine.fact_choice import Models, choose_facts
from conceptpath.engine.inquiries import JUDGING, WEIGHED
from conceptpath.engine.leads import find_leads
from conceptpath.engine.likeness import with_likeness
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.passages import WIDTH
from conceptpath.engine.relevance import ranker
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

        graph = pipeline.graph
        if not (leads := find_leads(graph, self.text)):
            return []
        logits = ranker("vectors").logits(graph, with_likeness(graph, pipeline.vectors, leads, self.text))
        return choose_facts(graph, leads, logits, self.limit, Models(judge, pipeline.embed))


def unjudged_facts(graph: Graph, text: str, limit: int) -> list[Candidate]:
    leads = find_leads(graph, text)
    return choose_facts(graph, leads, ranker("graph").logits(graph, leads), limit, None) if leads else []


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
