"""Making the arrays of a `Catalogue` from a graph's stored rows, and keeping them on disk."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from conceptpath.graph import linked_data
from conceptpath.graph.assertions import Floats, Ints, offsets_of
from conceptpath.graph.attachments import FACTS, POOL, unpack, with_source
from conceptpath.graph.index import Index, cache_arrays, cached_arrays, mapped
from conceptpath.graph.linked_data import COLUMNS, EDGE, Provenance
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.graph.tables import literals_of, strings

CACHE, LAYOUT = "catalogue", 1
# In a URI, a plain slash would start a sense. `literal` reads this one as plain again.
SLASH = "\uff0f"

Pieces = dict[str, pa.Array | list[str]]
Origin = tuple[str | None, str | None, str | None]
"""File, dataset and licence."""


@dataclass(frozen=True)
class Shelves:
    """Edges are numbered heaviest first, so any rising list of their numbers is in the order of a page."""

    # `COLUMNS` numbers for each edge, and the pieces of text that they pick.
    edges: Ints
    piece_bytes: NDArray[np.uint8]
    piece_offsets: Ints
    # A term is one spelling of a concept in URIs. They are sorted by concept.
    concepts: Ints
    # Each term's edges. Beside each: twice its relation, plus one if the term is its tail; the term's sense in it;
    # and the term at its other end.
    term_offsets: Ints
    term_edges: Ints
    labels: Ints
    senses: Ints
    others: Ints
    # Each relation's edges.
    relation_offsets: Ints
    relation_edges: Ints
    # The provenances that cite each of the directory's `citations`, and each one's place among its `origins`.
    citation_offsets: Ints
    citing: Ints
    origins: Ints
    # A `Directory`, as JSON.
    directory: NDArray[np.uint8]


class Directory(NamedTuple):
    starts: dict[str, int]
    """Where each kind of piece starts. A constant text is a kind of its own."""
    senses: list[str]
    """Sorted, each with a slash after it, as are `citations`."""
    citations: list[str]
    """`dataset` or `source`, and then a URI."""
    origins: list[Origin]


def shelve(record: GraphRecord, index: Index, stored: Callable[[], bytes | pa.Buffer], home: Path) -> Shelves:
    entry = home / CACHE / f"{record.digest}{record.rows}-{LAYOUT}.arrow"
    if not (arrays := cached_arrays(entry)):
        names, relations = Lookup(index).names.cast(pa.string()), list(record.relations)
        rows = unpack(stored()) if record.rows else _indexed_rows(index, names, relations)
        columns = {name: rows[name].combine_chunks() for name in rows.column_names}
        del rows
        cache_arrays(entry, arrays := vars(_build(columns, names, relations)))
        # Mapped, they are shared with other processes.
        arrays = cached_arrays(entry) or arrays
    return Shelves(**arrays)


def _indexed_rows(index: Index, names: pa.Array, relations: list[str]) -> pa.Table:
    """Format 1 kept nothing but the assertions."""
    source, label, target = index.edges()
    symmetric = np.array([name in SYMMETRIC for name in relations])[label // 2]
    forwards = np.where(symmetric, source < target, label % 2 == 0)
    columns = names.take(source[forwards]), pa.array(relations).take(label[forwards] // 2), names.take(target[forwards])
    return with_source(pa.table([*columns, index.weights[forwards]], schema=FACTS), POOL, False)


def _build(rows: dict[str, pa.Array], names: pa.Array, relations: list[str]) -> Shelves:
    """Empties `rows` as it goes, to free their memory early."""
    written = rows.pop("relation").dictionary_encode()
    known = compute.index_in(written.dictionary, pa.array(relations)).fill_null(-1)
    numbers = {"relation": mapped(known)[mapped(written.indices)]}
    terms, concepts, numbers["head"], numbers["tail"] = _number_terms(rows.pop("head"), rows.pop("tail"), names)
    senses, numbers["head_sense"], numbers["tail_sense"] = _number_senses(rows["head_sense"], rows["tail_sense"])
    weights = mapped(rows.pop("weight"))
    order = _heaviest_first(numbers, weights, rows["own"].to_numpy(zero_copy_only=False), len(senses))

    edges = np.empty((len(order), len(COLUMNS)), np.int32)
    column = dict(zip(COLUMNS, edges.T, strict=True))
    while numbers:
        name, values = numbers.popitem()
        column[name][:] = values[order]
    distinct, column["weight"][:] = _distinct(weights[order])
    pieces: Pieces = {
        **linked_data.relation_pieces(relations),
        **linked_data.sense_pieces(senses),
        "weight": list(map(linked_data.weight_piece, distinct)),
        "term": linked_data.escaped(terms),
        "label": _number_labels(rows, order, terms, column),
        "text": _number_texts(rows.pop("text").take(order), column["text"]),
    }
    provenances = _number_provenances(rows["source"].take(order), rows["provenance"].take(order), column["provenance"])
    pieces["after end"], citing, origins = _read_provenances(provenances)
    rows.clear()
    del order, weights

    pieces |= {text: [text] for text in EDGE if isinstance(text, str)}
    starts = dict(zip(pieces, np.cumsum([0, *map(len, pieces.values())]).tolist(), strict=False))
    joined = pa.concat_arrays([pa.array(pieces.pop(kind), pa.string()).cast(pa.large_string()) for kind in starts])
    offsets, citations = np.frombuffer(joined.buffers()[1], np.int64, len(joined) + 1), sorted(citing)
    origin_numbers = {origin: number for number, origin in enumerate(dict.fromkeys(origins))}
    directory = starts, [f"{sense}/" for sense in senses], citations, list(origin_numbers)
    return Shelves(
        edges=edges.ravel(),
        piece_bytes=np.frombuffer(joined.buffers()[2], np.uint8, offsets[-1]),
        piece_offsets=offsets,
        concepts=concepts,
        **_by_term(column, len(concepts)),
        relation_offsets=offsets_of(column["relation"], len(relations)),
        relation_edges=_grouped(column["relation"]),
        citation_offsets=np.cumsum([0, *(len(citing[citation]) for citation in citations)]),
        citing=np.fromiter((number for citation in citations for number in citing[citation]), np.int32),
        origins=np.array([origin_numbers[origin] for origin in origins], np.int32),
        directory=np.frombuffer(orjson.dumps(directory), np.uint8),
    )


def _together(head: pa.Array, tail: pa.Array) -> tuple[pa.Array, Ints, Ints]:
    """The distinct texts of two columns, and the number of each row's."""
    both = pa.chunked_array([head.dictionary_encode(), tail.dictionary_encode()]).unify_dictionaries()
    return both.chunk(0).dictionary, mapped(both.chunk(0).indices), mapped(both.chunk(1).indices)


