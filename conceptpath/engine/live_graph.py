"""The graph that requests are answered from, swapped for the store's new one after each load."""

import logging
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from conceptpath.base.errors import ConceptPathError, GraphReplaced, StoreUnavailable
from conceptpath.graph.graph import Graph
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.store import Store

POLL_SECONDS = 0.25
# A store that is stopping, frozen or cut off gives no error for seconds or minutes. It only stays silent.
TICK_SECONDS, SILENT_TICKS = 0.1, 10

log = logging.getLogger("conceptpath")
log.addHandler(logging.NullHandler())


class LiveGraph:
    def __init__(self, store: Store, home: Path) -> None:
        self.store, self._home = store, home
        self._graph: Graph | None = None
        self._stopped, self._refreshing = threading.Event(), threading.Lock()
        self._asking, self._answered = ThreadPoolExecutor(1, "live graph"), False
        self.failure: ConceptPathError | None = None
        """What went wrong at the last look at the store."""
        self.refresh()

    def current(self) -> Graph:
        """For what the index answers alone. That goes on while the store is down."""
        if not self._graph:
            self.require_ready()
        assert self._graph
        return self._graph

    @property
    def record(self) -> GraphRecord | None:
        return self._graph.record if self._graph else None

    def require_ready(self) -> None:
        if failure := self.failure:
            raise type(failure)(failure.message)

    def require_store(self) -> None:
        if type(failure := self.failure) is StoreUnavailable:
            raise StoreUnavailable(failure.message)

    def query[Asked, Result](self, work: Callable[[Graph, Asked], Result], asked: Asked) -> Result:
        """For what needs the store. It is refused at once while that is known to be down."""
        self.require_store()
        result = self.look_up(work, asked)
        self._answered = True
        return result

    def look_up[*Asked, Result](self, work: Callable[[Graph, *Asked], Result], *asked: *Asked) -> Result:
        """For what the catalogue answers. That needs the store only to be made again, if its cache is gone."""
        try:
            return work(self.current(), *asked)
        except GraphReplaced:
            self.refresh()
            return work(self.current(), *asked)

    def refresh(self) -> None:
        with self._refreshing:
            try:
                record = self._live_record()
                if not self._graph or not record or record.name != self._graph.record.name:
                    graph = Graph(self.store, self._home, record)
                    graph.finder  # noqa: B018 - made ready before requests can see the graph
                    self._graph = graph
                    log.info(
                        "Answering from graph %s, of %s assertions.", graph.fingerprint, f"{graph.record.assertions:,}"
                    )
                self.failure = None
            except ConceptPathError as error:
                self.failure = error

    def watch(self) -> None:
        """Until `close`, or until nothing else refers to this."""
        threading.Thread(target=_poll, args=(weakref.ref(self), self._stopped), name="live graph", daemon=True).start()

    def close(self) -> None:
        self._stopped.set()
        self._asking.shutdown(wait=False)
        # Neo4j's driver fails if it is closed in mid-query. A store that hangs is not waited for.
        if self._refreshing.acquire(timeout=POLL_SECONDS * 2):
            self._refreshing.release()
        self.store.close()

    def _live_record(self) -> GraphRecord | None:
        """Silence is counted in ticks, not by the clock, so a stall of this process is not blamed on the store."""
        record, silent = self._asking.submit(self.store.live), 0
        while not wait([record], TICK_SECONDS).done:
            silent, self._answered = 0 if self._answered else silent + 1, False
            if silent >= SILENT_TICKS:
                self.failure = StoreUnavailable(f"{self.store.place} is not answering.")
        return record.result()


def _poll(watched: weakref.ref[LiveGraph], stopped: threading.Event) -> None:
    reported = None
    while not stopped.wait(POLL_SECONDS) and (live := watched()):
        if (message := live.failure and live.failure.message) != reported:
            log.warning(message or "The store answers.")
        reported = message
        try:
            live.refresh()
        except Exception:
            # At a program's exit, the thread that asks the store is gone before this one.
            if not stopped.is_set() and threading.main_thread().is_alive():
                log.exception("The stored graph could not be opened.")
        del live
