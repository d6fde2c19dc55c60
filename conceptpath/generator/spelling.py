"""How a path is spelt in tokens. Training and decoding both take the format from here.

    <begin> tail <sep> head  relation concept  relation concept

The tail is never spelt a second time. At the last token of every concept the model says whether
the hop that led there holds, whether the concept is linked to the tail and by which relation, and
which relation would lead onwards.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph import relations, walk_rules

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_CONCEPT_TOKENS = 24
MAX_INTERMEDIATE_TOKENS = 6


class Spelling:
    def __init__(self, tokenizer: "Tokenizer", words: int, labels: Sequence[str]) -> None:
        """`words` is the size of the base model's vocabulary; the marks are numbered after it."""
        self.tokenizer = tokenizer
        # `<|endoftext|>` in a concept's name is text like any other.
        tokenizer.encode_special_tokens = True
        self.labels = list(labels)
        self.numbers = {label: number for number, label in enumerate(labels)}
        self.relations = np.array([relations.parse_written(label)[0] for label in labels])
        self.allowed = lru_cache(1 << 10)(self._allowed)
        inverse = np.array([relations.parse_written(label)[1] for label in labels])
        symmetric = np.isin(self.relations, list(relations.SYMMETRIC))
        self._directions = {"both": np.ones_like(inverse), "out": ~inverse | symmetric, "in": inverse | symmetric}
        self.begin, self.separator, self.first_label = words, words + 1, words + 2

    def concepts(self, names: Sequence[str]) -> list[list[int]]:
        encodings = self.tokenizer.encode_batch_fast([f" {name}" for name in names], add_special_tokens=False)
        return [encoding.ids[:MAX_CONCEPT_TOKENS] for encoding in encodings]

    def name(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens))).strip()

    def prompt(self, tail: list[int]) -> list[int]:
        """What follows <begin> and comes before the head."""
        return [*tail, self.separator]

    def openings(self, pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
        """For each head and tail, the prompt and the head."""
        names = list({name for pair in pairs for name in pair})
        spelt = dict(zip(names, self.concepts(names), strict=True))
        return [self.prompt(spelt[tail]) + spelt[head] for head, tail in pairs]

    def whole(self, route: Sequence[str]) -> tuple[list[int], int]:
        """A path spelt out to its tail after its prompt, and how many of the tokens are the path's."""
        concepts = self.concepts(route[::2])
        path = concepts[0]
        for label, concept in zip(route[1::2], concepts[1:], strict=True):
            known = label in self.numbers
            path = (
                path
                + ([self.relation(self.numbers[label])] if known else self.concepts([_in_words(label)])[0])
                + concept
            )
        return self.prompt(concepts[-1]) + path, len(path)

    def relation(self, label: int) -> int:
        return self.first_label + label

    def _allowed(self, names: frozenset[str] | None, direction: str) -> NDArray[np.bool_]:
        """Which labels a job's filters leave open."""
        named = np.array([names is None or name in names for name in self.relations], np.bool_)
        return np.where(self._directions[direction], named, False)

    def may_follow(self, used: Sequence[str]) -> list[bool]:
        """Which labels the rules of a walk leave open in a chain, after these relations."""
        return [walk_rules.may_follow(name, used, chained=True) for name in self.relations.tolist()]

    def marks_in_words(self) -> list[list[int]]:
        """For each mark, tokens of like meaning, whose embeddings it starts from."""
        return [[self.begin - 1], *self.concepts([":", *map(_in_words, self.labels)])]


def _in_words(label: str) -> str:
    name, inverse = relations.parse_written(label)
    return relations.phrase(name) + (" by which" if inverse else "")


def reverse(label: str) -> str:
    name, inverse = relations.parse_written(label)
    return relations.written(name, not inverse and name not in relations.SYMMETRIC)
