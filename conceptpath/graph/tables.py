"""A graph as the tables that either store loads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import xxhash

from conceptpath.base.hashing import text_hashes
from conceptpath.graph.assertions import Assertions, Ints, offsets_of
from conceptpath.graph.steps import build_steps
from conceptpath.graph.terms import lemma, literal

Pairs = tuple[pa.Array, pa.Array]
NO_PAIRS: Pairs = (pa.nulls(0, pa.string()), pa.nulls(0, pa.string()))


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
    forms: Pairs = NO_PAIRS,
    known_aliases: Pairs = NO_PAIRS,
) -> GraphTables:
    """`names` and `relations` are sorted. `forms` pairs inflections with their base forms.

    `known_aliases` pairs names with aliases that they keep as they are.
    """
    count = len(names)
    lemmas = pa.array(map(lemma, strings(names)), pa.string(), size=count)
    alias_lists = _aliases(names, lemmas, forms, known_aliases)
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


def _aliases(names: pa.Array, lemmas: pa.Array, forms: Pairs, known: Pairs) -> pa.Array:
    """For each concept, the sorted lemmas of the words that it is paired with, other than its own."""
    from pyarrow import compute

    others = pa.concat_arrays(forms[::-1]).dictionary_encode()
    places = compute.index_in(others.dictionary, names)
    lacking = places.is_null()
    found = pa.array(map(lemma, strings(others.dictionary.filter(lacking))), pa.string())
    aliases = compute.replace_with_mask(lemmas.take(places), lacking, found).take(others.indices)
    owners = compute.index_in(pa.concat_arrays([*forms, known[0]]), names)
    pairs = pa.table({"owner": owners, "alias": pa.concat_arrays([aliases, known[1]])})
    pairs = pairs.filter(compute.not_equal(pairs["alias"], lemmas.take(owners)))
    pairs = pairs.group_by(pairs.column_names, use_threads=False).aggregate([])
    pairs = pairs.sort_by([("owner", "ascending"), ("alias", "ascending")])
    offsets = offsets_of(pairs["owner"].to_numpy(), len(names)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pairs["alias"].combine_chunks())
