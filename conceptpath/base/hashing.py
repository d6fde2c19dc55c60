"""Hashes that are the same on every machine and in every release."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Hashes = NDArray[np.uint64]


def text_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))


def text_hashes(texts: Iterable[str]) -> Hashes:
    return np.fromiter(map(text_hash, texts), np.uint64)


def mix(values: Hashes) -> Hashes:
    """SplitMix64's output function: well-spread bits from any sequence of distinct numbers."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
