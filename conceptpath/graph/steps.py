"""The neighbour lists that walks draw from, as they are stored at ingest.

Every step that a walk may take is one integer, in one long list sorted by concept, relation and
neighbour. The list is stored apart from the concepts, so that a step from a hub reads as little as
any other. A concept holds its `runs`: where its steps start, then for each relation its mark and
where its steps end. From its high bits to its low ones a step holds:

    neighbour | label (14 bits) | relations to that neighbour (14 bits) | held out | negative

The step queries in cypher/ unpack it.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from conceptpath.base.hashing import Hashes
from conceptpath.graph.assertions import Assertions, Ints, offsets_of
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.relations import UNWALKED, is_negative

HELD_OUT, NEGATIVE = 2, 1


def mark(relation: Ints) -> Ints:
    """Negative, so that a search of the runs never takes a place for a relation."""
    return -2 - relation


def build_steps(assertions: Assertions, relations: Sequence[str], lemmas: Hashes) -> tuple[pa.Array, Ints]:
    """Each concept's runs, and the steps."""
    count = len(lemmas)
    edges = assertions.take(np.array([name not in UNWALKED for name in relations])[assertions.relation])
    pairs = np.minimum(edges.head, edges.tail).astype(np.int64) * count + np.maximum(edges.head, edges.tail)
    _, pair, parallel = np.unique(pairs, return_inverse=True, return_counts=True)
    held_out = split_of(lemmas[edges.head], lemmas[edges.tail]) != Split.TRAIN
    negative = np.array([is_negative(name) for name in relations])[edges.relation]
    flags = (parallel[pair] << 2 | held_out * HELD_OUT | negative * NEGATIVE).astype(np.int32)

    source, label, target = edges.both_ways(relations)
    steps = target.astype(np.int64) << 30 | label.astype(np.int64) << 16 | np.tile(flags, 2)
    runs = source.astype(np.int64) * len(relations) + label // 2
    steps = steps[np.argsort((runs * count + target) * 2 + label % 2)]

    runs, sizes = np.unique(runs, return_counts=True)
    first_run = offsets_of(runs // len(relations), count)
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    marks_and_ends = np.stack([mark(runs % len(relations)), bounds[1:]], axis=1).ravel()
    values = np.insert(marks_and_ends, 2 * first_run[:-1], bounds[first_run[:-1]])
    return pa.ListArray.from_arrays(2 * first_run + np.arange(count + 1), values), steps
