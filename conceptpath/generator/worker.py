"""The generator as a service's worker sees it. These functions run in a process of their own."""

import multiprocessing
import os
import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from conceptpath.generator.jobs import Description, Job, Outcome

if TYPE_CHECKING:
    from conceptpath.generator.inference import PathGenerator

_generator: "PathGenerator"


def start_process() -> None:
    """Yield the processor to static requests, and live exactly as long as the service."""
    if hasattr(os, "nice"):
        os.nice(19)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()


def load(file: Path, device: str, precision: str, cache: Path | None) -> Description:
    from conceptpath.generator.inference import PathGenerator

    global _generator
    _generator = PathGenerator.load(file, device, precision, cache)
    return _generator.description


def run(jobs: list[Job], concepts: list[str] | None) -> list[Outcome]:
    """`concepts` comes along only when the graph has changed."""
    if concepts is not None:
        _generator.know(concepts)
    return _generator.run(jobs)
