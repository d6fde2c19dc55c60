"""Batches of examples of like length, in an order that the seed fixes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# Examples are sorted by length only within a pool of this many batches, so that batches differ between epochs.
POOL = 16
# Past this many tokens, attention takes most of the memory, and it grows with the square of the length.
LONG = 128


class Epochs:
    """Calling it with a batch's number, in any order, gives the places of that batch's examples."""

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int) -> None:
        self._lengths, self._seed = np.array(lengths), seed
        self.batches = -(-len(lengths) // batch_size)
        self._epoch = lru_cache(1)(self._shuffled)

    def __call__(self, number: int) -> list[int]:
        return self._epoch(number // self.batches)[number % self.batches]

    def _shuffled(self, epoch: int) -> list[list[int]]:
        chance = np.random.default_rng([self._seed, epoch])
        order = chance.permutation(len(self._lengths))
        pools = np.array_split(order, -(-self.batches // POOL))
        order = np.concatenate([pool[np.argsort(self._lengths[pool], kind="stable")] for pool in pools])
        batches = np.array_split(order, self.batches)
        return [batches[place].tolist() for place in chance.permutation(self.batches)]


def chunks_by_length(lengths: Sequence[int], overhead: int, most_tokens: int) -> list[slice]:
    """Runs of `lengths`, which fall, to pad and compute together.

    A run ends where the padding saved on the rest would pay for another pass, which costs `overhead` tokens.
    """
    starts = [0]
    for place, length in enumerate(lengths):
        width = lengths[starts[-1]]
        rest = min(len(lengths) - place, most_tokens // length)
        full = (place + 1 - starts[-1]) * width * max(width / LONG, 1) > most_tokens
        if place > starts[-1] and (full or (width - length) * rest > 2 * overhead):
            starts.append(place)
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(lengths)], strict=True)]
