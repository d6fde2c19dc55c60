"""The answers to one request for subgraphs."""

from concurrent.futures import Future
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from conceptpath.base.errors import ConceptPathError, ModelUnavailable
from conceptpath.client.subgraphs import Kind, Scoring, Subgraph, Subgraphs, SubgraphsQuery
from conceptpath.engine.errands import Begun, VectorErrand
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.node_scores import VectorScorer
from conceptpath.graph.graph import Graph
from conceptpath.graph.subgraphs import Extractor, Grounded, Nodes, ground_question

if TYPE_CHECKING:
    from conceptpath.engine.pipeline import Pipeline

KINDS = np.array(get_args(Kind), object)
# The queue bounds what it remembers by counting paths, and this many nodes take the room of one.
NODES_TO_A_PATH = 50


@dataclass(frozen=True)
class _Selection(VectorErrand):
    questions: tuple[Grounded, ...]
    max_nodes: int
    reads_text: bool

    @property
    def size(self) -> int:
        return 1 + sum(len(question.choices) for question in self.questions) * ceil(self.max_nodes / NODES_TO_A_PATH)

    def run(self, pipeline: "Pipeline") -> list[Nodes]:
        stems = [question.stem for question in self.questions] if self.reads_text else []
        score = VectorScorer(pipeline.graph, pipeline.vectors, dict(zip(stems, pipeline.embed(stems), strict=True)))
        extractor, chosen = Extractor(pipeline.graph), list[Nodes]()
        for question in self.questions:
            pipeline.give_way()
            chosen += extractor.nodes(question, score, self.max_nodes)
        return chosen


class _Answers:
    def __init__(self, graph: Graph, queue: ModelQueue | ConceptPathError, query: SubgraphsQuery) -> None:
        self._graph, self._max_nodes, self._scoring = graph, query.max_nodes, _scoring(query.scoring, queue)
        self._questions = tuple(
            ground_question(graph.lookup, each.question, each.question_concept, each.choices)
            for each in query.questions
        )
        self.pending: list[Future[Any]] = []
        if self._scoring != "graph" and isinstance(queue, ModelQueue):
            self.pending = queue.submit(graph, [_Selection(self._questions, query.max_nodes, self._scoring == "text")])

    def finish(self) -> Subgraphs:
        graph, extractor = self._graph, Extractor(self._graph)
        names, fingerprint = np.array(graph.relations, object), graph.fingerprint

        def subgraph(nodes: Nodes) -> Subgraph:
            heads, relations, tails = extractor.edges(nodes.concepts)
            return Subgraph(
                nodes=list(map(graph.lookup.name, nodes.concepts.tolist())),
                kinds=KINDS[nodes.kinds].tolist(),
                scores=nodes.scores.tolist(),
                heads=heads.tolist(),
                relations=names[relations].tolist(),
                tails=tails.tolist(),
                scoring=self._scoring,
                graph=fingerprint,
            )

        return Subgraphs(results=list(map(subgraph, self._nodes(extractor))))

    def _nodes(self, extractor: Extractor) -> list[Nodes]:
        if not self.pending:
            score = extractor.score_by_edges
            return [nodes for each in self._questions for nodes in extractor.nodes(each, score, self._max_nodes)]
        if error := self.pending[0].exception():
            raise _without_vectors(str(error))
        chosen: list[Nodes] = self.pending[0].result()
        return chosen


def begin(graph: Graph, queue: ModelQueue | ConceptPathError, query: SubgraphsQuery) -> Begun:
    return _Answers(graph, queue, query)


def _scoring(asked: Scoring, queue: ModelQueue | ConceptPathError) -> Scoring:
    if isinstance(queue, ModelQueue):
        return "concepts" if asked == "auto" else asked
    if asked in ("auto", "graph"):
        return "graph"
    raise _without_vectors(queue.message)


def _without_vectors(reason: str) -> ModelUnavailable:
    return ModelUnavailable(f"Scoring needs concept vectors. {reason} The scoring `graph` does without them.")