def _number_terms(head: pa.Array, tail: pa.Array, names: pa.Array) -> tuple[pa.Array, Ints, Ints, Ints]:
    """The terms, the concept of each, and each row's two. A term that the graph lacks is -1."""
    written, heads, tails = _together(head, tail)
    spelt = compute.replace_substring(compute.replace_substring(written, " ", "_"), "/", SLASH).dictionary_encode()
    concepts = np.empty(len(spelt.dictionary), np.int32)
    concepts[mapped(spelt.indices)] = compute.index_in(literals_of(written), names).fill_null(-1)
    keys = {"concept": concepts, "term": spelt.dictionary}
    order = compute.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
    order = mapped(order)[np.count_nonzero(concepts < 0) :]
    numbers = np.full(len(concepts), -1, np.int32)
    numbers[order] = np.arange(len(order))
    numbers = numbers[mapped(spelt.indices)]
    return spelt.dictionary.take(order), concepts[order], numbers[heads], numbers[tails]


def _number_senses(head: pa.Array, tail: pa.Array) -> tuple[list[str], Ints, Ints]:
    """Sorted so that the senses under any one follow it directly."""
    written, heads, tails = _together(head, tail)
    order = mapped(compute.sort_indices(compute.binary_join_element_wise(written, "/", "")))
    numbers = np.argsort(order).astype(np.int32)
    return written.take(order).to_pylist(), numbers[heads], numbers[tails]


