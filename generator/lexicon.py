"""The concepts that the decoder may write between head and tail, as a trie of their tokens."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from conceptpath.generator.spelling import MAX_INTERMEDIATE_TOKENS, Spelling
from conceptpath.graph.assertions import Ints

END = -1
Prefix = tuple[int, ...]
"""The first tokens of a concept, as places in the generator's vocabulary."""


class Branching(NamedTuple):
    name: str | None
    """The concept that the prefix spells, if it may end here."""
    words: Ints
    """What may follow."""


class Lexicon(Protocol):
    def after(self, prefix: Prefix) -> Branching: ...


class KnownConcepts:
    def __init__(self, names: Sequence[str], spelling: Spelling, vocabulary: Sequence[int]) -> None:
        places = {token: place for place, token in enumerate(vocabulary)}
        # Only what the generator has learnt to write: its logits for any other token mean nothing.
        entries = sorted(
            ([places[token] for token in tokens], name)
            for name, tokens in zip(names, spelling.concepts(names), strict=True)
            if len(tokens) <= MAX_INTERMEDIATE_TOKENS and all(token in places for token in tokens)
        )
        self._names = [name for _, name in entries]
        self._columns = np.full((MAX_INTERMEDIATE_TOKENS + 1, len(entries)), END)
        for number, (words, _) in enumerate(entries):
            self._columns[: len(words), number] = words
        self._after = lru_cache(1 << 16)(self._find)

    def after(self, prefix: Prefix) -> Branching:
        return self._after(prefix)

    def _find(self, prefix: Prefix) -> Branching:
        first, last = 0, len(self._names)
        for column, word in zip(self._columns, prefix, strict=False):
            first, last = first + np.searchsorted(column[first:last], (word, word + 1))
        words = np.unique(self._columns[len(prefix), first:last])
        if len(words) and words[0] == END:
            return Branching(self._names[first], words[1:])
        return Branching(None, words)


class AnyConcept:
    """Whatever the generator's vocabulary can spell."""

    def __init__(self, spelling: Spelling, vocabulary: Sequence[int]) -> None:
        self._spelling, self._vocabulary = spelling, vocabulary
        pieces = spelling.tokenizer.decode_batch([[token] for token in vocabulary])
        self._whole = np.flatnonzero(["\ufffd" not in piece and piece != " " for piece in pieces])
        self._starts = self._whole[np.array([pieces[word].startswith(" ") for word in self._whole], bool)]

    def after(self, prefix: Prefix) -> Branching:
        if not prefix:
            return Branching(None, self._starts)
        name = self._spelling.name([self._vocabulary[word] for word in prefix])
        return Branching(name, self._whole if len(prefix) < MAX_INTERMEDIATE_TOKENS else self._whole[:0])
