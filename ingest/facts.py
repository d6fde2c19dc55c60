"""A file of facts as a list, for checking rather than loading."""

from pathlib import Path

from conceptpath.base.errors import BadFile
from conceptpath.ingest.edge_table import read_own_facts


def read_facts(path: Path) -> list[list[str]]:
    """Every row, in order, as head, relation and tail. None is dropped, so results line up with the file."""
    facts = list(read_own_facts(path, lambda amount: None))
    if flawed := next((fact for fact in facts if fact.flaw), None):
        raise BadFile(path, f"this row cannot be checked: {flawed.flaw}. Remove it.", flawed.place)
    if not facts:
        raise BadFile(path, "the file holds no fact.")
    return [[fact.head, fact.relation, fact.tail] for fact in facts]
