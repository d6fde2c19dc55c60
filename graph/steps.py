"""The neighbour lists that walks draw from, as they are stored at ingest.

Every step that a walk may take is one integer, in one long list sorted by concept, relation and
neighbour. The list is stored in pages, so that a step from a hub reads as little as any other.
A concept holds its `relations` and the `bounds` of their runs in that list. From its high bits
to its low ones a step holds:

    neighbour | label (14 bits) | relations to that neighbour (14 bits) | held out | negative

The step queries in cypher/ unpack it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from conceptpath.graph.assertions import Assertions, offsets_of
from conceptpath.graph.hashing import Hashes
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.relations import UNWALKED, is_negative

PAGE = 16


class Steps(NamedTuple):
    relations: pa.Array
    bounds: pa.Array
    pages: pa.Table


def build_steps(assertions: Assertions, relations: Sequence[str], lemmas: Hashes) -> Steps:
    count = len(lemmas)
    edges = assertions.take(np.array([name not in UNWALKED for name in relations])[assertions.relation])
    pairs = np.minimum(edges.head, edges.tail).astype(np.int64) * count + np.maximum(edges.head, edges.tail)
    _, pair, parallel = np.unique(pairs, return_inverse=True, return_counts=True)
    held_out = split_of(lemmas[edges.head], lemmas[edges.tail]) != Split.TRAIN
    negative = np.array([is_negative(name) for name in relations])[edges.relation]
    flags = (parallel[pair] << 2 | held_out << 1 | negative).astype(np.int32)

    source, label, target = edges.both_ways(relations)
    steps = target.astype(np.int64) << 30 | label.astype(np.int64) << 16 | np.tile(flags, 2)
    runs = source.astype(np.int64) * len(relations) + label // 2
    steps = steps[np.argsort((runs * count + target) * 2 + label % 2)]

    runs, sizes = np.unique(runs, return_counts=True)
    first_run = offsets_of(runs // len(relations), count)
    edges_of_runs = np.concatenate([[0], np.cumsum(sizes)])
    # Each concept's bounds are the starts of its runs, and then the end of the last.
    bounds = np.insert(edges_of_runs[:-1], first_run[1:], edges_of_runs[first_run[1:]])
    page_starts = np.append(np.arange(0, len(steps), PAGE), len(steps))
    pages = pa.ListArray.from_arrays(page_starts, steps)
    return Steps(
        relations=pa.ListArray.from_arrays(first_run, runs % len(relations)),
        bounds=pa.ListArray.from_arrays(first_run + np.arange(count + 1), bounds),
        pages=pa.table({"id": np.arange(len(pages)), "steps": pages}),
    )
