"""The graph that requests are answered from, swapped for the store's new one after each load."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from conceptpath.base.errors import ConceptPathError, GraphReplaced, StoreUnavailable
from conceptpath.graph.graph import Graph
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.store import Store

POLL_SECONDS = 0.25
# A store that is stopping, frozen or cut off gives no error for seconds or minutes. It only stays silent.
TICK_SECONDS, SILENT_TICKS = 0.1, 10

log = logging.getLogger("conceptpath")
Result = TypeVar("Result")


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
        if self._graph:
            return self._graph
        assert self.failure
        raise type(self.failure)(self.failure.message)

    def require_store(self) -> None:
        if type(failure := self.failure) is StoreUnavailable:
            raise StoreUnavailable(failure.message)

    def query(self, work: Callable[[Graph], Result]) -> Result:
        """For what needs the store. It is refused at once while that is known to be down."""
        self.require_store()
        try:
            result = work(self.current())
        except GraphReplaced:
            self.refresh()
            result = work(self.current())
        self._answered = True
        return result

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
        def poll() -> None:
            reported = None
            while True:
                if (message := self.failure and self.failure.message) != reported:
                    log.warning(message or "The store answers.")
                reported = message
                if self._stopped.wait(POLL_SECONDS):
                    return
                try:
                    self.refresh()
                except Exception:
                    log.exception("The stored graph could not be opened.")

        threading.Thread(target=poll, name="live graph", daemon=True).start()

    def close(self) -> None:
        self._stopped.set()
        self.store.close()

    def _live_record(self) -> GraphRecord | None:
        """Silence is counted in ticks, not by the clock, so a stall of this process is not blamed on the store."""
        record, silent = self._asking.submit(self.store.live), 0
        while not wait([record], TICK_SECONDS).done:
            silent, self._answered = 0 if self._answered else silent + 1, False
            if silent >= SILENT_TICKS:
                self.failure = StoreUnavailable(f"{self.store.place} is not answering.")
        return record.result()
