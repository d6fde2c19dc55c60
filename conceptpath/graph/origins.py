"""Which assertions are the user's own: stated by a table, the starter included, and not only by ConceptNet."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.attachments import OWN, pack, unpack
from conceptpath.graph.index import mapped
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import standard_name
from conceptpath.graph.store import Reader

# These are about words rather than the world, or too vague to reason along.
NOT_COMMONSENSE = ("RelatedTo", "SimilarTo", "DerivedFrom", "HasContext", "ExternalURL")
NOT_COMMONSENSE_FAMILIES = ("Etymologically", "dbpedia/")


class Triples(NamedTuple):
    """Sorted by head, tail and relation. A symmetric assertion has its lower id as the head."""

    head: Ints
    relation: Ints
    tail: Ints


def own_assertions(reader: Reader, record: GraphRecord) -> Triples:
    if record.origins:
        return Triples(*(mapped(column.chunk(0)) for column in unpack(reader.attachment(OWN)).columns))
    if record.format > 1 or not (names := own_relations(record)):
        return Triples(*np.empty((3, 0), np.int32))
    rows = reader.run("assertions_of", relations=names)
    numbers = {name: number for number, name in enumerate(record.relations)}
    relation = [numbers[name] for name in rows["relation"].to_pylist()]
    columns = np.array([rows["head"].to_pylist(), relation, rows["tail"].to_pylist()], np.int32)
    return Triples(*columns[:, np.lexsort(columns[[1, 2, 0]])])


def pack_own(assertions: Assertions, own: NDArray[np.bool_]) -> tuple[pa.Buffer, str]:
    """The attachment, and the record's `origins`."""
    columns = {name: getattr(assertions, name)[own].astype(np.int32) for name in Triples._fields}
    return pack(pa.table(columns)), xxhash.xxh3_64_hexdigest(np.packbits(own).tobytes()) if own.any() else ""


def own_relations(record: GraphRecord) -> list[str]:
    """For format 1, which kept no origins: the relations whose assertions cannot have come from a dump."""

    def is_own(name: str) -> bool:
        if record.filter == "commonsense" and is_thinned(name):
            return True
        return not standard_name(name) and not name.startswith("dbpedia/")

    only_starter = all(source.starter for source in record.sources)
    return [name for name in record.relations if only_starter or is_own(name)]


def is_thinned(relation: str) -> bool:
    """Whether the `commonsense` filter drops it from a dump."""
    return relation in NOT_COMMONSENSE or relation.startswith(NOT_COMMONSENSE_FAMILIES)
