"""Whose work the networks do next. Equal work is done once, and work that nobody waits for is not done."""

import heapq
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from conceptpath.base.errors import GeneratorUnavailable, QueueFull
from conceptpath.engine.errands import Errand
from conceptpath.engine.inquiries import Claim, Inquiry
from conceptpath.graph.graph import Graph

# Both count paths, since those are what takes time and memory.
MAX_QUEUED = 100_000
MAX_CACHED = 100_000
# A request of no more than this is brief: it is worked on whole, and longer work gives way to it.
BRIEF = 64

type Asked = Inquiry | Claim | Errand


@dataclass(eq=False)
class Work:
    graph: Graph
    asked: Asked
    askers: set[Future[Any]] = field(default_factory=set)
    is_queued: bool = True
    is_brief: bool = False

    @property
    def key(self) -> tuple[str, Asked]:
        """The same models are served for life, so nothing else changes a result."""
        return self.graph.fingerprint, self.asked


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._heap: list[tuple[int, int, Work]] = []
        self._brief, self._brief_went_last = deque[Work](), False
        self._open: dict[tuple[str, Asked], Work] = {}
        self._results: OrderedDict[tuple[str, Asked], Any] = OrderedDict()
        self._queued = self._cached = self._clock = 0
        self._arrivals = count()
        self.is_closed = False

    def add(self, graph: Graph, request: Sequence[Asked]) -> list[Future[Any]]:
        """The futures are this request's own, so it may cancel them."""
        futures = {asked: Future[Any]() for asked in request}
        is_brief = sum(asked.size for asked in futures) <= BRIEF
        with self._changed:
            self.refuse_if_closed()
            keys = ((graph.fingerprint, asked) for asked in futures)
            added = sum(key[1].size for key in keys if key not in self._results and key not in self._open)
            if self._queued and self._queued + added > MAX_QUEUED:
                raise QueueFull("The models' queue is full. Try again shortly.")
            # Fair queueing: work waits behind the earlier work of its own request, not behind a whole batch.
            turn = self._clock
            for asked, future in futures.items():
                if (key := (graph.fingerprint, asked)) in self._results:
                    self._results.move_to_end(key)
                    future.set_result(self._results[key])
                    continue
                if not (work := self._open.get(key)):
                    work = self._open[key] = Work(graph, asked)
                    self._queued += asked.size
                work.askers.add(future)
                future.add_done_callback(partial(self._withdraw, work))
                if is_brief:
                    work.is_brief = True
                    self._brief.append(work)
                else:
                    # Work that is already waiting gets this turn too, and takes the earlier.
                    heapq.heappush(self._heap, (turn, next(self._arrivals), work))
                    turn += asked.size
            self._changed.notify_all()
        return [futures[asked] for asked in request]

    def take(self, room: int, seconds: float | None = None) -> list[Work]:
        """Up to `room` of work on one graph, or one larger piece: brief and long by turns.

        None if there is none within `seconds`, or none left after closing.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._queued or self.is_closed, seconds)
            first, second = self.take_brief, self._take_long
            batch = (second(room) or first(room)) if self._brief_went_last else (first(room) or second(room))
            self._brief_went_last = all(work.is_brief for work in batch)
            return batch

    def take_brief(self, room: int, graph: Graph | None = None) -> list[Work]:
        """What is waiting now."""
        batch: list[Work] = []
        with self._changed:
            while self._brief and _fits(self._brief[0], batch, room) and graph in (None, self._brief[0].graph):
                room -= self._move(self._brief.popleft(), batch)
        return batch

    def drop_if_unwanted(self, batch: list[Work]) -> bool:
        """Of work that has begun. If it is dropped, it is not to be finished."""
        with self._changed:
            if any(work.askers for work in batch):
                return False
            for work in batch:
                del self._open[work.key]
            self._changed.notify_all()
            return True

    def finish(self, work: Work, result: Any) -> None:
        """An exception as the result is raised to the askers, and is not remembered."""
        with self._changed:
            del self._open[work.key]
            # Vectors take ten times the memory of their paths, and trainers keep them for themselves.
            if not isinstance(result, Exception) and not (isinstance(work.asked, Inquiry) and work.asked.vectors):
                self._results[work.key] = result
                self._cached += work.asked.size
            while self._cached > MAX_CACHED:
                self._cached -= self._results.popitem(last=False)[0][1].size
            askers = list(work.askers)
            self._changed.notify_all()
        for future in askers:
            if future.set_running_or_notify_cancel():
                (future.set_exception if isinstance(result, Exception) else future.set_result)(result)

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._open)

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()

    def refuse_if_closed(self) -> None:
        if self.is_closed:
            raise GeneratorUnavailable("The engine is closed.")

    def _take_long(self, room: int) -> list[Work]:
        batch: list[Work] = []
        while self._heap and _fits(self._heap[0][2], batch, room):
            turn, _, work = heapq.heappop(self._heap)
            self._clock = turn if work.is_queued else self._clock
            room -= self._move(work, batch)
        return batch

    def _move(self, work: Work, batch: list[Work]) -> int:
        """Gives the room that it takes."""
        if not work.is_queued:
            return 0
        self._unqueue(work)
        batch.append(work)
        return work.asked.size

    def _withdraw(self, work: Work, future: Future[Any]) -> None:
        with self._changed:
            work.askers.discard(future)
            if work.is_queued and not work.askers:
                self._unqueue(work)
                del self._open[work.key]
                self._changed.notify_all()

    def _unqueue(self, work: Work) -> None:
        work.is_queued = False
        self._queued -= work.asked.size
        if not self._queued:
            self._heap.clear()
            self._brief.clear()


def _fits(work: Work, batch: list[Work], room: int) -> bool:
    if not batch or not work.is_queued:
        return True
    return work.graph is batch[0].graph and work.asked.size <= room
