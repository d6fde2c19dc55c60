"""Walks as training batches.

A generator that has seen only true paths cannot tell a true hop from a glib one. So each walk comes
with a false branch: the start of another walk, spliced in at a hop with the same relation. The two
share their prompt, and several such trees share a row, kept apart by the attention mask.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch

from conceptpath.generator.spelling import Spelling, reverse
from conceptpath.graph.walk_files import Walk

UNKNOWN = -100
ROW_TOKENS = 96


class Targets(NamedTuple):
    """What the model should say at one token."""

    word: int = UNKNOWN
    """The next token of an intermediate concept, as its place in the vocabulary."""
    ends: int = UNKNOWN
    holds: int = UNKNOWN
    linked: int = UNKNOWN
    near: int = UNKNOWN
    """Whether the tail is within two hops."""
    arrival: int = UNKNOWN
    onward: int = UNKNOWN
    refuted: int = UNKNOWN
    """A relation by which the concept does not lead to the tail."""


class Batch(NamedTuple):
    tokens: torch.Tensor  # (rows, length)
    positions: torch.Tensor  # (rows, length)
    mask: torch.Tensor  # (rows, 1, length, length): whether a token sees another
    targets: torch.Tensor  # (rows, length, fields of Targets)
    walks: torch.Tensor  # ()


@dataclass
class _Tree:
    """A prompt, then branches that each continue it."""

    tokens: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    targets: list[Targets] = field(default_factory=list)

    def add(self, branch: int, tokens: list[int], targets: list[Targets]) -> None:
        start = 1 + self.branches.count(0)
        self.tokens += tokens
        self.targets += targets
        self.branches += [branch] * len(tokens)
        self.positions += range(start, start + len(tokens))


class Examples:
    def __init__(
        self,
        walks: Sequence[Walk],
        spelling: Spelling,
        batch_size: int,
        seed: int,
        learnt: Sequence[int] = (),
        mistakes: Sequence[Walk] = (),
    ) -> None:
        """`learnt` is a vocabulary to keep. `mistakes` are false hops, taught with a walk of the same pair."""
        self._spelling, self._batch_size, self._seed = spelling, batch_size, seed
        # Walks mostly start at rare concepts and end at common ones; questions come either way round.
        turn = random.Random(seed)
        self._walks = [_reversed(walk) if turn.random() < 0.5 else walk for walk in walks]
        names = sorted({name for walk in walks for name in walk[::2]})
        self._spelt = dict(zip(names, spelling.concepts(names), strict=True))
        written = {token for walk in walks for name in walk[2:-1:2] for token in self._spelt[name]}
        self.vocabulary = sorted(written.union(learnt))
        self._places = {token: place for place, token in enumerate(self.vocabulary)}
        self._linked: set[frozenset[str]] = set()
        self._donors: defaultdict[tuple[int, str], list[Walk]] = defaultdict(list)
        for walk in self._walks:
            for hop in range(1, len(walk), 2):
                self._linked.add(frozenset((walk[hop - 1], walk[hop + 1])))
                self._donors[hop, walk[hop]].append(walk)
        self._refuted: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for head, label, tail in (*mistakes, *map(_reversed, mistakes)):
            if label in spelling.numbers:
                self._refuted[head, tail].append(spelling.numbers[label])
        self._orders: dict[int, list[int]] = {}

    def batch(self, number: int) -> Batch:
        """The same batch for the same number, so that a resumed run goes on where it stopped."""
        chance = random.Random(f"{self._seed} {number}")
        first = number * self._batch_size
        return _pack([self._tree(self._nth(n), chance) for n in range(first, first + self._batch_size)], self._spelling)

    def _nth(self, count: int) -> Walk:
        epoch, place = divmod(count, len(self._walks))
        if epoch not in self._orders:
            self._orders = {epoch: np.random.default_rng([self._seed, epoch]).permutation(len(self._walks)).tolist()}
        walk = self._walks[self._orders[epoch][place]]
        return _reversed(walk) if epoch % 2 else walk

    def _tree(self, walk: Walk, chance: random.Random) -> _Tree:
        tree = _Tree()
        prompt = self._spelling.prompt(self._spelt[walk[-1]])
        tree.add(0, prompt, [Targets()] * len(prompt))
        tree.add(1, *self._branch(walk, None, chance))
        hop = chance.randrange(1, len(walk), 2)
        donor = chance.choice(self._donors.get((hop, walk[hop])) or [walk])
        spliced = donor[:hop] + walk[hop:]
        if (
            frozenset((spliced[hop - 1], spliced[hop + 1])) not in self._linked
            and len(set(spliced[::2])) > len(walk) // 2
        ):
            tree.add(2, *self._branch(spliced, hop, chance))
        return tree

    def _branch(self, walk: Walk, splice: int | None, chance: random.Random) -> tuple[list[int], list[Targets]]:
        """A true walk up to its last hop, or a spliced one up to the concept after its false hop."""
        numbers, last = self._spelling.numbers, len(walk) - 3
        tokens: list[int] = []
        targets: list[Targets] = []
        for place in range(0, (last if splice is None else min(last, splice + 1)) + 1, 2):
            concept = self._spelt[walk[place]]
            written = place > 0 and splice is None
            if place > 0:
                tokens.append(self._spelling.relation(numbers[walk[place - 1]]))
                targets.append(Targets(word=self._places[concept[0]] if written else UNKNOWN))
            tokens += concept
            targets += [Targets(self._places[token], ends=0) if written else Targets() for token in concept[1:]]

            reaches = splice is None or place > splice
            arrives = reaches and place == last
            by_chance = frozenset((walk[place], walk[-1])) in self._linked
            refuted = self._refuted.get((walk[place], walk[-1]))
            targets.append(
                Targets(
                    ends=1 if written else UNKNOWN,
                    holds=int(place - 1 != splice) if place > 0 else UNKNOWN,
                    linked=1 if arrives else UNKNOWN if by_chance else 0,
                    near=UNKNOWN if place > 0 or (reaches and last > 2) else int(reaches or by_chance),
                    arrival=numbers[walk[-2]] if arrives else UNKNOWN,
                    onward=numbers[walk[place + 1]] if splice is None and place < last else UNKNOWN,
                    refuted=chance.choice(refuted) if refuted else UNKNOWN,
                )
            )
        return tokens, targets


def _reversed(walk: Walk) -> Walk:
    return [reverse(cell) if place % 2 else cell for place, cell in enumerate(reversed(walk))]


def _pack(trees: list[_Tree], spelling: Spelling) -> Batch:
    rows: list[list[_Tree]] = [[] for _ in range(-(-sum(len(tree.tokens) for tree in trees) // ROW_TOKENS))]
    sizes = [1] * len(rows)
    for tree in sorted(trees, key=lambda tree: -len(tree.tokens)):
        row = sizes.index(min(sizes))
        rows[row].append(tree)
        sizes[row] += len(tree.tokens)
    # Few distinct widths, because some backends keep a kernel for each.
    shape = len(rows), -(-max(sizes) // 4) * 4
    tokens = np.full(shape, spelling.begin)
    positions, branches, owners = np.zeros((3, *shape), np.int64)
    targets = np.full((*shape, len(Targets._fields)), UNKNOWN)
    for row, members in enumerate(rows):
        end = 1
        for owner, tree in enumerate(members, 1):
            span = row, slice(end, end := end + len(tree.tokens))
            tokens[span], positions[span], targets[span] = tree.tokens, tree.positions, tree.targets
            branches[span], owners[span] = tree.branches, owner
    same_branch = (branches[:, None] == 0) | (branches[:, None] == branches[:, :, None])
    mask = np.tril((owners[:, None] == owners[:, :, None]) & same_branch)
    mask[:, :, 0] = True
    return Batch(*map(torch.as_tensor, (tokens, positions, mask[:, None], targets, len(trees))))
