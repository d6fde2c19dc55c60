"""The one object that answers, for the service, the commands and `conceptpath.open`."""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable
from conceptpath.base.extras import require_models
from conceptpath.base.settings import Settings
from conceptpath.client import models, requests, tasks
from conceptpath.client.knowledge import Knowledge
from conceptpath.engine import graph_answers
from conceptpath.engine.evidence import gather_evidence
from conceptpath.engine.live_graph import LiveGraph
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.path_answers import PathAnswers
from conceptpath.engine.path_models import ModelChoice
from conceptpath.engine.task_models import ModelFolders, TaskModels
from conceptpath.generator.jobs import cache_folder
from conceptpath.graph.store import open_store


@dataclass(frozen=True)
class Setup:
    """Which models an engine answers with, and where they run."""

    static: bool = False
    """No generator, and no model that is not named."""
    generator: Path | None = None
    device: str = "auto"
    precision: str = "auto"
    tasks: ModelFolders = ModelFolders()  # noqa: RUF009
    own_process: bool = False
    """Whether the generator gets a process, and loads at once. That needs a program with a main guard."""


class Engine(Knowledge):
    """ConceptPath in this process. It may be shared between threads."""

    def __init__(self, settings: Settings, setup: Setup) -> None:
        self.live = LiveGraph(open_store(settings), settings.home)
        self._why_this_generator = "It was named at the start."
        self.queue = self._start_queue(settings.home, setup)
        """The generator, or the reason why there is none."""
        self.task_models = TaskModels(self, setup.tasks, setup.device, setup.static)
        self.live.watch()
        if isinstance(self.queue, ModelQueue):
            # Its thread would otherwise keep the networks of an engine that was never closed.
            weakref.finalize(self, self.queue.close)

    def respond[Reply: BaseModel](self, query: requests.Query[Reply]) -> Reply:
        return cast(Reply, self._respond(query))

    def begin_paths(self, pairs: Iterable[tuple[str, str]], options: requests.PathOptions) -> PathAnswers:
        """For a caller that would rather not block while the networks work."""
        return PathAnswers(self.live.current(), self.queue, pairs, options)

    def close(self) -> None:
        if isinstance(self.queue, ModelQueue):
            self.queue.close()
        self.task_models.close()
        self.live.close()

    def _respond(self, query: requests.Query[Any]) -> BaseModel:
        live = self.live
        match query:
            case requests.PathsQuery():
                return self.begin_paths([(query.head, query.tail)], query).only()
            case requests.BatchQuery():
                return self.begin_paths([(pair.head, pair.tail) for pair in query.pairs], query).batch()
            case requests.ConceptQuery():
                return live.query(graph_answers.describe, query)
            case requests.CompletionQuery():
                return graph_answers.complete(live.current(), query)
            case requests.GroundQuery():
                return graph_answers.ground(live.current(), query)
            case requests.WalksQuery():
                return live.query(graph_answers.walk, query)
            case tasks.EvidenceQuery():
                return live.query(gather_evidence, query)
            case tasks.AnswerQuery() | tasks.EntailmentQuery() | tasks.PlausibilityQuery():
                return self.task_models.submit(query).result()
            case requests.StatsQuery():
                return self._stats()
            case requests.ReadyQuery():
                live.require_ready()
                return models.Status()
        raise TypeError(f"{type(query).__name__} is not a query that the engine answers.")

    def _stats(self) -> models.Stats:
        record = self.live.current().record
        return models.Stats(
            **record.model_dump(include={"format", "loaded_at", "filter", "concepts", "relations"}),
            store=self.live.store.engine,
            graph=record.fingerprint,
            sources={source.name: source.sha256 for source in record.sources},
            assertions=record.assertions,
            glosses=record.glossary.glosses if record.glossary else 0,
            generator=self._generator_stats(),
        )

    def _generator_stats(self) -> models.GeneratorStats:
        if isinstance(self.queue, ConceptPathError):
            return models.GeneratorStats(state="absent", reason=self.queue.message)
        if not self.queue.loaded.done():
            return models.GeneratorStats(state="loading", choice=self._why_this_generator)
        if error := self.queue.loaded.exception():
            return models.GeneratorStats(state="absent", reason=str(error))
        described = self.queue.loaded.result()._asdict()
        return models.GeneratorStats(state="ready", choice=self._why_this_generator, **described)

    def _start_queue(self, home: Path, setup: Setup) -> ModelQueue | ConceptPathError:
        if setup.static:
            return GeneratorUnavailable("ConceptPath was started without a generator.")
        try:
            require_models("The generator", GeneratorUnavailable)
        except GeneratorUnavailable as error:
            return error
        from conceptpath.generator.choice import generator_in_use

        if not (file := setup.generator):
            stored = None if self.live.failure else self.live.current().record
            file, self._why_this_generator = generator_in_use(home, stored)
        choice = ModelChoice(file, setup.device, setup.precision, cache_folder(home))
        return ModelQueue(choice, setup.own_process)
