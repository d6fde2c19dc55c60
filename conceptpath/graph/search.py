"""The exact top-k search over the adjacency index, compiled by Numba. cypher/paths.cypher states the same.

    one hop    1 + forms * weight / 2
    a chain    forms * product of hop strengths * product of the intermediate concepts' discounts
    weak shape the same, minus 1

So a direct edge always comes first and a weak shape last. Ties go to fewer hops, then to concept ids
and labels in path order. Both statements multiply in path order, and so agree to the last bit.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.compiling import compiled, phase

MAX_HOPS = 4
# A form other than the one asked for may be another word: `saw`, `see`.
OTHER_FORM = 0.5
WEIGHT_SOFTENING = 1.0
DEGREE_SOFTENING = 20.0

# The columns of `rules`, which has a row per label as it stands in a path from head to tail.
# A DIRECT of 0 keeps a label from being the only hop, and a TRUST of 0 keeps it out of chains.
DIRECT, TRUST, NEGATIVE, OPPOSITE = range(4)
# The columns of a result: its score and hops, then concepts, labels and weights in path order.
SCORE, HOPS, CONCEPTS, LABELS, WEIGHTS, WIDTH = 0, 1, 2, 7, 11, 15

NO_PATH = -2.0
"""The score of an empty result, below any path's."""

# What a step and a finished path take from the budget, in edges passed over.
STEP_COST, PATH_COST = 5, 20
# A concept inside a path has at least two edges.
BEST_DISCOUNT = 1.0 / sqrt(2 + DEGREE_SOFTENING)
# Covers rounding, as a bound is multiplied in another order than a score.
SLACK = 1.000001


class _Edges(NamedTuple):
    offsets: Ints
    neighbours: Ints
    labels: Ints
    weights: Floats
    rules: Floats


class _Ends(NamedTuple):
    sources: Ints
    targets: Ints
    backwards: bool
    """Whether the sources are the tails."""
    near: NDArray[np.uint8]
    """Two bit sets: the concepts one hop from a target, and, only for paths of four hops, those two hops from one."""
    best_ending: float
    """The most that the last hop, with the discount of the concept before it, can multiply a score by."""


