"""What a judge learns from: the labelled paths, and a graph's assertions beside false ones that resemble them."""

import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.holdout import Split, split_of
from conceptpath.judge import yardstick
from conceptpath.judge.statements import Statement, chain_explains, hop_holds, pair_is_related

Truths = dict[Statement, bool]
# The ways to falsify an assertion, and their shares. Random tails alone would teach only what is related.
FALSEHOODS = {"relation": 35, "direction": 15, "neighbour": 30, "tail": 20}


def labelled_statements(part: yardstick.Part) -> Truths:
    """A statement that was labelled more than once is true if most of its labels say so."""
    votes: defaultdict[Statement, list[bool]] = defaultdict(list)
    for pair in yardstick.pairs(part):
        if pair.is_related is not None:
            votes[pair_is_related(pair.head, pair.tail)].append(pair.is_related)
    for path in yardstick.paths(part):
        for at, truth in enumerate(path.truths):
            here, label, there = path.route[2 * at : 2 * at + 3]
            votes[hop_holds(here, *relations.parse_written(label), there)].append(truth)
        if len(path.truths) > 1 and all(path.truths):
            votes[chain_explains(path.route)].append(path.verdict == "sound")
    return {statement: 2 * sum(cast) > len(cast) for statement, cast in votes.items()}


def training_statements() -> Truths:
    """Different pairs share hops, so those that the other splits hold are left out."""
    withheld = labelled_statements("calibration") | labelled_statements("test")
    return {statement: truth for statement, truth in labelled_statements("train").items() if statement not in withheld}


def graph_statements(graph: Graph, split: Split, count: int, seed: int = 0) -> Truths:
    """Up to `count` assertions of the split, each with a false one."""
    source, label, target = graph.index.edges()
    in_split = split_of(graph.index.lemmas[source], graph.index.lemmas[target]) == split
    edges = np.random.default_rng(seed).permutation(np.flatnonzero((label % 2 == 0) & in_split))[:count]
    name, chance = graph.lookup.name, random.Random(seed)
    drawn = [(int(source[at]), graph.relations[label[at] // 2], int(target[at])) for at in edges]
    tails: defaultdict[str, list[int]] = defaultdict(list)
    for _, relation, tail in drawn:
        tails[relation].append(tail)

    def falsified(head: int, relation: str, tail: int) -> Iterator[tuple[int, str, int]]:
        neighbours = graph.index.neighbours[graph.index.offsets[tail] : graph.index.offsets[tail + 1]]
        for kind in chance.choices(list(FALSEHOODS), list(FALSEHOODS.values()), k=8):
            yield {
                "relation": (head, chance.choice(drawn)[1], tail),
                "direction": (tail, relation, head),
                "neighbour": (head, relation, int(neighbours[chance.randrange(len(neighbours))])),
                "tail": (head, relation, chance.choice(tails[relation])),
            }[kind]

    truths: Truths = {}
    for assertion in drawn:
        truths[hop_holds(name(assertion[0]), assertion[1], False, name(assertion[2]))] = True
        for head, relation, tail in falsified(*assertion):
            if head != tail and graph.weight(name(head), relation, False, name(tail)) is None:
                truths.setdefault(hop_holds(name(head), relation, False, name(tail)), False)
                break
    return truths
