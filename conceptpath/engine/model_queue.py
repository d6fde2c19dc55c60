"""The queue in front of the networks: it merges requests into batches and remembers their results."""

import heapq
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from conceptpath.base.errors import GeneratorUnavailable, QueueFull, first_line
from conceptpath.engine.errands import Errand, VectorErrand
from conceptpath.engine.inquiries import Claim, Inquiry
from conceptpath.engine.path_models import Loaded, ModelChoice, PathModels
from conceptpath.engine.pipeline import Pipeline
from conceptpath.engine.workers import LocalWorker, ProcessWorker, Worker, explained
from conceptpath.graph.graph import Graph

# All count paths, since those are what takes time and memory.
MAX_QUEUED = 100_000
MAX_CACHED = 200_000
CPU_BATCH, GPU_BATCH = 160, 4096
# Time for a request that already holds this queue to submit to it.
RETIRING_SECONDS = 5

log = logging.getLogger("conceptpath")


@dataclass(order=True)
class _Waiting:
    turn: tuple[int, int]
    inquiry: Inquiry | Claim | Errand = field(compare=False)
    graph: Graph = field(compare=False)
    future: Future[Any] = field(compare=False)


class ModelQueue:
    def __init__(self, choice: ModelChoice, own_process: bool = False) -> None:
        """The models load at the first inquiry, or with `own_process` at once, in a process of their own."""
        self.loaded: Future[Loaded] = Future()
        self.is_default = choice == ModelChoice(cache=choice.cache)
        """If so, a failure to load, say for want of a network, leaves an engine that is static."""
        self._choice, self._own_process = choice, own_process
        self._worker: Worker | None = None
        self._pipeline: Pipeline | None = None
        self._changed = threading.Condition()
        self._queue: list[_Waiting] = []
        self._queued = self._cached = self._clock = 0
        self._arrivals = count()
        # The same models are served for life, so a graph and an inquiry are the whole key.
        self._cache: OrderedDict[tuple[str, Inquiry | Claim | Errand], Future[Any]] = OrderedDict()
        self._closed = False
        threading.Thread(target=self._serve, name="models", daemon=True).start()

    def submit(self, graph: Graph, inquiries: Sequence[Inquiry | Claim | Errand]) -> list[Future[Any]]:
        with self._changed:
            self._refuse_if_closed()
            added = sum(each.size for each in inquiries if (graph.fingerprint, each) not in self._cache)
            if self._queue and self._queued + added > MAX_QUEUED:
                raise QueueFull("The models' queue is full. Try again shortly.")
            futures = []
            # Fair queueing: an inquiry waits behind the earlier ones of its own request, not behind a whole batch.
            turn = self._clock
            for inquiry in inquiries:
                key = graph.fingerprint, inquiry
                if not (future := self._cache.get(key)) or (future.done() and future.exception()):
                    self._cached += 0 if future else inquiry.size
                    future = self._cache[key] = Future()
                    future.set_running_or_notify_cancel()  # Requests share it, so none may cancel it.
                    heapq.heappush(self._queue, _Waiting((turn, next(self._arrivals)), inquiry, graph, future))
                    self._queued += inquiry.size
                    turn += inquiry.size
                self._cache.move_to_end(key)
                futures.append(future)
            while self._cached > MAX_CACHED:
                self._cached -= self._cache.popitem(last=False)[0][1].size
            self._changed.notify()
        return futures

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            self._stop_worker()

    def retire(self) -> None:
        """Close once the requests that have begun are answered."""

        def close_when_idle() -> None:
            time.sleep(RETIRING_SECONDS)
            with self._changed:
                futures = [*self._cache.values(), *(waiting.future for waiting in self._queue)]
            wait(futures)
            self.close()

        threading.Thread(target=close_when_idle, name="retiring", daemon=True).start()

    def _serve(self) -> None:
        if self._own_process:
            self._load()
        while batch := self._next_batch():
            if not self.loaded.done() and not all(isinstance(each.inquiry, VectorErrand) for each in batch):
                self._load()
            try:
                results = self._pipeline_for(batch[0].graph).run([waiting.inquiry for waiting in batch])
            except Exception as error:
                if self._description() and not self._closed:
                    log.error("The generator failed, and will be started again: %s", first_line(error))
                self._stop_worker()
                for waiting in batch:
                    waiting.future.set_exception(explained(error))
            else:
                for waiting, result in zip(batch, results, strict=True):
                    waiting.future.set_result(result)
        if not self.loaded.done():
            self.loaded.set_exception(GeneratorUnavailable("The engine is closed."))

    def _load(self) -> None:
        try:
            self.loaded.set_result((self._worker or self._start_worker()).call(PathModels.describe))
        except Exception as error:
            self.loaded.set_exception(explained(error))
            self._stop_worker()

    def _description(self) -> Loaded | None:
        return self.loaded.result() if self.loaded.done() and not self.loaded.exception() else None

    def _next_batch(self) -> list[_Waiting]:
        on_gpu = (loaded := self._description()) and loaded.generator.engine.startswith("cuda")
        batch: list[_Waiting] = []
        room = GPU_BATCH if on_gpu else CPU_BATCH
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            while self._queue and room > 0 and (not batch or self._queue[0].graph is batch[0].graph):
                batch.append(heapq.heappop(self._queue))
                room -= batch[-1].inquiry.size
                self._queued -= batch[-1].inquiry.size
                self._clock = batch[-1].turn[0]
        return batch

    def _pipeline_for(self, graph: Graph) -> Pipeline:
        description, worker = self.loaded.result() if self.loaded.done() else None, self._worker
        if not (worker and worker.is_alive()):
            worker = self._start_worker()
            if description and worker.call(PathModels.describe) != description:
                raise GeneratorUnavailable("A model's file has changed. Restart to use the new one.")
        if not (pipeline := self._pipeline) or pipeline.graph is not graph:
            pipeline = self._pipeline = Pipeline(graph, worker)
        return pipeline

    def _start_worker(self) -> Worker:
        with self._changed:
            self._refuse_if_closed()
            self._stop_worker()
            self._worker = worker = (ProcessWorker if self._own_process else LocalWorker)(self._choice)
        return worker

    def _stop_worker(self) -> None:
        worker, self._worker, self._pipeline = self._worker, None, None
        if worker:
            worker.close()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise GeneratorUnavailable("The engine is closed.")
