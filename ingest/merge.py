"""From the rows of all files to one graph: numbered, with no duplicate, self loop or blocked term."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from conceptpath.base.errors import InvalidRequest
from conceptpath.graph import relations
from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.attachments import pack
from conceptpath.graph.stereotypes import generalisations
from conceptpath.graph.tables import GraphTables, build_tables, literals_of, strings
from conceptpath.graph.terms import MAX_LENGTH
from conceptpath.ingest.blocklist import Blocklist
from conceptpath.ingest.plan import Plan
from conceptpath.ingest.rows import ALIAS, FORM_OF

Mask = NDArray[np.bool_]


class Merged(NamedTuple):
    tables: GraphTables
    own: Mask
    """For each assertion, whether a user's table states it."""
    rows: pa.Buffer
    """The usable rows of every file, packed."""


def merge(blocks: list[pa.Table], stored: int, plan: Plan, dropped: Counter[str]) -> Merged | None:
    """The graph, or None if no edge is left. Empties `blocks`, to free their memory early.

    The first `stored` rows come from the stored graph, and are counted only if they are now lost.
    """
    rows = pa.concat_tables(blocks)
    blocks.clear()
    terms = pa.chunked_array(rows["head"].chunks + rows["tail"].chunks, pa.string()).dictionary_encode()
    terms = terms.combine_chunks()
    names, ends = _number_concepts(terms)
    relation_names, numbers = _number_relations(rows["relation"])
    edges = Assertions(ends[: len(rows)], numbers, ends[len(rows) :], rows["weight"].to_numpy())
    # The rows are kept with their terms as the files spell them.
    facts = [terms[: len(rows)], pa.DictionaryArray.from_arrays(numbers, relation_names), terms[len(rows) :]]
    rows = pa.table([*facts, *rows.columns[len(facts) :]], rows.column_names)
    del terms, facts, ends, numbers

    def having(*chosen: str) -> Mask:
        return np.array([name in chosen for name in relation_names])[edges.relation]

    def pairs(relation: str) -> "zip[tuple[str, str]]":
        chosen = edges.take(having(relation))
        return zip(strings(names.take(chosen.head)), strings(names.take(chosen.tail)), strict=True)

    usable = _usable(edges, names, having(ALIAS), plan.blocklist, dropped)
    from_dump = np.flatnonzero((usable & ~rows["own"].to_numpy())[stored:]) + stored
    if len(from_dump) and not plan.keeps_stereotypes:
        marked = from_dump[generalisations(names, relation_names, edges.take(from_dump))]
        usable[marked] = False
        dropped["generalisation about a group"] += len(marked)
    del from_dump
    if not usable.any():
        return None
    edges, own, fresh = edges.take(usable), rows["own"].to_numpy()[usable], np.flatnonzero(usable) >= stored
    packed = _pack_rows(rows, usable)
    del rows

    flip = having(*relations.SYMMETRIC) & (edges.head > edges.tail)
    edges = edges._replace(head=np.where(flip, edges.tail, edges.head), tail=np.where(flip, edges.head, edges.tail))
    edges, own, new = _without_duplicates(edges, own, fresh, len(names), len(relation_names))
    dropped["duplicate"] += int(fresh.sum() - new.sum())

    forms, aliases = pairs(FORM_OF), pairs(ALIAS)
    lookup_only = having(ALIAS, *(name for name in relation_names if not plan.wanted.keeps(name)))
    dropped["FormOf, kept for lookup only"] += int(np.count_nonzero(lookup_only & new))
    edges, own = edges.take(~lookup_only), own[~lookup_only]
    if not len(own):
        return None

    concepts, concept_ids = _renumber(np.concatenate([edges.head, edges.tail]), len(names))
    kept, relation_ids = _renumber(edges.relation, len(relation_names))
    edges = Assertions(concept_ids[edges.head], relation_ids[edges.relation], concept_ids[edges.tail], edges.weight)
    tables = build_tables(names.take(concepts), [relation_names[number] for number in kept], edges, forms, aliases)
    return Merged(tables, own, packed)


def _usable(edges: Assertions, names: pa.Array, aliases: Mask, blocklist: Blocklist, dropped: Counter[str]) -> Mask:
    lengths = compute.utf8_length(names).to_numpy()
    unfit, blocked = (lengths == 0) | (lengths > MAX_LENGTH), blocklist.blocks(names)
    usable = np.ones(len(edges.head), bool)
    for reason, unwanted in {
        "empty or overlong term": unfit[edges.head] | unfit[edges.tail],
        "blocked term": blocked[edges.head] | blocked[edges.tail],
        "weight not above zero": edges.weight <= 0,
        "self loop": (edges.head == edges.tail) & ~aliases,
    }.items():
        dropped[reason] += int(np.count_nonzero(usable & unwanted & ~aliases))
        usable &= ~unwanted
    return usable


def _pack_rows(rows: pa.Table, usable: Mask) -> pa.Buffer:
    return pack(pa.table([column.combine_chunks().filter(usable) for column in rows.columns], rows.column_names))


def _without_duplicates(
    edges: Assertions, own: Mask, fresh: Mask, concepts: int, relation_count: int
) -> tuple[Assertions, Mask, Mask]:
    """Each assertion once, at its greatest weight; whether any of its rows is own; and whether all are fresh."""
    triple = (edges.head.astype(np.int64) * concepts + edges.tail) * relation_count + edges.relation
    order = np.argsort(triple)
    starts = np.flatnonzero(np.diff(triple[order], prepend=-1))
    distinct = edges.take(order[starts])._replace(weight=np.maximum.reduceat(edges.weight[order], starts))
    return distinct, np.logical_or.reduceat(own[order], starts), np.logical_and.reduceat(fresh[order], starts)


def _number_concepts(terms: pa.DictionaryArray) -> tuple[pa.Array, Ints]:
    """The sorted names, and the number of each term's."""
    literals = literals_of(terms.dictionary)
    ranks = compute.rank(literals, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    return literals.take(np.unique(ranks, return_index=True)[1]), ranks[terms.indices.to_numpy()]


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
