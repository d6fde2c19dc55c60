"""A graph as the tables that either store loads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import xxhash

from conceptpath.base.hashing import text_hashes
from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.steps import build_steps
from conceptpath.graph.terms import lemma, literal


@dataclass(frozen=True)
class GraphTables:
    relations: list[str]
    concepts: pa.Table
    assertions: Assertions
    steps: Ints

    def digest(self) -> str:
        """A hash of the content, whatever files it came from."""
        lookup = self.concepts.select(["name", "lemma"])
        aliases = self.concepts["aliases"].combine_chunks()
        digest = xxhash.xxh3_64(f"{self.relations}{table_digest(lookup)}".encode())
        digest.update(table_digest(pa.table({"alias": aliases.values})).encode())
        for column in (*self.assertions, aliases.offsets.to_numpy()):
            digest.update(column.astype("<f8").tobytes())
        return digest.hexdigest()


def table_digest(texts: pa.Table) -> str:
    digest = xxhash.xxh3_64()
    for column in texts.columns:
        digest.update(text_hashes(strings(column)).astype("<u8").tobytes())
    return digest.hexdigest()


def strings(column: pa.Array) -> Iterator[str]:
    """A column's values, without holding them all as Python objects."""
    for start in range(0, len(column), 1 << 16):
        yield from column.slice(start, 1 << 16).to_pylist()


def literals_of(terms: pa.Array) -> pa.Array:
    return pa.array(map(literal, strings(terms)), pa.string(), size=len(terms))


def build_tables(
    names: pa.Array,
    relations: list[str],
    assertions: Assertions,
    forms: Iterable[tuple[str, str]],
    known_aliases: Iterable[tuple[str, str]] = (),
) -> GraphTables:
    """`names` and `relations` are sorted. `forms` pairs inflections with their base forms.

    `known_aliases` pairs names with aliases that they keep as they are.
    """
    count = len(names)
    others: defaultdict[str, list[str]] = defaultdict(list)
    for form, base in forms:
        others[form].append(base)
        others[base].append(form)
    known: defaultdict[str, list[str]] = defaultdict(list)
    for name, alias in known_aliases:
        known[name].append(alias)
    lemmas = pa.array(map(lemma, strings(names)), pa.string(), size=count)
    aliases = (
        sorted({*map(lemma, others.get(name, ())), *known.get(name, ())} - {own})
        for name, own in zip(strings(names), strings(lemmas), strict=True)
    )
    alias_lists = pa.array(aliases, pa.list_(pa.string()), size=count)
    others.clear()
    known.clear()
    runs, steps = build_steps(assertions, relations, text_hashes(strings(lemmas)))
    concepts = {
        "id": np.arange(count),
        "name": names,
        "lemma": lemmas,
        "aliases": alias_lists,
        "degree": np.bincount(np.concatenate([assertions.head, assertions.tail]), minlength=count),
        "runs": runs,
    }
    return GraphTables(relations, pa.table(concepts), assertions, steps)
