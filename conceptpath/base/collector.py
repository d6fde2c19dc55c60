"""Keeping Python's cycle collector out of work that makes no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """PyTorch makes a million lasting objects. At Python's threshold, looking them over adds a quarter to a start."""
    gc.set_threshold(50_000)


@contextmanager
def uncollected() -> Iterator[None]:
    """For making very many objects that all stay. The collector would go over them again and again, and free none.

    It is off for the whole process meanwhile, so the block should not wait for other threads.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
