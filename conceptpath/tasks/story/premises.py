"""Which earlier sentences each sentence of a story is read against."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.errors import BadRecord, reading
from conceptpath.models.embedder import Embedder
from conceptpath.models.slices import give_way
from conceptpath.models.tokens import Joiner, Tokens
from conceptpath.tasks.story.reader import Story

Premises = Literal["related", "latest"]
"""The last few and those most like it, or as many of the latest as fit the encoder."""

RECENT, MOST = 2, 5
EMBEDDED_AT_ONCE = 32
REFERS_BACK = re.compile(r"\b(?:it|them)\b", re.I)


class Pair(NamedTuple):
    tokens: Tokens
    premise: list[int]


def pairs_of(joiner: Joiner, story: Story, premises: Premises) -> Iterator[Pair]:
    """One for each sentence after the first."""
    sentences = story.sentences
    likeness = _likeness(sentences) if premises == "related" and len(sentences) > MOST + 1 else None
    start = 0
    for place in range(1, len(sentences)):
        give_way(1)
        spelt = joiner.ids(sentences[place])
        wanted = list(reversed(range(start, place)))
        if likeness is not None:
            wanted = [*wanted[:RECENT], *sorted(wanted[RECENT:], key=(-likeness[place]).item)][:MOST]
        # Some tokenizers spell a sentence otherwise after a space, so only the joined text says what fits.
        room, chosen, premise = joiner.room(2) - len(spelt), list[int](), list[int]()
        for earlier in wanted:
            more = sorted([*chosen, earlier])
            if len(longer := joiner.ids(" ".join(sentences[at] for at in more))) > room:
                break
            chosen, premise = more, longer
        if not chosen:
            with reading(*story.origin):
                raise BadRecord(f"sentences {place} and {place + 1} together are longer than the encoder's window.")
        start = chosen[0] if premises == "latest" else 0
        yield Pair(joiner.join([premise, spelt]), chosen)


def _likeness(sentences: Sequence[str]) -> NDArray[np.float32]:
    """(sentence, earlier sentence)"""
    vectors = np.vstack(list(map(_embedded, batched(sentences, EMBEDDED_AT_ONCE))))
    # What the whole story shares, such as its hero's name, says nothing about which sentence matters.
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    likeness: NDArray[np.float32] = vectors @ vectors.T
    # "He unlocked it." matters wherever the sentence before it does.
    referring = np.flatnonzero([bool(REFERS_BACK.search(sentence)) for sentence in sentences[1:]]) + 1
    likeness[:, referring] = np.maximum(likeness[:, referring], likeness[:, referring - 1])
    return likeness


def _embedded(sentences: Sequence[str]) -> NDArray[np.float32]:
    give_way(len(sentences))
    return _embedder()(sentences)


@cache
def _embedder() -> Embedder:
    return Embedder(device="cpu")
