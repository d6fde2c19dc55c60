"""The rows that a stored graph was made from, for a load that adds to it."""

from collections.abc import Collection

import pyarrow as pa
from pyarrow import compute

from conceptpath.base.errors import StoreDamaged
from conceptpath.graph.attachments import FACTS, POOL, ROWS, SOURCED_ROWS, unpack, with_source
from conceptpath.graph.origins import own_relations
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.store import Reader
from conceptpath.ingest.rows import ALIAS


def stored_rows(reader: Reader, record: GraphRecord, without: Collection[str]) -> pa.Table:
    """All but the rows of the files named. The pool goes only if all its files do."""
    rows = unpack(reader.attachment(ROWS)) if record.rows else _pooled_rows(reader, record)
    gone = [*without, *([] if pooled_after(record, without) else [POOL])]
    return rows.filter(compute.invert(compute.is_in(rows["source"], pa.array(gone, pa.string())))).cast(SOURCED_ROWS)


def pooled_after(record: GraphRecord, replaced: Collection[str]) -> list[str]:
    """The files that still have rows in the pool once those named have been read again."""
    pooled = record.pooled if record.rows else [source.name for source in record.sources]
    return [] if set(pooled) <= set(replaced) else pooled


def _pooled_rows(reader: Reader, record: GraphRecord) -> pa.Table:
    concepts, edges = reader.run("concepts").sort_by("id"), reader.run("adjacency")
    if (len(concepts), len(edges)) != (record.concepts, record.assertions):
        raise StoreDamaged("Part of the stored graph is missing. Load all its files again, without --add.")
    names = concepts["name"]
    columns = [names.take(edges["head"]), edges["relation"], names.take(edges["tail"]), edges["weight"]]
    own = compute.is_in(edges["relation"], pa.array(own_relations(record), pa.string()))

    aliases = concepts["aliases"].cast(pa.list_(pa.string())).combine_chunks()
    owners = names.take(aliases.value_parent_indices())
    alias_columns = [owners, pa.repeat(ALIAS, len(owners)), aliases.flatten(), pa.repeat(1.0, len(owners))]
    return pa.concat_tables(
        [
            with_source(pa.table(columns, schema=FACTS), POOL, own),
            with_source(pa.table(alias_columns, schema=FACTS), POOL, False),
        ]
    )
