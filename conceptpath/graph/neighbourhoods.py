"""The loops behind subgraphs, compiled by Numba.

`marks` has a place for every concept. Each function takes it full of zeros, and leaves it so.
"""

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.compiling import compiled

# A mark is 0, the number from 1 of the only word that a concept has an edge to, or this.
SEVERAL = -1


@compiled
def between(offsets: Ints, neighbours: Ints, forms: Ints, words: Ints, marks: Ints) -> tuple[NDArray[np.bool_], Ints]:
    """Which of `forms` are within two hops of another word, and the other concepts with edges to two words.

    `words` numbers the word that each form belongs to, from 1.
    """
    for at, form in enumerate(forms):
        for other in neighbours[offsets[form] : offsets[form + 1]]:
            marks[other] = words[at] if marks[other] == 0 or marks[other] == words[at] else SEVERAL

    linked = np.zeros(len(forms), np.bool_)
    for at, form in enumerate(forms):
        linked[at] = marks[form] != 0 and marks[form] != words[at]
        for other in neighbours[offsets[form] : offsets[form + 1]]:
            if marks[other] == SEVERAL:
                linked[at] = True
                break

    room = 0
    for form in forms:
        marks[form] = 0
        room += offsets[form + 1] - offsets[form]
    found, count = np.empty(room, np.int32), 0
    for form in forms:
        for other in neighbours[offsets[form] : offsets[form + 1]]:
            if marks[other] == SEVERAL:
                found[count] = other
                count += 1
            marks[other] = 0
    return linked, found[:count]


@compiled
def touching(
    offsets: Ints, neighbours: Ints, forms: Ints, words: Ints, weights: Floats, concepts: Ints, marks: Ints
) -> Floats:
    """For each of `concepts`, the total weight of the words that it is a form of, or has an edge to."""
    totals, latest = np.zeros(len(concepts) + 1), np.zeros(len(concepts) + 1, np.int32)
    for at, concept in enumerate(concepts):
        marks[concept] = at + 1
    for at, form in enumerate(forms):
        # One step before the form's edges stands for the form itself.
        for edge in range(offsets[form] - 1, offsets[form + 1]):
            place = marks[form if edge < offsets[form] else neighbours[edge]]
            if latest[place] != words[at]:
                latest[place] = words[at]
                totals[place] += weights[words[at] - 1]
    for concept in concepts:
        marks[concept] = 0
    return totals[1:]


@compiled
def among(
    offsets: Ints, neighbours: Ints, labels: Ints, symmetric: NDArray[np.bool_], nodes: Ints, marks: Ints
) -> Ints:
    """(3, edges): each assertion among `nodes` once, as its head's place, its relation and its tail's place."""
    room = 0
    for at, node in enumerate(nodes):
        marks[node] = at + 1
        room += offsets[node + 1] - offsets[node]
    edges, count = np.empty((3, room), np.int32), 0
    for at, node in enumerate(nodes):
        for edge in range(offsets[node], offsets[node + 1]):
            other = neighbours[edge]
            if marks[other] and labels[edge] % 2 == 0 and (node < other or not symmetric[labels[edge] // 2]):
                edges[0, count], edges[1, count], edges[2, count] = at, labels[edge] // 2, marks[other] - 1
                count += 1
    for node in nodes:
        marks[node] = 0
    return edges[:, :count]
