"""Long work on an encoder, cut into slices, between which the thread that asked for it may give way or stop."""

from collections.abc import Callable
from contextvars import ContextVar

# In tokens per core. An input that is longer is a slice by itself.
SLICE = 256

before_slice: ContextVar[Callable[[int], None] | None] = ContextVar("before_slice", default=None)
"""Called with the tokens per core of the slice to come. It may wait, or raise."""
