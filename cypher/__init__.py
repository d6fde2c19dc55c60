"""The queries, one per file. An engine's folder holds those whose dialects differ."""

from functools import cache
from importlib.resources import files


@cache
def statements(name: str, engine: str) -> list[str]:
    own = files(__name__) / engine / f"{name}.cypher"
    text = (own if own.is_file() else files(__name__) / f"{name}.cypher").read_text("utf-8")
    return [statement for statement in text.split(";\n") if statement.strip()]


def query(name: str, engine: str, statement: int = 0) -> str:
    return statements(name, engine)[statement]
