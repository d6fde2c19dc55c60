"""The concepts that the decoder may write between head and tail, as a trie of their tokens."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from conceptpath.base.caches import cached, save_cached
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
    def __init__(self, names: Sequence[str], spelling: Spelling, vocabulary: Sequence[int], entry: Path | None) -> None:
        """`entry` is where the trie is cached."""
        if entry and (file := cached(entry)):
            table = np.load(file)
        else:
            table = _sorted_words(names, spelling, vocabulary)
            if entry:
                np.save(saved := BytesIO(), table)
                save_cached(entry, lambda path: path.write_bytes(saved.getbuffer()))
        self._names, self._numbers, self._columns = names, table[-1], table[:-1]
        self._after = lru_cache(1 << 16)(self._find)

    def after(self, prefix: Prefix) -> Branching:
        return self._after(prefix)

    def _find(self, prefix: Prefix) -> Branching:
        first, last = 0, len(self._numbers)
        for column, word in zip(self._columns, prefix, strict=False):
            first, last = first + np.searchsorted(column[first:last], (word, word + 1))
        words = np.unique(self._columns[len(prefix), first:last])
        if len(words) and words[0] == END:
            return Branching(self._names[self._numbers[first]], words[1:])
        return Branching(None, words)


def _sorted_words(names: Sequence[str], spelling: Spelling, vocabulary: Sequence[int]) -> Ints:
    """A column per concept, in order of its words: those, padded with END, and then its place in `names`."""
    places = {token: place for place, token in enumerate(vocabulary)}
    # Only what the generator has learnt to write: its logits for any other token mean nothing.
    rows = [
        [*map(places.__getitem__, tokens), *[END] * (MAX_INTERMEDIATE_TOKENS + 1 - len(tokens)), number]
        for number, tokens in enumerate(spelling.concepts(names))
        if len(tokens) <= MAX_INTERMEDIATE_TOKENS and all(map(places.__contains__, tokens))
    ]
    table = np.array(rows, np.int64).reshape(-1, MAX_INTERMEDIATE_TOKENS + 2).T
    return np.ascontiguousarray(table[:, np.lexsort(table[::-1])])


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
