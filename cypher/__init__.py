"""The queries, one per file. An engine's folder holds those whose dialects differ."""

from functools import cache
from importlib.resources import files


@cache
def query(name: str, engine: str) -> str:
    own = files(__name__) / engine / f"{name}.cypher"
    return (own if own.is_file() else files(__name__) / f"{name}.cypher").read_text("utf-8")


def statements(name: str, engine: str) -> list[str]:
    """The statements of a file that holds several."""
    return [statement for statement in query(name, engine).split(";\n") if statement.strip()]
