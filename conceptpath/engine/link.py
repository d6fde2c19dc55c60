"""Two processes that ask each other for work over one pipe, any number of requests at a time."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, Literal

from conceptpath.base.errors import ConceptPathError, ModelUnavailable, error_for

type _Kind = Literal["ask", "cancel", "result", "error", "crash"]


class Link:
    def __init__(self, pipe: Connection) -> None:
        self._is_open = True
        self._pipe, self._numbers, self._closing = pipe, count(), threading.Lock()
        self._asked: dict[int, Future[Any]] = {}
        self._answering: dict[int, Future[Any]] = {}
        # A full pipe blocks its writer, who must be neither the one that reads nor an event loop.
        self._outbox = ThreadPoolExecutor(1, "link")

    def ask(self, request: object) -> Future[Any]:
        """Cancelling the future cancels the other side's."""
        with self._closing:
            if not self._is_open:
                raise _ended()
            self._asked[number := next(self._numbers)] = asked = Future[Any]()
        self._send("ask", number, request)
        asked.add_done_callback(partial(self._forget, number))
        return asked

    def listen(self, begin: Callable[[Any], Future[Any]]) -> None:
        """Until the other process ends. `begin` starts on one of its requests, and returns at once."""
        with suppress(EOFError, OSError):
            while True:
                self._receive(begin, *self._pipe.recv())
        with self._closing:
            self._is_open = False
        for asked in self._asked.copy().values():
            with suppress(InvalidStateError):
                asked.set_exception(_ended())

    def _receive(self, begin: Callable[[Any], Future[Any]], kind: _Kind, number: int, content: Any) -> None:
        if kind == "ask":
            try:
                self._answering[number] = answer = begin(content)
            except Exception as error:
                (answer := Future()).set_exception(error)
            answer.add_done_callback(partial(self._reply, number))
        elif kind == "cancel":
            if unwanted := self._answering.get(number):
                unwanted.cancel()
        elif asked := self._asked.get(number):
            with suppress(InvalidStateError):  # It was cancelled meanwhile.
                if kind == "result":
                    asked.set_result(content)
                else:
                    asked.set_exception(error_for(*content) if kind == "error" else RuntimeError(content))

    def _reply(self, number: int, answer: Future[Any]) -> None:
        self._answering.pop(number, None)
        if answer.cancelled():
            return
        match answer.exception():
            case None:
                self._send("result", number, answer.result())
            case ConceptPathError() as error:
                self._send("error", number, (error.code, error.message, error.suggestions))
            case error:
                self._send("crash", number, "".join(traceback.format_exception(error)))

    def _forget(self, number: int, asked: Future[Any]) -> None:
        del self._asked[number]
        if asked.cancelled():
            self._send("cancel", number, None)

    def _send(self, kind: _Kind, number: int, content: object) -> None:
        self._outbox.submit(self._pipe.send, (kind, number, content))


def _ended() -> ModelUnavailable:
    return ModelUnavailable("The task models' process ended before it answered. Try again.")
