"""Tables that are stored with a graph and only ever read whole, so a store keeps each as bytes."""

import pyarrow as pa

ROWS = "Rows"
"""What each file said, before duplicates were merged: `head`, `relation`, `tail`, `weight`, `source` and `own`.
A load that adds to the graph starts from these."""
OWN = "Own"
"""The user's own assertions, by id."""


def pack(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def unpack(content: bytes) -> pa.Table:
    return pa.ipc.open_stream(content).read_all()
