"""Tables that are stored with a graph and only ever read whole, so a store keeps each as bytes."""

import numpy as np
import pyarrow as pa

ROWS = "Rows"
"""What each file said, before duplicates were merged, as `SOURCED_ROWS`. A load that adds to the graph starts from
these, and ConceptNet's routes answer with them."""
OWN = "Own"
"""The user's own assertions, by id."""

REPEATED = pa.dictionary(pa.int32(), pa.string())
FACTS = pa.schema({"head": pa.string(), "relation": pa.string(), "tail": pa.string(), "weight": pa.float64()})
DETAILS = pa.schema(
    {
        # What follows the term in a URI, such as /n/wn/act. With these, the assertion's own URI is known too.
        "head_sense": REPEATED,
        "tail_sense": REPEATED,
        # The dataset, licence and sources, as a JSON list. Empty if the row is not from a dump.
        "provenance": REPEATED,
        "head_label": pa.string(),
        "tail_label": pa.string(),
        "text": pa.string(),
    }
)
SOURCED_ROWS = pa.schema([*FACTS, *DETAILS, ("source", REPEATED), ("own", pa.bool_())])
POOL = ""
"""The source of the rows that format 1 held, since it did not keep which file each came from."""


def with_source(rows: pa.Table, name: str, own: bool | pa.ChunkedArray) -> pa.Table:
    """`rows` has the columns of `FACTS`, and may have those of `DETAILS` after them."""
    firsts = np.zeros(len(rows), np.int32)
    blank, missing = pa.DictionaryArray.from_arrays(firsts, [""]), pa.nulls(len(rows), pa.string())
    details = rows.columns[len(FACTS) :] or [blank if field.type == REPEATED else missing for field in DETAILS]
    source = pa.DictionaryArray.from_arrays(firsts, [name])
    owned = pa.repeat(own, len(rows)) if isinstance(own, bool) else own
    return pa.table([*rows.columns[: len(FACTS)], *details, source, owned], schema=SOURCED_ROWS)


def pack(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def unpack(content: bytes | pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(content).read_all()
