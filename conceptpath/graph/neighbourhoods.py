"""The loops behind subgraphs, compiled by Numba.

`marks` has a place for every concept. Each function takes it full of zeros, and leaves it so.
"""

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.compiling import compiled, phase

QUESTION, CHOICE, OTHER = range(3)
# While candidates are found, a mark is the number from 1 of the only word that a concept has an edge to, or this.
SEVERAL = -1


@compiled
def candidates(
    offsets: Ints, neighbours: Ints, next_form: Ints, words: Ints, chosen: int, marks: Ints
) -> tuple[Ints, Ints]:
    """The concepts on paths of up to two hops between two of `words`, in any of their forms, and their kinds.

    The words themselves are always among them. The first `chosen` are the choice's.
    """
    forms, numbers = _forms(next_form, words)
    room = len(forms)
    for form in forms:
        room += offsets[form + 1] - offsets[form]
    marked, concepts, kinds = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int8)
    marked = marked[: _mark(offsets, neighbours, forms, numbers, marks, marked)]

    count = 0
    for at, form in enumerate(forms):
        if form == words[numbers[at] - 1] or _is_linked(offsets, neighbours, form, numbers[at], marks):
            concepts[count], kinds[count] = form, CHOICE if numbers[at] <= chosen else QUESTION
            count += 1
    for form in forms:
        marks[form] = 0
    for concept in marked:
        if marks[concept] == SEVERAL:
            concepts[count], kinds[count] = concept, OTHER
            count += 1
        marks[concept] = 0
    return concepts[:count], kinds[:count]


@compiled
def _forms(next_form: Ints, words: Ints) -> tuple[Ints, Ints]:
    """Every form of each word, and the number of its word."""
    count = len(words)
    for word in words:
        form = next_form[word]
        while form != word:
            form = next_form[form]
            count += 1
    forms, numbers = np.empty(count, np.int32), np.empty(count, np.int32)
    number = 0
    for at in range(count):
        if at == 0 or next_form[forms[at - 1]] == words[number - 1]:
            forms[at] = words[number]
            number += 1
        else:
            forms[at] = next_form[forms[at - 1]]
        numbers[at] = number
    return forms, numbers


@phase
def _mark(offsets: Ints, neighbours: Ints, forms: Ints, numbers: Ints, marks: Ints, marked: Ints) -> int:
    """Lists in `marked` what it marks, and says how many those are."""
    count = 0
    for at, form in enumerate(forms):
        for other in neighbours[offsets[form] : offsets[form + 1]]:
            if marks[other] == 0:
                marks[other], marked[count] = numbers[at], other
                count += 1
            elif marks[other] != numbers[at]:
                marks[other] = SEVERAL
    return count


@phase
def _is_linked(offsets: Ints, neighbours: Ints, form: int, number: int, marks: Ints) -> bool:
    """Whether a form is within two hops of another word than its own."""
    for other in neighbours[offsets[form] : offsets[form + 1]]:
        if marks[other] == SEVERAL:
            return True
    return bool(marks[form] != 0 and marks[form] != number)


@compiled
def touching(
    offsets: Ints, neighbours: Ints, next_form: Ints, words: Ints, weights: Floats, concepts: Ints, marks: Ints
) -> Floats:
    """For each of `concepts`, the total weight of the words that it is a form of, or has an edge to."""
    forms, numbers = _forms(next_form, words)
    totals, latest = np.zeros(len(concepts) + 1), np.zeros(len(concepts) + 1, np.int32)
    for at, concept in enumerate(concepts):
        marks[concept] = at + 1
    for at, form in enumerate(forms):
        # The step before the form's edges stands for the form itself.
        for edge in range(offsets[form] - 1, offsets[form + 1]):
            place = marks[form if edge < offsets[form] else neighbours[edge]]
            if latest[place] != numbers[at]:
                latest[place] = numbers[at]
                totals[place] += weights[numbers[at] - 1]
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
        for step, other in enumerate(neighbours[offsets[node] : offsets[node + 1]]):
            if not marks[other]:
                continue
            relation, inverse = divmod(labels[offsets[node] + step], 2)
            if not inverse and (node < other or not symmetric[relation]):
                edges[0, count], edges[1, count], edges[2, count] = at, relation, marks[other] - 1
                count += 1
    for node in nodes:
        marks[node] = 0
    return edges[:, :count]
