"""The generator and judge that an engine answers with. A new graph may call for another generator."""

import threading
from pathlib import Path
from typing import Literal

from conceptpath.base.caches import cache_folder
from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable
from conceptpath.base.extras import require_models
from conceptpath.client.models import GeneratorStats
from conceptpath.engine.live_graph import LiveGraph
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.path_models import ModelChoice
from conceptpath.engine.setup import Setup
from conceptpath.generator.choice import InUse, generator_in_use, released_as
from conceptpath.graph.record import GraphRecord
from conceptpath.judge.saved import READY
from conceptpath.tasks.records import generator_needed


class ModelsInUse:
    def __init__(self, home: Path, setup: Setup, live: LiveGraph) -> None:
        self._home, self._setup, self._live = home, setup, live
        self._switching = threading.Lock()
        self._queue: ModelQueue | ConceptPathError
        try:
            if setup.static:
                raise GeneratorUnavailable("ConceptPath was started without a generator.")
            require_models("The generator", GeneratorUnavailable)
        except GeneratorUnavailable as error:
            self._queue = error.with_traceback(None)
        else:
            self._record = live.record
            self._in_use = self._choose(self._record)
            self._queue = self._start()

    def queue(self) -> ModelQueue | ConceptPathError:
        if isinstance(outgoing := self._queue, ModelQueue) and self._live.record is not self._record:
            with self._switching:
                before, record = self._in_use, self._live.record
                self._in_use = self._choose(record)
                if self._in_use.file != before.file:
                    self._queue = self._start()
                    outgoing.retire()
                self._record = record
        return self._queue

    def stats(self) -> tuple[GeneratorStats, str | None]:
        """With the judge's fingerprint."""
        if isinstance(queue := self.queue(), ConceptPathError):
            return GeneratorStats(state="absent", reason=queue.message), None
        if not queue.loaded.done():
            return GeneratorStats(state="loading", choice=self._in_use.reason), None
        if error := queue.loaded.exception():
            return GeneratorStats(state="absent", reason=str(error)), None
        loaded = queue.loaded.result()
        state: Literal["ready", "loading"] = "ready" if queue.is_running else "loading"
        generator = GeneratorStats(state=state, choice=self._in_use.reason, **loaded.generator._asdict())
        return generator, loaded.judge_fingerprint

    def close(self) -> None:
        if isinstance(self._queue, ModelQueue):
            self._queue.close()

    def _choose(self, record: GraphRecord | None) -> InUse:
        if self._setup.generator:
            return InUse(self._setup.generator, "The one that was named at the start.")
        if self._setup.tasks.qa and (file := released_as(generator_needed(self._setup.tasks.qa))):
            return InUse(file, "The ready generator that the QA model was trained with.")
        return generator_in_use(self._home, record)

    def _start(self) -> ModelQueue:
        setup, cache = self._setup, cache_folder(self._home)
        choice = ModelChoice(self._in_use.file, setup.judge or READY, setup.device, setup.precision, cache)
        return ModelQueue(choice, setup.own_process)
