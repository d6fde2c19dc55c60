"""From a user's text to the graph's concepts."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from string import ascii_lowercase
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from conceptpath.base.hashing import text_hash, text_hashes
from conceptpath.base.memo import Memo
from conceptpath.graph.assertions import Ints
from conceptpath.graph.index import Index
from conceptpath.graph.inflection import bases, is_headword, respelt, unaccented
from conceptpath.graph.terms import lemma, literal, normal, unaddressed
from conceptpath.graph.vocabulary import is_listed

# Names and matches, of texts up to that length.
REMEMBERED, SHORT = 1 << 15, 60


class Match(NamedTuple):
    concept: int
    kind: Literal["exact", "normalized", "lemma"]
    forms: list[int]
    """The concept, then the other forms of the same word in the graph. Matches are shared, so never change it."""


_UNSEEN = Match(-1, "exact", [])


class Lookup:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._count = len(index.lemmas)
        # Memory views, because they are several times faster than NumPy for one element at a time.
        self._bytes, self._starts = index.name_bytes.data, index.name_offsets.data
        self._name_hashes, self._name_ids = index.name_hashes.data, index.name_ids.data
        self._bases = index.base_hashes.data, index.base_ids.data
        self._aliases = index.alias_hashes.data, index.alias_ids.data
        self._next_form, self._offsets = index.next_form.data, index.offsets.data
        # Neither refers back to this object, which can therefore go as soon as its graph is replaced.
        self.name: Callable[[int], str] = Memo(partial(_name, self._bytes, self._starts), REMEMBERED).__getitem__
        self._matches: dict[str, Match | None] = {}

    def names_of(self, concepts: Ints) -> list[str]:
        """For many at once, which would crowd out the names that are remembered."""
        text, starts = self._bytes, self._index.name_offsets
        spans = zip(starts[concepts].tolist(), starts[concepts + 1].tolist(), strict=True)
        return [str(text[start:end], "utf-8") for start, end in spans]

    @property
    def names(self) -> pa.Array:
        buffers = pa.py_buffer(self._starts), pa.py_buffer(self._bytes)
        return pa.LargeStringArray.from_buffers(self._count, *buffers)

    def degree(self, concept: int) -> int:
        return self._offsets[concept + 1] - self._offsets[concept]

    def exact(self, name: str) -> int | None:
        wanted = text_hash(name)
        place = bisect_left(self._name_hashes, wanted)
        return self._name_ids[place] if place < self._count and self._name_hashes[place] == wanted else None

    def exactly(self, names: Iterable[str]) -> Ints:
        """The concept of each name, all of which the graph has."""
        return self._index.name_ids[self._index.name_hashes.searchsorted(text_hashes(names))]

    def match(self, text: str) -> Match | None:
        if (match := self._matches.get(text, _UNSEEN)) is _UNSEEN:
            match = self._match(text)
            if len(self._matches) >= REMEMBERED:
                self._matches.clear()
            if len(text) <= SHORT:
                self._matches[text] = match
        return match

    def forms(self, concept: int) -> list[int]:
        others, form = [], concept
        while (form := self._next_form[form]) != concept:
            others.append(form)
        return [concept, *sorted(others)]

    def complete(self, prefix: str, limit: int) -> list[int]:
        """The best-connected concepts that start with `prefix`, after the one that equals it."""
        start = literal(prefix)
        start += " " if start and prefix[-1] in " _" else ""
        first, last = self._starting_with(start)
        degrees = np.diff(self._index.offsets[first : last + 1])
        if first < last and self.name(first) == start:
            degrees[0] = degrees.max() + 1
        return [first + int(place) for place in np.argsort(-degrees, kind="stable")[:limit]]

    def near_spellings(self, text: str, limit: int = 5) -> list[str]:
        name = literal(text)
        first, last = self._starting_with(name[:2])
        candidates = set(self.names[first:last].to_pylist())
        # A slip in the first two letters puts the concept outside that range.
        for at in (0, 1):
            edits = [name[:at] + new + name[at + cut :] for new in ("", *ascii_lowercase) for cut in (0, 1)]
            edits.append(name[:at] + name[at : at + 2][::-1] + name[at + 2 :])
            candidates.update(edit for edit in edits if self.exact(edit) is not None)
        cutoff = 1 if len(name) < 5 else 2
        near = process.extract(name, list(candidates), scorer=OSA.distance, score_cutoff=cutoff, limit=None)
        near.sort(key=lambda found: (found[1], -self.degree(self.exact(found[0]) or 0), found[0]))
        return [found[0] for found in near[:limit]]

    def _match(self, text: str) -> Match | None:
        name = literal(unaddressed(text))
        if (concept := self.exact(name)) is not None:
            return Match(concept, "exact", self.forms(concept))
        if (match := self._inflected(name)) or (normalized := normal(name)) == name:
            return match or self._aliased(name)
        if (concept := self.exact(normalized)) is not None:
            return Match(concept, "normalized", self.forms(concept))
        return self._inflected(normalized) or self._aliased(normalized)

    def _inflected(self, name: str) -> Match | None:
        singular, verb = bases(name)
        found = _under(singular, *self._bases)
        if not found and verb != singular:
            found = _under(verb, *self._bases)
        return self._closest(name, found)

    def _aliased(self, name: str) -> Match | None:
        """Through a FormOf row."""
        found = _under(lemma(name), *self._aliases) if self._aliases[0] else None
        return self._closest(name, [form for form in found if _may_mean(name, self.name(form))]) if found else None

    def _closest(self, name: str, found: list[int]) -> Match | None:
        if not found:
            return None
        plain = unaccented(name)
        if len(found) > 1:
            found.sort(key=lambda form: self._likeness(plain, form), reverse=True)
        best = found[0]
        return Match(best, "normalized" if unaccented(self.name(best)) == plain else "lemma", self.forms(best))

    def _likeness(self, plain: str, concept: int) -> tuple[bool, int, int]:
        spelling = unaccented(self.name(concept))
        return spelling == plain, Prefix.similarity(plain, spelling), self.degree(concept)

    def _starting_with(self, prefix: str) -> tuple[int, int]:
        concepts = range(self._count)
        first = bisect_left(concepts, prefix, key=self.name)
        return first, bisect_left(concepts, prefix + "\U0010ffff", first, key=self.name)


def _name(text: memoryview, starts: memoryview, concept: int) -> str:
    return str(text[starts[concept] : starts[concept + 1]], "utf-8")


def _may_mean(name: str, concept: str) -> bool:
    """Whether to believe a FormOf row. A word of today's English is no old spelling of another: `paean`, `pan`."""
    singular, verb = bases(name)
    if not (is_headword(singular) or is_headword(verb)) and (
        name.startswith(concept[: max(3, len(concept) - 2)]) or not is_listed(name)
    ):
        return True
    return respelt(singular) == respelt(bases(concept).singular)


def _under(key: str, hashes: memoryview, concepts: memoryview) -> list[int]:
    wanted = text_hash(key)
    first = bisect_left(hashes, wanted)
    if first == len(hashes) or hashes[first] != wanted:
        return []
    return concepts[first : bisect_right(hashes, wanted, first)].tolist()
