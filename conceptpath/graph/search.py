"""The exact top-k search over the adjacency index, compiled by Numba. cypher/paths.cypher states the same.

    one hop    1 + forms * weight / 2
    a chain    forms * product of hop strengths * product of the intermediate concepts' discounts
    weak shape the same, minus 1

So a direct edge always comes first and a weak shape last. Ties go to fewer hops, then to concept ids
and labels in path order. Both statements multiply in path order, and so agree to the last bit.
"""

from math import sqrt
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from conceptpath.graph.assertions import Floats, Ints

MAX_HOPS = 4
# A form other than the one asked for may be another word: `saw`, `see`.
OTHER_FORM = 0.5
WEIGHT_SOFTENING = 1.0
DEGREE_SOFTENING = 20.0

# The columns of `rules`, which has a row per label. A trust of 0 keeps a label out of chains.
DIRECT, TRUST, NEGATIVE, OPPOSITE = range(4)
# The columns of a result: its score and hops, then concepts, labels and weights in path order.
SCORE, HOPS, CONCEPTS, LABELS, WEIGHTS, WIDTH = 0, 1, 2, 7, 11, 15

Function = TypeVar("Function")


def compiled(function: Function) -> Function:
    return cast(Function, njit(cache=True, nogil=True)(function))


@compiled
def _strength(trust: float, weight: float) -> float:
    return trust * (weight / (weight + WEIGHT_SOFTENING))


@compiled
def _discount(offsets: Ints, concept: int) -> float:
    return 1.0 / sqrt(offsets[concept + 1] - offsets[concept] + DEGREE_SOFTENING)


@compiled
def _holds(concepts: Ints, count: int, concept: int) -> bool:
    for place in range(count):  # noqa: SIM110
        if concepts[place] == concept:
            return True
    return False


@compiled
def _weakens(labels: Ints, rules: Floats, edges: Ints, depth: int) -> bool:
    """Whether the hop at `depth` is negative, or goes back along a relation that an earlier hop went out on."""
    label = labels[edges[depth]]
    for earlier in range(depth):
        if labels[edges[earlier]] == label ^ 1:
            return True
    return bool(rules[label, NEGATIVE] > 0)


@compiled
def _offer(best: Floats, row: Floats, offsets: Ints, rules: Floats, forms: float, weak: bool) -> None:
    """Score the path in `row`, and insert it where it belongs in `best`."""
    hops = int(row[HOPS])
    score = forms
    for hop in range(hops):
        if hop:
            score *= _discount(offsets, int(row[CONCEPTS + hop]))
        score *= _strength(rules[int(row[LABELS + hop]), TRUST], row[WEIGHTS + hop])
    row[SCORE] = 1.0 + forms * row[WEIGHTS] / 2.0 if hops == 1 else score - 1.0 if weak else score

    place = len(best)
    while place:
        column = SCORE
        while column < WEIGHTS and row[column] == best[place - 1, column]:
            column += 1
        if (row[column] > best[place - 1, column]) != (column == SCORE):
            break
        place -= 1
    for lower in range(len(best) - 1, place - 1, -1):
        for column in range(WIDTH):
            best[lower, column] = row[column] if lower == place else best[lower - 1, column]


@compiled
def _mark_neighbours(offsets: Ints, neighbours: Ints, concept: int, marks: NDArray[Any]) -> None:
    for edge in range(offsets[concept], offsets[concept + 1]):
        marks[neighbours[edge] >> 3] |= 1 << (neighbours[edge] & 7)


