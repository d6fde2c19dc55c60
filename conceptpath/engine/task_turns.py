"""Requests that take turns at the task models, a slice at a time."""

import threading
from collections import deque
from concurrent.futures import CancelledError, Future
from typing import Any

from conceptpath.models.slices import SLICE


class TaskTurns:
    """New requests and those that have had a turn alternate, so a short one never waits for the whole of a long one."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._new, self._begun = deque[Future[Any]](), deque[Future[Any]]()
        self._holder: Future[Any] | None = None
        self._spent = 0.0

    def take(self, request: Future[Any], work: float) -> None:
        """Returns once the request may do so much more. Raises if it is cancelled first."""
        with self._changed:
            if self._holder is request:
                if work and self._spent and self._spent + work > SLICE:
                    self._begun.append(request)
                    self._pass_to(self._new or self._begun)
            elif request not in self._new and request not in self._begun:
                self._new.append(request)
                request.add_done_callback(self._wake)
                if self._holder is None:
                    self._pass_to(self._new)
            self._changed.wait_for(lambda: self._holder is request or request.cancelled())
            if request.cancelled():
                raise CancelledError
            self._spent += work

    def leave(self, request: Future[Any]) -> None:
        with self._changed:
            for waiting in (self._new, self._begun):
                if request in waiting:
                    waiting.remove(request)
            if self._holder is request:
                self._pass_to(self._begun or self._new)

    def _pass_to(self, waiting: deque[Future[Any]]) -> None:
        self._holder, self._spent = waiting.popleft() if waiting else None, 0
        self._changed.notify_all()

    def _wake(self, _: Future[Any]) -> None:
        with self._changed:
            self._changed.notify_all()
