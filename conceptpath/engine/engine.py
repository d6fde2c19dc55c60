"""The one object that answers, for the service, the commands and `conceptpath.open`."""

import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, cast

from pydantic import BaseModel

from conceptpath.base.errors import ConceptPathError
from conceptpath.base.settings import Settings
from conceptpath.client import models, requests, tasks
from conceptpath.client.edges import EdgesQuery
from conceptpath.client.facts import FactsQuery
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.related import RelatednessQuery, RelatedQuery
from conceptpath.client.subgraphs import SubgraphsQuery
from conceptpath.client.tails import TailsQuery
from conceptpath.engine import conceptnet, facts, graph_answers, related, subgraphs, tails
from conceptpath.engine.checks import Checks
from conceptpath.engine.errands import Begun
from conceptpath.engine.evidence import gather_evidence
from conceptpath.engine.live_graph import LiveGraph
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.models_in_use import ModelsInUse
from conceptpath.engine.path_answers import PathAnswers
from conceptpath.engine.setup import Setup
from conceptpath.engine.task_models import TaskModels, TaskQuery, request_for
from conceptpath.engine.task_process import TaskProcess
from conceptpath.graph.graph import Graph
from conceptpath.graph.store import open_store

_BEGINNINGS: dict[type, Callable[[Graph, ModelQueue | ConceptPathError, Any], Begun]] = {
    requests.CheckQuery: Checks,
    FactsQuery: facts.begin,
    TailsQuery: tails.begin,
    RelatedQuery: related.begin_related,
    RelatednessQuery: related.begin_relatedness,
    SubgraphsQuery: subgraphs.begin,
}


class Engine(Knowledge):
    """ConceptPath in this process. It may be shared between threads."""

    def __init__(self, settings: Settings, setup: Setup) -> None:
        self.live = LiveGraph(open_store(settings), settings.home)
        apart = setup.own_process and (not setup.static or any(setup.tasks))
        self.task_models = (TaskProcess if apart else TaskModels)(self, settings.home, setup)
        self._path_models = ModelsInUse(settings.home, setup, self.live)
        # A queue's thread would otherwise keep the networks of an engine that was never closed.
        weakref.finalize(self, self._path_models.close)
        self.live.watch()

    @property
    def queue(self) -> ModelQueue | ConceptPathError:
        """In front of the generator and the judge, or the reason why there are none."""
        return self._path_models.queue()

    def respond[Reply: BaseModel](self, query: requests.Query[Reply]) -> Reply:
        return cast(Reply, self._respond(query))

    def begin_paths(self, pairs: Iterable[tuple[str, str]], options: requests.PathOptions) -> PathAnswers:
        """For a caller that would rather not block while the networks work."""
        return PathAnswers(self.live.current(), self.queue, pairs, options)

    def begin(self, query: requests.Query[Any]) -> Begun:
        """The same for the other queries that need them."""
        return _BEGINNINGS[type(query)](self.live.current(), self.queue, query)

    def begin_task(self, query: TaskQuery) -> Future[BaseModel]:
        """Cancelling the future stops the work."""
        return self.task_models.submit(request_for(query))

    def close(self) -> None:
        self._path_models.close()
        self.task_models.close()
        self.live.close()

    def _respond(self, query: requests.Query[Any]) -> BaseModel:
        live = self.live
        match query:
            case requests.PathsQuery():
                return self.begin_paths([(query.head, query.tail)], query).only()
            case requests.BatchQuery():
                return self.begin_paths([(pair.head, pair.tail) for pair in query.pairs], query).batch()
            case _ if type(query) in _BEGINNINGS:
                return self.begin(query).finish()
            case requests.ConceptQuery():
                return live.query(graph_answers.describe, query)
            case EdgesQuery():
                return live.look_up(conceptnet.find_edges, query)
            case requests.CompletionQuery():
                return graph_answers.complete(live.current(), query)
            case requests.GroundQuery():
                return graph_answers.ground(live.current(), query)
            case requests.WalksQuery():
                return live.query(graph_answers.walk, query)
            case tasks.EvidenceQuery():
                return live.query(gather_evidence, query)
            case tasks.AnswerQuery() | tasks.EntailmentQuery() | tasks.PlausibilityQuery():
                return self.begin_task(query).result()
            case requests.StatsQuery():
                return self._stats()
            case requests.ReadyQuery():
                live.require_ready()
                return models.Status()
        raise TypeError(f"{type(query).__name__} is not a query that the engine answers.")

    def _stats(self) -> models.Stats:
        record, (generator, judge) = self.live.current().record, self._path_models.stats()
        return models.Stats(
            **record.model_dump(include={"format", "loaded_at", "filter", "concepts", "relations"}),
            store=self.live.store.engine,
            graph=record.fingerprint,
            sources={source.name: source.sha256 for source in record.sources},
            assertions=record.assertions,
            glosses=record.glossary.glosses if record.glossary else 0,
            generator=generator,
            judge=judge,
        )
