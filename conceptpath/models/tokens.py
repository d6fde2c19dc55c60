"""Text into an encoder's tokens. A user's `[SEP]` stays text."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tokenizers import Tokenizer


class Tokens(NamedTuple):
    ids: tuple[int, ...]
    first: int
    """How many of them belong to the first segment."""


class Joiner:
    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        self.tokenizer = tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True
        # The encoder's own marks are read off a sample pair.
        sample = self.tokenizer.encode("a", "a")
        one, other = ([at for at, part in enumerate(sample.sequence_ids) if part == n] for n in (0, 1))
        self._opening, self._separator = sample.ids[: one[0]], sample.ids[one[-1] + 1 : other[0]]
        self._closing = sample.ids[other[-1] + 1 :]
        self.window = window

    def ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def room(self, parts: int) -> int:
        """How many tokens of text fit in an input of so many parts."""
        return self.window - len(self._opening) - len(self._separator) * (parts - 1) - len(self._closing)

    def join(self, parts: Sequence[Sequence[int]]) -> Tokens:
        assert sum(map(len, parts)) <= self.room(len(parts))
        rest = chain.from_iterable([*self._separator, *part] for part in parts[1:])
        ids = (*self._opening, *parts[0], *rest, *self._closing)
        first = len(self._opening) + len(parts[0]) + len(self._separator) if parts[1:] else len(ids)
        return Tokens(ids, first)
