"""From the rows of all files to one graph: numbered, with no duplicate, self loop or blocked term."""

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from conceptpath.base.errors import InvalidRequest
from conceptpath.graph import relations
from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.tables import GraphTables, build_tables, strings
from conceptpath.graph.terms import MAX_LENGTH, literal
from conceptpath.ingest.blocklist import Blocklist
from conceptpath.ingest.rows import FORM_OF, RelationFilter


def merge(
    blocks: list[pa.Table], wanted: RelationFilter, blocklist: Blocklist, dropped: Counter[str]
) -> GraphTables | None:
    """The graph's tables, or None if no edge is left. Empties `blocks`, to free their memory early."""
    rows = pa.concat_tables(blocks)
    blocks.clear()
    names, ends = _number_concepts(pa.chunked_array(rows["head"].chunks + rows["tail"].chunks, pa.string()))
    relation_names, numbers = _number_relations(rows["relation"])
    edges = Assertions(ends[: len(rows)], numbers, ends[len(rows) :], rows["weight"].to_numpy())
    del rows

    def without(unwanted: NDArray[np.bool_], reason: str) -> Assertions:
        dropped[reason] += int(np.count_nonzero(unwanted))
        return edges.take(~unwanted)

    lengths = compute.utf8_length(names).to_numpy()
    for reason, bad in (
        ("empty or overlong term", (lengths == 0) | (lengths > MAX_LENGTH)),
        ("blocked term", blocklist.blocks(names)),
    ):
        edges = without(bad[edges.head] | bad[edges.tail], reason)
    edges = without(edges.weight <= 0, "weight not above zero")
    edges = without(edges.head == edges.tail, "self loop")

    symmetric = np.array([name in relations.SYMMETRIC for name in relation_names])[edges.relation]
    flip = symmetric & (edges.head > edges.tail)
    edges = edges._replace(head=np.where(flip, edges.tail, edges.head), tail=np.where(flip, edges.head, edges.tail))
    triple = (edges.head.astype(np.int64) * len(names) + edges.tail) * len(relation_names) + edges.relation
    order = np.lexsort((-edges.weight, triple))
    edges = edges.take(order)
    edges = without(np.diff(triple[order], prepend=-1) == 0, "duplicate")

    forms = edges.take(np.array([name == FORM_OF for name in relation_names])[edges.relation])
    pairs = zip(strings(names.take(forms.head)), strings(names.take(forms.tail)), strict=True)
    lookup_only = np.array([not wanted.keeps(name) for name in relation_names])[edges.relation]
    edges = without(lookup_only, "FormOf, kept for lookup only")
    if not len(edges.head):
        return None

    concepts, concept_ids = _renumber(np.concatenate([edges.head, edges.tail]), len(names))
    kept, relation_ids = _renumber(edges.relation, len(relation_names))
    edges = Assertions(concept_ids[edges.head], relation_ids[edges.relation], concept_ids[edges.tail], edges.weight)
    return build_tables(names.take(concepts), [relation_names[number] for number in kept], edges, pairs)


def _number_concepts(terms: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The sorted names, and the number of each term's."""
    encoded = terms.dictionary_encode().combine_chunks()
    literals = pa.array(map(literal, strings(encoded.dictionary)), pa.string(), size=len(encoded.dictionary))
    ranks = compute.rank(literals, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    return literals.take(np.unique(ranks, return_index=True)[1]), ranks[encoded.indices.to_numpy()]


def _number_relations(column: pa.ChunkedArray) -> tuple[list[str], Ints]:
    """The sorted names, each in the spelling that came first, and the number of each row's."""
    encoded = column.dictionary_encode().combine_chunks()
    found = encoded.dictionary.to_pylist()
    spellings = {relations.key(name): name for name in reversed(found)}
    names = sorted(spellings.values())
    if len(names) > relations.MAX_RELATIONS:
        raise InvalidRequest(
            f"The files name {len(names):,} relations, and a graph holds up to {relations.MAX_RELATIONS:,}. "
            "Check the order of the columns."
        )
    numbers = np.array([names.index(spellings[relations.key(name)]) for name in found], np.int16)
    return names, numbers[encoded.indices.to_numpy()]


def _renumber(used: Ints, count: int) -> tuple[Ints, Ints]:
    """The old numbers still in use, and the new number of each old one."""
    present = np.bincount(used, minlength=count) > 0
    return np.flatnonzero(present), np.cumsum(present, dtype=np.int32) - 1
