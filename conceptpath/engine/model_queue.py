"""The thread that runs the networks, a batch of work at a time, and starts them again when they fail."""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable, first_line
from conceptpath.engine.errands import VectorErrand
from conceptpath.engine.inquiries import Inquiry
from conceptpath.engine.path_models import Loaded, ModelChoice, PathModels
from conceptpath.engine.pipeline import Pipeline
from conceptpath.engine.turns import Asked, Turns, Work
from conceptpath.engine.workers import LocalWorker, ProcessWorker, Worker, explained
from conceptpath.graph.graph import Graph

# What is begun together, in generated paths.
CPU_BATCH, GPU_BATCH = 160, 4096
# For each of those, the judge reads so many words in one pass.
WORDS_TO_A_PATH = 3
# Time for a request that already holds this queue to submit to it.
RETIRING_SECONDS = 5
WATCH_SECONDS = 1

log = logging.getLogger("conceptpath")


class ModelQueue:
    def __init__(self, choice: ModelChoice, own_process: bool = False) -> None:
        """The models load at the first inquiry, or with `own_process` at once, in a process of their own."""
        self.loaded: Future[Loaded] = Future()
        self.is_default = choice == ModelChoice(cache=choice.cache)
        """If so, a failure to load, say for want of a network, leaves an engine that is static."""
        self._choice, self._own_process = choice, own_process
        self._worker: Worker | None = None
        self._checked: Worker | None = None
        self._pipeline: Pipeline | None = None
        self._running: list[Work] = []
        self._turns, self._starting = Turns(), threading.Lock()
        threading.Thread(target=self._serve, name="models", daemon=True).start()

    @property
    def is_running(self) -> bool:
        """False while the models load, also after their process has ended."""
        worker = self._worker
        return worker is not None and worker is self._checked and worker.is_alive()

    def submit(self, graph: Graph, inquiries: Sequence[Asked]) -> list[Future[Any]]:
        """Cancel a future, and its work is dropped unless another request waits for it."""
        return self._turns.add(graph, inquiries)

    def close(self) -> None:
        self._turns.close()
        with self._starting:
            self._stop_worker()

    def retire(self) -> None:
        """Close once the requests that have begun are answered."""

        def close_when_idle() -> None:
            time.sleep(RETIRING_SECONDS)
            self._turns.wait_until_idle()
            self.close()

        threading.Thread(target=close_when_idle, name="retiring", daemon=True).start()

    def _serve(self) -> None:
        if self._own_process:
            self._load()
        patience = WATCH_SECONDS if self._own_process else None
        while (batch := self._turns.take(self._room(), patience)) or not self._turns.is_closed:
            if not self.loaded.done() and not all(isinstance(work.asked, VectorErrand) for work in batch):
                self._load(any(not isinstance(work.asked, Inquiry) or work.asked.is_judged for work in batch))
            if batch:
                self._answer(batch)
            elif self._worker and not self._worker.is_alive():
                log.error("The models' process has ended, and is started again.")
                with suppress(ConceptPathError):  # The next request tries again, and is told why it fails.
                    self._working()
        if not self.loaded.done():
            self.loaded.set_exception(GeneratorUnavailable("The engine is closed."))

    def _room(self) -> int:
        on_gpu = (loaded := self._description()) and loaded.generator.engine.startswith("cuda")
        return GPU_BATCH if on_gpu else CPU_BATCH

    def _answer(self, batch: list[Work]) -> None:
        interrupted, self._running = self._running, batch
        with suppress(CancelledError):
            for work, result in zip(batch, self._run(batch), strict=True):
                self._turns.finish(work, result)
        self._running = interrupted

    def _give_way(self) -> None:
        """Between passes of the networks, work ends if nobody waits for it, and long work lets brief work by."""
        if self._turns.drop_if_unwanted(running := self._running):
            raise CancelledError
        is_long = not all(work.is_brief for work in running)
        if is_long and (brief := self._turns.take_brief(self._room(), running[0].graph)):
            self._answer(brief)

    def _run(self, batch: list[Work], may_retry: bool = True) -> list[Any]:
        worker = None
        try:
            worker, graph = self._working(), batch[0].graph
            if not (pipeline := self._pipeline) or pipeline.graph is not graph:
                pipeline = self._pipeline = Pipeline(graph, worker, self._give_way, WORDS_TO_A_PATH * self._room())
            return pipeline.run([work.asked for work in batch])
        except CancelledError:
            raise
        except Exception as error:
            has_ended = worker is not None and not worker.is_alive()
            if self._description() and not self._turns.is_closed:
                log.error("The generator failed, and will be started again: %s", first_line(error))
            # Brief work that came between may have started another already.
            if worker in (None, self._worker):
                self._stop_worker()
            return self._run(batch, may_retry=False) if has_ended and may_retry else [explained(error)] * len(batch)

    def _load(self, needs_judge: bool = True) -> None:
        try:
            description = (worker := self._working()).call(PathModels.describe, needs_judge)
            self._checked = worker
            self.loaded.set_result(description)
        except Exception as error:
            self.loaded.set_exception(explained(error))
            self._stop_worker()

    def _description(self) -> Loaded | None:
        return self.loaded.result() if self.loaded.done() and not self.loaded.exception() else None

    def _working(self) -> Worker:
        """A new worker has to have the models that the first one had."""
        description = self.loaded.result() if self.loaded.done() else None
        if (worker := self._worker) and worker.is_alive():
            return worker
        with self._starting:
            self._turns.refuse_if_closed()
            self._stop_worker()
            self._worker = worker = (ProcessWorker if self._own_process else LocalWorker)(self._choice)
        try:
            if description and worker.call(PathModels.describe) != description:
                raise GeneratorUnavailable("A model's file has changed. Restart to use the new one.")
        except ConceptPathError:
            self._stop_worker()
            raise
        self._checked = worker if description else None
        return worker

    def _stop_worker(self) -> None:
        worker, self._worker, self._checked, self._pipeline = self._worker, None, None, None
        if worker:
            worker.close()
