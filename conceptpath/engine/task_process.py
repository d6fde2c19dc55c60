"""A service's task models, in a process of their own.

Beside a busy route in one interpreter, each of an encoder's thousands of small steps would wait for the lock.
"""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from conceptpath.base.errors import ModelUnavailable
from conceptpath.base.memory import share_heaps
from conceptpath.client import Knowledge
from conceptpath.client.requests import Query
from conceptpath.engine.children import Child
from conceptpath.engine.link import Link
from conceptpath.engine.setup import Setup
from conceptpath.engine.task_models import MAX_WAITING, TaskModels, TaskRequest


class TaskProcess:
    """It starts at the first request, and again at the next one after it has died."""

    def __init__(self, knowledge: Knowledge, home: Path, setup: Setup) -> None:
        self._start = partial(Child, _serve, home, setup)
        self._threads, self._knowledge = ThreadPoolExecutor(MAX_WAITING, "knowledge"), knowledge
        self._changing, self._is_closed = threading.Lock(), False
        self._running: tuple[Child, Link] | None = None

    def submit(self, request: TaskRequest) -> Future[Any]:
        with self._changing:
            if self._is_closed:
                raise ModelUnavailable("ConceptPath is shutting down.")
            if not self._running or not self._running[0].is_alive():
                self._running = (child := self._start()), (link := Link(child.pipe))
                threading.Thread(target=link.listen, args=(self._look_up,), name="task models", daemon=True).start()
            return self._running[1].ask(request)

    def close(self) -> None:
        with self._changing:
            self._is_closed = True
            if self._running:
                self._running[0].close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _look_up(self, query: Query[Any]) -> Future[Any]:
        return self._threads.submit(self._knowledge.respond, query)


class _Service(Knowledge):
    """The graph and the generator, which the QA model asks for."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def respond[Reply: BaseModel](self, query: Query[Reply]) -> Reply:
        return self._link.ask(query).result()  # type: ignore[no-any-return]

    def close(self) -> None:
        """They belong to the service."""


def _serve(pipe: Connection, home: Path, setup: Setup) -> None:
    share_heaps()
    (link := Link(pipe)).listen(TaskModels(_Service(link), home, setup).submit)
