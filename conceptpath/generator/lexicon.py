"""The concepts that the decoder may write between head and tail, as a trie of their tokens."""

from collections.abc import Sequence
from io import BytesIO
from itertools import groupby, takewhile
from operator import eq, itemgetter
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from conceptpath.base.caches import cached, save_cached
from conceptpath.generator.network import NOTHING
from conceptpath.generator.roles import key_of
from conceptpath.generator.spelling import MAX_INTERMEDIATE_TOKENS, Spelling
from conceptpath.graph.terms import lemma

# Change this with the columns, or with `lemma`, so that cached tries are made again.
TRIE_LAYOUT = 1
# A twig is a node of the trie, as a row of these columns.
CONCEPT = 0
"""The place in `names` of the concept that ends here, or NOTHING."""
KEY, LEMMA = 1, 2
"""The keys of that concept and of its lemma, or NOTHING."""
FORK, FORKS = 3, 4
"""Where the lexicon finds what may follow, and how many words may."""
WORD = 5
"""The place in the generator's vocabulary of the first token that leads here."""
TOKENS = slice(6, 6 + MAX_INTERMEDIATE_TOKENS)
"""All that lead here from the twig before, padded with NOTHING."""
COLUMNS = TOKENS.stop

Prefix = tuple[int, ...]


class Lexicon(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def likeliest(self, twigs: Tensor | None, words: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Up to `count` ways to go on from each twig, or to start a concept, given the log-probabilities of `words`.

        Gives theirs, falling, and the twigs that they lead to: (rows, ways) and (rows, ways, COLUMNS). A row with
        fewer ways than others ends in minus infinity.
        """


def lemma_key(name: str) -> int:
    return key_of(lemma(name))


def _twig(number: int, name: str | None, fork: int, forks: int, word: int, tokens: Sequence[int]) -> list[int]:
    ending = (number, key_of(name), lemma_key(name)) if name else (NOTHING,) * 3
    return [*ending, fork, forks, word, *tokens, *[NOTHING] * (MAX_INTERMEDIATE_TOKENS - len(tokens))]


class KnownConcepts:
    def __init__(
        self,
        names: Sequence[str],
        spelling: Spelling,
        vocabulary: Sequence[int],
        entry: Path | None,
        device: torch.device,
    ) -> None:
        """`entry` is where the trie is cached."""
        if entry and (file := cached(entry)):
            table = np.load(file)
        else:
            table = _trie(names, spelling, vocabulary)
            if entry:
                np.save(saved := BytesIO(), table)
                save_cached(entry, lambda path: path.write_bytes(saved.getbuffer()))
        self.names, self._table = names, torch.as_tensor(table, device=device)
        self._words = self._table[:, WORD].long()
        self._starts = self._words[1 : 1 + table[0, FORKS]]

    def likeliest(self, twigs: Tensor | None, words: Tensor, count: int) -> tuple[Tensor, Tensor]:
        if twigs is None:
            chances, first = words.index_select(1, self._starts), torch.ones_like(self._words[:1])
        else:
            ways = torch.arange(int(twigs[:, FORKS].max()), device=words.device)
            first, closed = twigs[:, FORK, None], ways >= twigs[:, FORKS, None]
            chances = words.gather(1, self._words[(first + ways).masked_fill_(closed, 0)])
            chances.masked_fill_(closed, -torch.inf)
        chances, places = chances.topk(min(count, chances.shape[1]))
        return chances, self._table[(first + places).clamp_(max=len(self._table) - 1)].long()


def _trie(names: Sequence[str], spelling: Spelling, vocabulary: Sequence[int]) -> NDArray[np.int32]:
    """The root, and then the twigs breadth first, so that those after any one lie together.

    Tokens that have no alternative share a twig, so they are fed in one pass.
    """
    places = {token: place for place, token in enumerate(vocabulary)}
    # Only what the generator has learnt to write: its logits for any other token mean nothing.
    numbers = {
        tuple(tokens): number
        for start in range(0, len(names), 4096)
        for number, tokens in enumerate(spelling.concepts(names[start : start + 4096]), start)
        if len(tokens) <= MAX_INTERMEDIATE_TOKENS and all(map(places.__contains__, tokens))
    }
    # A trie has fewer forks than ends.
    table = np.empty((2 * len(numbers) + 1, COLUMNS), np.int32)
    # For each twig: its tokens from the root, how many of them the twig before has, and the concepts that start so.
    queue: list[tuple[Prefix, int, list[Prefix]]] = [((), 0, sorted(numbers))]
    for at, (prefix, fed, spellings) in enumerate(queue):
        number, fork, depth = numbers.get(prefix, NOTHING), len(queue), len(prefix)
        for _, alike in groupby(spellings[number != NOTHING :], key=itemgetter(depth)):
            group = list(alike)
            shared = sum(takewhile(bool, map(eq, group[0], group[-1])))
            queue.append((group[0][:shared], depth, group))
        name, word = None if number == NOTHING else names[number], places[prefix[fed]] if prefix else 0
        table[at] = _twig(number, name, fork, len(queue) - fork, word, prefix[fed:])
    return table[: len(queue)].copy()


class Pieces(NamedTuple):
    """The generator's vocabulary, and which of it may start a concept, or go on with one."""

    vocabulary: Sequence[int]
    starts: Tensor
    whole: Tensor

    @classmethod
    def of(cls, spelling: Spelling, vocabulary: Sequence[int], device: torch.device) -> Self:
        texts = spelling.tokenizer.decode_batch([[token] for token in vocabulary])
        whole = [word for word, text in enumerate(texts) if "\ufffd" not in text and text != " "]
        starts = [word for word in whole if texts[word].startswith(" ")]
        return cls(vocabulary, *(torch.tensor(words, dtype=torch.int64, device=device) for words in (starts, whole)))


class AnyConcept:
    """Whatever the generator's vocabulary can spell, for one search.

    No table could hold every lemma, so twigs are made as they are asked for, with one read from the device a step.
    """

    def __init__(self, spelling: Spelling, pieces: Pieces) -> None:
        self._spelling, self._pieces = spelling, pieces
        self._numbers: dict[str, int] = {}
        self._prefixes: list[Prefix] = [()]
        self._twigs: dict[tuple[int, int], list[int]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def likeliest(self, twigs: Tensor | None, words: Tensor, count: int) -> tuple[Tensor, Tensor]:
        open_words = self._pieces.starts if twigs is None else self._pieces.whole
        chances, places = words.index_select(1, open_words).topk(min(count, len(open_words)))
        forks = [0] * len(words) if twigs is None else twigs[:, FORK].tolist()
        ways = zip(forks, open_words[places].tolist(), strict=True)
        made = np.array([self._after(fork, word) for fork, chosen in ways for word in chosen], np.int64)
        return chances, torch.as_tensor(made, device=words.device).view(*places.shape, COLUMNS)

    def _after(self, fork: int, word: int) -> list[int]:
        if (fork, word) not in self._twigs:
            prefix = (*self._prefixes[fork], self._pieces.vocabulary[word])
            name = self._spelling.name(prefix)
            number = self._numbers.setdefault(name, len(self._numbers))
            forks = len(self._pieces.whole) if len(prefix) < MAX_INTERMEDIATE_TOKENS else 0
            self._twigs[fork, word] = _twig(number, name, len(self._prefixes), forks, word, prefix[-1:])
            self._prefixes.append(prefix)
        return self._twigs[fork, word]
