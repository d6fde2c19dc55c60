"""Long work, cut between questions or an encoder's layers, where the thread that asked for it may give way or stop."""

from collections.abc import Callable
from contextvars import ContextVar

# Both are in tokens through the whole encoder, per core: work that is done in one go, and a slice of longer work.
SHORT, SLICE = 256, 64

before_slice: ContextVar[Callable[[float], None] | None] = ContextVar("before_slice", default=None)
"""Called with the work to come, or with 0 before short work. It may wait, or raise, on several threads at once."""


def give_way(work: float = 0) -> None:
    """Also for what is done before the encoder starts, which has to take its turn too."""
    if pause := before_slice.get():
        pause(work)