@compiled
def search(
    offsets: Ints,
    neighbours: Ints,
    labels: Ints,
    weights: Floats,
    rules: Floats,
    heads: Ints,
    tails: Ints,
    max_hops: int,
    limit: int,
    budget: int,
) -> tuple[Floats, bool]:
    """The best `limit` paths from any of `heads` to any of `tails`, and whether the search was complete.

    The first head and tail are the forms asked for. `budget` bounds the edges that are looked at.
    """
    best = np.zeros((limit, WIDTH))
    for place in range(limit):
        best[place, SCORE] = -2.0
    # Walk out from the end with fewer edges, and meet the neighbours of the other.
    balance = 0
    for concept in heads:
        balance += offsets[concept + 1] - offsets[concept]
    for concept in tails:
        balance -= offsets[concept + 1] - offsets[concept]
    backwards = balance > 0
    sources, targets = (tails, heads) if backwards else (heads, tails)

    # Bit sets of the concepts one hop and two hops from a target, and the best that a last hop can add.
    near = np.zeros((2, len(offsets) // 8 + 1), np.uint8)
    best_ending = 0.0
    for target in targets:
        _mark_neighbours(offsets, neighbours, target, near[0])
        for edge in range(offsets[target], offsets[target + 1]):
            ending = _strength(rules[labels[edge], TRUST], weights[edge]) * _discount(offsets, neighbours[edge])
            best_ending = max(best_ending, ending)
    best_middle = 1.0 / sqrt(2 + DEGREE_SOFTENING)

    path, edges = np.zeros(MAX_HOPS + 1, np.int64), np.zeros(MAX_HOPS + 1, np.int64)
    scores, weak, row = np.zeros(MAX_HOPS + 1), np.zeros(MAX_HOPS + 1, np.uint8), np.zeros(WIDTH)
    for hops in range(1, max_hops + 1):
        if hops == 4 and best_ending * best_middle * best_middle >= best[-1, SCORE]:
            for target in targets:
                for edge in range(offsets[target], offsets[target + 1]):
                    _mark_neighbours(offsets, neighbours, neighbours[edge], near[1])
        for source in sources:
            # Depth first. `edges[depth]` is the edge out of `path[depth]` that is being tried.
            depth, path[0], edges[0] = 0, source, offsets[source] - 1
            scores[0] = 1.0 if source == sources[0] else OTHER_FORM
            while depth >= 0:
                here, left = path[depth], hops - depth
                end = offsets[here + 1]
                if left == 1:
                    for target in targets:
                        low, high = offsets[here], end
                        while low < high:
                            middle = (low + high) // 2
                            low, high = (middle + 1, high) if neighbours[middle] < target else (low, middle)
                        path[hops] = target
                        forms = scores[0] * (1.0 if target == targets[0] else OTHER_FORM)
                        while low < end and neighbours[low] == target:
                            edges[depth] = low
                            low += 1
                            budget -= 20
                            if rules[labels[edges[depth]], DIRECT if hops == 1 else TRUST] == 0:
                                continue
                            row[HOPS] = hops
                            for hop in range(hops + 1):
                                row[CONCEPTS + hop] = path[hops - hop if backwards else hop]
                            for hop in range(hops):
                                edge = edges[hops - 1 - hop if backwards else hop]
                                row[LABELS + hop] = rules[labels[edge], OPPOSITE] if backwards else labels[edge]
                                row[WEIGHTS + hop] = weights[edge]
                            is_weak = weak[depth] > 0 or _weakens(labels, rules, edges, depth)
                            _offer(best, row, offsets, rules, forms, is_weak)
                    depth -= 1
                    continue

                edge = edges[depth] + 1
                if left <= 3 and (left == 2 or hops == 4):
                    while edge < end and not near[left - 2, neighbours[edge] >> 3] >> (neighbours[edge] & 7) & 1:
                        edge += 1
                budget -= edge - edges[depth] + 5
                if budget < 0:
                    return best, False
                if edge >= end:
                    depth -= 1
                    continue
                edges[depth], there = edge, neighbours[edge]
                trust = rules[labels[edge], TRUST]
                if trust == 0 or _holds(path, depth + 1, there):
                    continue
                score = scores[depth] * _strength(trust, weights[edge])
                is_weak = weak[depth] > 0 or _weakens(labels, rules, edges, depth)
                discounted = score * _discount(offsets, there)
                bound = score * best_ending if left == 2 else discounted * best_ending
                if left == 4:
                    bound *= best_middle
                # The slack covers rounding, as the bound is multiplied in another order than the score.
                if bound * 1.000001 - is_weak < best[-1, SCORE]:
                    continue
                if _holds(sources, len(sources), there) or _holds(targets, len(targets), there):
                    continue
                depth += 1
                path[depth], edges[depth] = there, offsets[there] - 1
                scores[depth], weak[depth] = discounted, is_weak
    return best, True
