"""The arrays that lookup and path search run on, and their cache on disk.

The store is the source of truth. The cache is memory-mapped, so processes share it and start at once.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.errors import StoreDamaged
from conceptpath.base.hashing import Hashes, text_hashes
from conceptpath.graph.assertions import Assertions, Floats, Ints, offsets_of
from conceptpath.graph.families import find_families
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.graph.store import Reader
from conceptpath.graph.tables import strings

LAYOUT = 3


@dataclass(frozen=True)
class Index:
    # Names, in UTF-8 and in order of id, which is their sorted order.
    name_bytes: NDArray[np.uint8]
    name_offsets: Ints
    # Sorted hashes of names, of their bases and of their FormOf aliases, with the concept that each leads to.
    name_hashes: Hashes
    name_ids: Ints
    base_hashes: Hashes
    base_ids: Ints
    alias_hashes: Hashes
    alias_ids: Ints
    # By concept: its family of forms, the next of them round a ring, and the hash that decides its held-out pairs.
    families: Ints
    next_form: Ints
    lemmas: Hashes
    # Every edge from both its ends, sorted by concept, neighbour and label.
    offsets: Ints
    neighbours: Ints
    labels: Ints
    weights: Floats

    @property
    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    def joins(self, source: int, target: int) -> bool:
        return target in self.neighbours[self.offsets[source] : self.offsets[source + 1]]

    def edges(self) -> tuple[Ints, Ints, Ints]:
        """Source, label and target of every edge, from both its ends."""
        return (np.repeat(np.arange(len(self.lemmas), dtype=np.int32), self.degrees), self.labels, self.neighbours)

    def are_forwards(self, relations: list[str]) -> NDArray[np.bool_]:
        """Of those, the one of each two that runs from the assertion's head."""
        source, label, target = self.edges()
        symmetric = np.array([name in SYMMETRIC for name in relations])[label // 2]
        return np.where(symmetric, source < target, label % 2 == 0)


def build_index(concepts: pa.Table, relations: list[str], assertions: Assertions) -> Index:
    count = len(concepts)
    names = concepts["name"].combine_chunks().cast(pa.large_string())
    name_offsets = np.frombuffer(names.buffers()[1], np.int64, count + 1)
    name_hashes = text_hashes(strings(names))
    name_ids = np.argsort(name_hashes).astype(np.int32)

    families = find_families(concepts, relations, assertions)
    base_ids = np.argsort(families.keys, kind="stable").astype(np.int32)
    aliases = concepts["aliases"].combine_chunks()
    alias_hashes = text_hashes(strings(aliases.flatten()))
    alias_order = np.argsort(alias_hashes, kind="stable")

    source, label, target = assertions.both_ways(relations)
    edges = np.argsort((source.astype(np.int64) * count + target) * (2 * len(relations)) + label)
    return Index(
        name_bytes=np.frombuffer(names.buffers()[2], np.uint8, name_offsets[-1]),
        name_offsets=name_offsets,
        name_hashes=name_hashes[name_ids],
        name_ids=name_ids,
        base_hashes=families.keys[base_ids],
        base_ids=base_ids,
        alias_hashes=alias_hashes[alias_order],
        alias_ids=aliases.value_parent_indices().to_numpy().astype(np.int32)[alias_order],
        families=families.numbers,
        next_form=families.next_form,
        lemmas=text_hashes(strings(concepts["lemma"])),
        offsets=offsets_of(source, count),
        neighbours=target[edges].astype(np.int32, copy=False),
        labels=label[edges],
        weights=assertions.weight[edges % len(assertions.weight)],
    )


def read_index(reader: Reader, record: GraphRecord) -> Index:
    from pyarrow import compute

    concepts, edges = reader.run("concepts"), reader.run("adjacency")
    if (len(concepts), len(edges)) != (record.concepts, record.assertions):
        raise StoreDamaged(
            f"The store holds {len(edges):,} of the {record.assertions:,} assertions and {len(concepts):,} of "
            f"the {record.concepts:,} concepts that were loaded. Run `conceptpath ingest` again."
        )
    relations = list(record.relations)
    numbers = compute.index_in(edges["relation"], pa.array(relations))
    columns = (edges["head"], numbers, edges["tail"], edges["weight"])
    return build_index(concepts.sort_by("id"), relations, Assertions(*(c.to_numpy() for c in columns)))


def cached_index(folder: Path, digest: str) -> Index | None:
    return Index(**arrays) if (arrays := cached_arrays(folder / f"{digest}-{LAYOUT}.arrow")) else None


def cache_index(folder: Path, digest: str, index: Index) -> None:
    cache_arrays(folder / f"{digest}-{LAYOUT}.arrow", vars(index))


def cached_arrays(entry: Path) -> dict[str, NDArray[Any]] | None:
    if not (file := cached(entry)):
        return None
    batch = pa.ipc.open_file(pa.memory_map(str(file))).get_batch(0)
    return {name: mapped(batch[name].values) for name in batch.schema.names}


def cache_arrays(entry: Path, arrays: dict[str, NDArray[Any]]) -> None:
    batch = pa.record_batch({name: pa.LargeListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()})

    def write(path: Path) -> None:
        with pa.ipc.new_file(str(path), batch.schema) as writer:
            writer.write_batch(batch)

    save_cached(entry, write)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    # Numba would compile once for writable arrays and again for mapped ones.
    view = array.view()
    view.flags.writeable = False
    return view


def mapped(values: pa.Array) -> NDArray[Any]:
    # Not `to_numpy`, which imports pandas where that is installed.
    return np.from_dlpack(values)
