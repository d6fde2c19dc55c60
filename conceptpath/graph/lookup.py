"""From a user's text to the graph's concepts."""

from bisect import bisect_left, bisect_right
from string import ascii_lowercase
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from conceptpath.base.hashing import text_hash
from conceptpath.graph.index import Index
from conceptpath.graph.terms import lemma, literal, normal


class Match(NamedTuple):
    concept: int
    kind: Literal["exact", "normalized", "lemma"]
    forms: list[int]
    """The concept, then its other inflections in the graph."""


class Lookup:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._count = len(index.lemmas)
        # Memory views, because they are several times faster than NumPy for one element at a time.
        self._bytes, self._starts = index.name_bytes.data, index.name_offsets.data
        self._name_hashes, self._name_ids = index.name_hashes.data, index.name_ids.data
        self._form_hashes, self._form_ids = index.form_hashes.data, index.form_ids.data
        self._lemmas, self._offsets = index.lemmas.data, index.offsets.data

    def name(self, concept: int) -> str:
        return str(self._bytes[self._starts[concept] : self._starts[concept + 1]], "utf-8")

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

    def match(self, text: str) -> Match | None:
        name = literal(text)
        if (match := self._match(name, "exact")) or (normalized := normal(name)) == name:
            return match
        return self._match(normalized, "normalized")

    def forms(self, concept: int) -> list[int]:
        return [concept, *(form for form in self._sharing(self._lemmas[concept]) if form != concept)]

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

    def _match(self, name: str, kind: Literal["exact", "normalized"]) -> Match | None:
        if (concept := self.exact(name)) is not None:
            return Match(concept, kind, self.forms(concept))
        if not (forms := self._sharing(text_hash(lemma(name)))):
            return None
        forms.sort(key=lambda form: (-Prefix.similarity(name, self.name(form)), -self.degree(form)))
        return Match(forms[0], "lemma", list(dict.fromkeys([*forms, *self.forms(forms[0])])))

    def _sharing(self, key: int) -> list[int]:
        first = bisect_left(self._form_hashes, key)
        if first == len(self._form_hashes) or self._form_hashes[first] != key:
            return []
        return self._form_ids[first : bisect_right(self._form_hashes, key, first)].tolist()

    def _starting_with(self, prefix: str) -> tuple[int, int]:
        concepts = range(self._count)
        first = bisect_left(concepts, prefix, key=self.name)
        return first, bisect_left(concepts, prefix + "\U0010ffff", first, key=self.name)
