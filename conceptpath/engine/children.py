"""A process for networks. It yields the processor to static requests, and lives exactly as long as the service."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

from conceptpath.base.collector import collect_seldom


class Child:
    def __init__(self, serve: Callable[..., None], *arguments: object) -> None:
        """`serve` is called there with its end of the pipe, and the arguments."""
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_run, args=(serve, theirs, *arguments))
        self._process.start()
        theirs.close()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _run(serve: Callable[..., None], pipe: Connection, *arguments: object) -> None:
    collect_seldom()
    if hasattr(os, "nice"):
        os.nice(5)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    serve(pipe, *arguments)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
