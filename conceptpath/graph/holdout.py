"""Which pairs of concepts are held out of walks.

The split hashes unordered pairs of lemmas. By pair, or a parallel or reversed edge would leak the
answer; by lemma, or an inflected twin would (`bird CapableOf fly`, `birds CapableOf flying`).
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.hashing import Hashes, mix

SCHEME = "lemma-pairs-1"


class Split(IntEnum):
    TRAIN = 0
    CALIBRATION = 1
    TEST = 2


def split_of(head_lemmas: Hashes, tail_lemmas: Hashes) -> NDArray[np.uint8]:
    """The split of each pair: one in fifty is calibration, and one in fifty is test."""
    low, high = np.minimum(head_lemmas, tail_lemmas), np.maximum(head_lemmas, tail_lemmas)
    bucket = mix(mix(low) ^ high) % np.uint64(50)
    return np.where(bucket <= Split.TEST, bucket, Split.TRAIN).astype(np.uint8)


def swap_tails[Concept](relations: Sequence[Hashable], tails: Sequence[Concept]) -> list[Concept]:
    """Tails shuffled within each relation: false pairs that no one can spot by their types alone."""
    pools: defaultdict[Hashable, list[Concept]] = defaultdict(list)
    for relation, tail in zip(relations, tails, strict=True):
        pools[relation].append(tail)
    chance = random.Random(0)
    for pool in pools.values():
        chance.shuffle(pool)
    return [pools[relation].pop() for relation in relations]