class _Trail(NamedTuple):
    """The path being tried, by depth from its source."""

    concepts: Ints
    edges: Ints
    """The edge out of each concept."""
    scores: Floats
    weak: Ints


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
    """Up to `limit` best paths from any of `heads` to any of `tails`, and whether the search was complete.

    The first head and tail are the forms asked for. `budget` bounds the edges that are looked at.
    """
    graph = _Edges(offsets, neighbours, labels, weights, rules)
    # Walk out from the end with fewer edges, and meet the neighbours of the other.
    backwards = _degree(offsets, heads) > _degree(offsets, tails)
    sources, targets = (tails, heads) if backwards else (heads, tails)
    near = np.zeros((2, len(offsets) // 8 + 1), np.uint8)
    ends = _Ends(sources, targets, backwards, near, _best_ending(graph, targets, backwards))
    for target in targets:
        _mark_neighbours(graph, target, near[0])

    depths = MAX_HOPS + 1
    trail = _Trail(np.zeros(depths, np.int64), np.zeros(depths, np.int64), np.zeros(depths), np.zeros(depths, np.int64))
    best, row = np.zeros((limit, WIDTH)), np.zeros(WIDTH)
    for place in range(limit):
        best[place, SCORE] = NO_PATH
    # Short paths first: their scores cut the search for longer ones short.
    for hops in range(1, max_hops + 1):
        if hops == 4 and ends.best_ending * BEST_DISCOUNT * BEST_DISCOUNT >= best[-1, SCORE]:
            for target in targets:
                for edge in range(offsets[target], offsets[target + 1]):
                    _mark_neighbours(graph, neighbours[edge], near[1])
        for source in sources:
            budget, complete = _explore(graph, ends, trail, source, hops, best, row, budget)
            if not complete:
                return best[: _count(best)], False
    return best[: _count(best)], True


@phase
def _count(best: Floats) -> int:
    count = 0
    while count < len(best) and best[count, HOPS]:
        count += 1
    return count


@phase
def _explore(
    graph: _Edges, ends: _Ends, trail: _Trail, source: int, hops: int, best: Floats, row: Floats, budget: int
) -> tuple[int, bool]:
    """Offer the paths of exactly `hops` from `source`, depth first. Gives the budget left, and whether it sufficed."""
    left = hops - 1  # The hops that follow the one being tried.
    trail.concepts[0], trail.edges[0] = source, graph.offsets[source] - 1
    trail.scores[0] = _form(ends.sources, source)
    while left < hops:
        depth = hops - 1 - left
        if not left:
            budget -= PATH_COST * _arrive(graph, ends, trail, depth, best, row)
            left += 1
            continue
        tried, end = trail.edges[depth], graph.offsets[trail.concepts[depth] + 1]
        edge = tried + 1
        if left == 1 or (left == 2 and hops == 4):
            edge = _next_marked(graph.neighbours, edge, end, ends.near[left - 1])
        trail.edges[depth] = edge
        budget -= edge - tried + STEP_COST
        if budget < 0:
            return budget, False
        if edge >= end:
            left += 1
        elif _step(graph, ends, trail, depth, left, best[-1, SCORE]):
            left -= 1
    return budget, True


@phase
def _next_marked(neighbours: Ints, edge: int, end: int, marks: NDArray[np.uint8]) -> int:
    """The first edge from `edge` on that leads to a marked concept, or `end`."""
    while edge < end:
        # The search spends most of its time here. An unsigned index is not checked for counting from the end.
        concept = np.uint32(neighbours[np.uint64(edge)])
        if marks[np.uint32(concept >> 3)] >> (concept & 7) & 1:
            break
        edge += 1
    return edge


@phase
def _step(graph: _Edges, ends: _Ends, trail: _Trail, depth: int, left: int, bar: float) -> bool:
    """Extend the trail along its edge at `depth`, if the rules allow it and `left` more hops might score `bar`."""
    edge = trail.edges[depth]
    there, trust = graph.neighbours[edge], graph.rules[_label(graph, edge, ends.backwards), TRUST]
    if trust == 0 or _holds(trail.concepts, depth + 1, there):
        return False
    score = trail.scores[depth] * _strength(trust, graph.weights[edge])
    discounted = score * _discount(graph.offsets, there)
    bound = (score if left == 1 else discounted) * ends.best_ending * (BEST_DISCOUNT if left == 3 else 1.0)
    weak = _is_weak(graph, trail, depth)
    if bound * SLACK - weak < bar:
        return False
    if _holds(ends.sources, len(ends.sources), there) or _holds(ends.targets, len(ends.targets), there):
        return False
    trail.concepts[depth + 1], trail.edges[depth + 1] = there, graph.offsets[there] - 1
    trail.scores[depth + 1], trail.weak[depth + 1] = discounted, weak
    return True


@phase
def _arrive(graph: _Edges, ends: _Ends, trail: _Trail, depth: int, best: Floats, row: Floats) -> int:
    """Offer the trail with each edge from its end to a target. Gives how many there were."""
    start, end = graph.offsets[trail.concepts[depth]], graph.offsets[trail.concepts[depth] + 1]
    count = 0
    for target in ends.targets:
        edge = _first_edge_to(graph.neighbours, start, end, target)
        while edge < end and graph.neighbours[edge] == target:
            if graph.rules[_label(graph, edge, ends.backwards), TRUST if depth else DIRECT] != 0:
                trail.edges[depth], trail.concepts[depth + 1] = edge, target
                _write(graph, trail, depth + 1, ends.backwards, row)
                forms = trail.scores[0] * _form(ends.targets, target)
                row[SCORE] = _score(graph, row, forms, _is_weak(graph, trail, depth))
                _offer(best, row)
            edge += 1
            count += 1
    return count


@phase
def _write(graph: _Edges, trail: _Trail, hops: int, backwards: bool, row: Floats) -> None:
    """The trail as a result, from head to tail."""
    row[HOPS] = hops
    for hop in range(hops + 1):
        row[CONCEPTS + hop] = trail.concepts[hops - hop if backwards else hop]
    for hop in range(hops):
        edge = trail.edges[hops - 1 - hop if backwards else hop]
        row[LABELS + hop], row[WEIGHTS + hop] = _label(graph, edge, backwards), graph.weights[edge]


@phase
def _score(graph: _Edges, row: Floats, forms: float, weak: bool) -> float:
    if row[HOPS] == 1:
        return 1.0 + forms * float(row[WEIGHTS]) / 2.0
    score = forms
    for hop in range(int(row[HOPS])):
        if hop:
            score *= _discount(graph.offsets, int(row[CONCEPTS + hop]))
        score *= _strength(graph.rules[int(row[LABELS + hop]), TRUST], row[WEIGHTS + hop])
    return score - weak


@phase
def _offer(best: Floats, row: Floats) -> None:
    """Insert `row` where it belongs in `best`."""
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


@phase
def _best_ending(graph: _Edges, targets: Ints, backwards: bool) -> float:
    best = 0.0
    for target in targets:
        for edge in range(graph.offsets[target], graph.offsets[target + 1]):
            # These edges leave the target, so the search meets them the other way round.
            strength = _strength(graph.rules[_label(graph, edge, not backwards), TRUST], graph.weights[edge])
            best = max(best, strength * _discount(graph.offsets, graph.neighbours[edge]))
    return best


@phase
def _is_weak(graph: _Edges, trail: _Trail, depth: int) -> bool:
    """Whether a hop up to `depth` is negative, or goes back along a relation that an earlier hop went out on."""
    label = graph.labels[trail.edges[depth]]
    for earlier in range(depth):
        if graph.labels[trail.edges[earlier]] == label ^ 1:
            return True
    return bool(trail.weak[depth] > 0 or graph.rules[label, NEGATIVE] > 0)


@phase
def _label(graph: _Edges, edge: int, towards_head: bool) -> int:
    """An edge's label as it stands in a path from head to tail."""
    label = np.int64(graph.labels[edge])
    return int(graph.rules[label, OPPOSITE]) if towards_head else int(label)


@phase
def _first_edge_to(neighbours: Ints, low: int, high: int, target: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if neighbours[middle] < target else (low, middle)
    return low


@phase
def _mark_neighbours(graph: _Edges, concept: int, marks: NDArray[np.uint8]) -> None:
    for edge in range(graph.offsets[concept], graph.offsets[concept + 1]):
        marks[graph.neighbours[edge] >> 3] |= 1 << (graph.neighbours[edge] & 7)


@phase
def _degree(offsets: Ints, concepts: Ints) -> int:
    degree = 0
    for concept in concepts:
        degree += offsets[concept + 1] - offsets[concept]
    return degree


@phase
def _holds(concepts: Ints, count: int, concept: int) -> bool:
    for place in range(count):  # noqa: SIM110
        if concepts[place] == concept:
            return True
    return False


@phase
def _form(forms: Ints, concept: int) -> float:
    return 1.0 if concept == forms[0] else OTHER_FORM


@phase
def _strength(trust: float, weight: float) -> float:
    return trust * (weight / (weight + WEIGHT_SOFTENING))


@phase
def _discount(offsets: Ints, concept: int) -> float:
    return 1.0 / sqrt(offsets[concept + 1] - offsets[concept] + DEGREE_SOFTENING)
