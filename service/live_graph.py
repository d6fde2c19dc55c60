"""The graph that requests are answered from, swapped for the store's new one after each load."""

import logging
import threading
from pathlib import Path

from conceptpath.base.errors import ConceptPathError
from conceptpath.graph.graph import Graph
from conceptpath.graph.store import Store

POLL_SECONDS = 1.0

log = logging.getLogger("conceptpath")


class LiveGraph:
    def __init__(self, store: Store, home: Path) -> None:
        self.store, self._home = store, home
        self._graph: Graph | None = None
        self._stopped = threading.Event()
        self.failure: ConceptPathError | None = None
        """What went wrong at the last look at the store."""
        self.refresh()

    def current(self) -> Graph:
        if self._graph:
            return self._graph
        assert self.failure
        raise type(self.failure)(self.failure.message)

    def refresh(self) -> None:
        try:
            record = self.store.live()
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
                if (message := self.failure and self.failure.message) and message != reported:
                    log.warning(message)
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
