"""Keeping glibc from holding on to memory that was freed. Elsewhere these do nothing."""

import ctypes
import sys
from typing import Any

M_ARENA_MAX = -8


def release_memory() -> None:
    """After preparing a network, what glibc keeps is more than the network itself."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def share_heaps() -> None:
    """Otherwise each of a service's many threads gets a heap, and each heap grows to its largest request."""
    if glibc := _glibc():
        glibc.mallopt(M_ARENA_MAX, 2)


def _glibc() -> Any:
    return library if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim") else None