def _heaviest_first(numbers: dict[str, Ints], weights: Floats, own: NDArray[np.bool_], senses: int) -> Ints:
    """The rows that are edges, with ties by relation, start and end. Of rows with one URI, the heaviest stays."""
    start = (numbers["relation"].astype(np.int64) << 32 | numbers["head"]) * senses + numbers["head_sense"]
    end = numbers["tail"].astype(np.int64) * senses + numbers["tail_sense"]
    order = np.lexsort((own, -weights, end, start))
    first = (np.diff(start[order], prepend=-1) != 0) | (np.diff(end[order], prepend=-1) != 0)
    order = order[first & (numbers["relation"][order] >= 0)]
    return order[np.argsort(-weights[order], kind="stable")].astype(np.int32)


def _distinct(values: NDArray[Any]) -> tuple[list[Any], Ints]:
    encoded = pa.array(values).dictionary_encode()
    return encoded.dictionary.to_pylist(), mapped(encoded.indices)


def _number_labels(rows: dict[str, pa.Array], order: Ints, terms: pa.Array, column: dict[str, Ints]) -> pa.Array:
    """Each term's own label, and then those of surface texts that differ from it."""
    labels = [compute.replace_substring(compute.replace_substring(terms, "_", " "), SLASH, "/")]
    for end in ("head", "tail"):
        given = rows.pop(f"{end}_label").take(order)
        places = mapped(compute.indices_nonzero(compute.not_equal(given, labels[0].take(column[end])).fill_null(False)))
        column[f"{end}_label"][:] = column[end]
        column[f"{end}_label"][places] = sum(map(len, labels)) + np.arange(len(places))
        labels.append(given.take(places))
    return linked_data.escaped(pa.concat_arrays(labels))


def _number_texts(texts: pa.Array, numbers: Ints) -> pa.Array:
    """The first piece stands for no text."""
    present = texts.is_valid().to_numpy(zero_copy_only=False)
    numbers[:] = np.cumsum(present, dtype=np.int32) * present
    return linked_data.text_pieces(pa.concat_arrays([pa.nulls(1, pa.string()), texts.drop_null()]))


def _number_provenances(files: pa.Array, stored: pa.Array, numbers: Ints) -> Iterable[Provenance]:
    count, names = len(stored.dictionary), files.dictionary.to_pylist()
    pairs, numbers[:] = _distinct(mapped(files.indices).astype(np.int64) * count + mapped(stored.indices))
    texts = strings(stored.dictionary.take(np.array(pairs) % count))
    return (Provenance.of(names[pair // count], text) for pair, text in zip(pairs, texts, strict=True))


def _read_provenances(provenances: Iterable[Provenance]) -> tuple[list[str], dict[str, list[int]], list[Origin]]:
    """Each one's piece, the numbers of those that make each citation, and each one's origin."""
    pieces, citing, origins = [], defaultdict(list), []
    for number, provenance in enumerate(provenances):
        pieces.append(linked_data.provenance_piece(provenance))
        origins.append(provenance[:3])
        citing[f"dataset{provenance.dataset or ''}/"].append(number)
        for uri in {uri for source in provenance.sources or () for uri in source.values()}:
            citing[f"source{uri}/"].append(number)
    return pieces, citing, origins


def _grouped(owners: Ints) -> Ints:
    """A stable argsort, at a fraction of its cost."""
    keys = owners.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(owners), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32)


def _by_term(column: dict[str, Ints], terms: int) -> dict[str, Ints]:
    def of_both_ends(suffix: str) -> Ints:
        return np.stack([column[f"head{suffix}"], column[f"tail{suffix}"]], axis=1).ravel()

    ends = of_both_ends("")
    places = _grouped(ends)
    return {
        "term_offsets": offsets_of(ends, terms),
        "term_edges": places >> 1,
        "labels": column["relation"].astype(np.int16)[places >> 1] * np.int16(2) + (places & 1).astype(np.int16),
        "senses": of_both_ends("_sense")[places],
        "others": ends[places ^ 1],
    }
