"""The queue in front of the generator: it merges requests into batches and remembers their results."""

import heapq
import logging
import multiprocessing
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable, QueueFull, first_line
from conceptpath.base.extras import require_models
from conceptpath.generator import worker
from conceptpath.generator.jobs import READY, Description, Job, Outcome, cache_folder, file_in_use
from conceptpath.graph.graph import Graph

# Both count paths asked for, since those are what takes time and memory.
MAX_QUEUED = 100_000
MAX_CACHED = 50_000
CPU_BATCH, GPU_BATCH = 256, 4096

log = logging.getLogger("conceptpath")


def _size(job: Job) -> int:
    return job.limit + len(job.given)


@dataclass(order=True)
class _Waiting:
    turn: tuple[int, int]
    job: Job = field(compare=False)
    graph: Graph = field(compare=False)
    future: Future[Outcome] = field(compare=False)


class Generation:
    def __init__(
        self,
        file: Path,
        device: str = "auto",
        precision: str = "auto",
        on_demand: bool = False,
        cache: Path | None = None,
    ) -> None:
        """Starts loading in a process of its own, where decoding cannot hold up other requests.

        A single command has no other requests, and may not need the generator: `on_demand` loads it in
        this process, at the first job.
        """
        require_models("The generator", GeneratorUnavailable)
        self.loaded: Future[Description] = Future()
        self.is_default = (file, device, precision) == (READY, "auto", "auto")
        """If so, a failure to load, say for want of a network, leaves a service that is static."""
        self._loading, self._own_process = (file, device, precision, cache), not on_demand
        self._executor: Executor | None = None
        self._known_graph = ""
        self._changed = threading.Condition()
        self._queue: list[_Waiting] = []
        self._queued = self._cached = self._clock = 0
        self._arrivals = count()
        # One generator is served for life, so a graph and a job are the whole key.
        self._cache: OrderedDict[tuple[str, Job], Future[Outcome]] = OrderedDict()
        self._closed = False
        threading.Thread(target=self._serve, name="generation", daemon=True).start()

    def submit(self, graph: Graph, jobs: Sequence[Job]) -> list[Future[Outcome]]:
        with self._changed:
            if (
                self._queue
                and self._queued + sum(_size(j) for j in jobs if (graph.record.digest, j) not in self._cache)
                > MAX_QUEUED
            ):
                raise QueueFull("The generator's queue is full. Try again shortly.")
            futures = []
            # Fair queueing: a job waits behind the earlier jobs of its own request, not behind a whole batch.
            turn = self._clock
            for job in jobs:
                key = graph.record.digest, job
                if not (future := self._cache.get(key)) or (future.done() and future.exception()):
                    self._cached += 0 if future else _size(job)
                    future = self._cache[key] = Future()
                    future.set_running_or_notify_cancel()  # Requests share it, so none may cancel it.
                    heapq.heappush(self._queue, _Waiting((turn, next(self._arrivals)), job, graph, future))
                    self._queued += _size(job)
                    turn += _size(job)
                self._cache.move_to_end(key)
                futures.append(future)
            while self._cached > MAX_CACHED:
                self._cached -= _size(self._cache.popitem(last=False)[0][1])
            self._changed.notify()
        return futures

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            self._stop_worker()

    def _serve(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._own_process or self._queue or self._closed)
        try:
            self.loaded.set_result(self._start_worker())
        except Exception as error:
            self.loaded.set_exception(_explained(error))
            self._stop_worker()
        while batch := self._next_batch():
            try:
                outcomes = self._run(batch)
            except Exception as error:
                for waiting in batch:
                    waiting.future.set_exception(_explained(error))
                if not self.loaded.exception():
                    log.error("The generator failed, and will be started again: %s", first_line(error))
                    self._stop_worker()
            else:
                for waiting, outcome in zip(batch, outcomes, strict=True):
                    waiting.future.set_result(outcome)

    def _next_batch(self) -> list[_Waiting]:
        on_gpu = not self.loaded.exception() and self.loaded.result().engine.startswith("cuda")
        batch: list[_Waiting] = []
        room = GPU_BATCH if on_gpu else CPU_BATCH
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            while self._queue and room > 0 and (not batch or self._queue[0].graph is batch[0].graph):
                batch.append(heapq.heappop(self._queue))
                room -= _size(batch[-1].job)
                self._queued -= _size(batch[-1].job)
                self._clock = batch[-1].turn[0]
        return batch

    def _run(self, batch: list[_Waiting]) -> list[Outcome]:
        description = self.loaded.result()
        if not self._executor and self._start_worker() != description:
            raise GeneratorUnavailable("The generator's file has changed. Restart the service to use the new one.")
        assert self._executor
        graph = batch[0].graph
        concepts = graph.intermediates() if graph.record.digest != self._known_graph else None
        self._known_graph = graph.record.digest
        return self._executor.submit(worker.run, [waiting.job for waiting in batch], concepts).result()

    def _start_worker(self) -> Description:
        with self._changed:
            if self._closed:
                raise GeneratorUnavailable("The service is stopping.")
            if self._own_process:
                spawn = multiprocessing.get_context("spawn")
                self._executor = ProcessPoolExecutor(1, spawn, initializer=worker.start_process)
            else:
                self._executor = ThreadPoolExecutor(1)
            self._known_graph = ""
            loading = self._executor.submit(worker.load, *self._loading)
        return loading.result()

    def _stop_worker(self) -> None:
        executor, self._executor = self._executor, None
        # Before Python 3.14 a pool has no public way to end a worker that is busy, say with a download.
        for process in list((getattr(executor, "_processes", None) or {}).values()):
            with suppress(OSError, ValueError):
                process.kill()
        if executor:
            executor.shutdown(wait=self._own_process, cancel_futures=True)


def start_generation(
    home: Path, file: Path | None, device: str = "auto", precision: str = "auto", on_demand: bool = False
) -> Generation | ConceptPathError:
    """A generator on its way, or the reason why there can be none. With no `file`, it is the one in use."""
    try:
        return Generation(file or file_in_use(home), device, precision, on_demand, cache_folder(home))
    except GeneratorUnavailable as error:
        return error


def _explained(error: Exception) -> ConceptPathError:
    if isinstance(error, ConceptPathError):
        return error
    return GeneratorUnavailable(f"The generator failed: {first_line(error)}.")
