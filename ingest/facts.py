"""A table of facts as a list, for checking rather than loading."""

from collections import Counter
from pathlib import Path

from conceptpath.base.errors import BadFile
from conceptpath.ingest.edge_table import read_edge_table
from conceptpath.ingest.rows import RelationFilter


def read_facts(path: Path) -> list[list[str]]:
    """Every row, in order, as head, relation and tail. None is dropped, so results line up with the file."""
    dropped = Counter[str]()
    blocks = list(read_edge_table(path, RelationFilter("all"), dropped, lambda amount: None))
    if reasons := list(+dropped):
        raise BadFile(path, f"some rows cannot be checked: {', '.join(reasons)}. Remove them.")
    if not blocks:
        raise BadFile(path, "the file holds no fact.")
    return [[row["head"], row["relation"], row["tail"]] for block in blocks for row in block.to_pylist()]
