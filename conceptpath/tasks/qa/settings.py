"""Which knowledge a model reads. Nothing here needs PyTorch."""

from pydantic import BaseModel

from conceptpath.base.errors import InvalidRequest

SOURCES = ("triple", "gloss", "static", "generated")
PATH_SOURCES = SOURCES[2:]
_GROUPS = {"none": (), "paths": PATH_SOURCES} | {source: (source,) for source in SOURCES}


class QaSettings(BaseModel):
    knowledge: list[str]
    graph: str | None = None
    """What it was trained on. It may be used with another."""
    graph_optional: bool = False
    """Whether it also learnt to answer with no evidence, and so does where no graph is stored."""
    generator: str | None = None
    """Path vectors mean nothing under other weights, so this one has to match."""
    vector_width: int = 0
    steps: list[str] = []
    """The kinds of hop in the static paths that it was trained on."""
    explanations: int = 0


def parse_knowledge(text: str) -> list[str]:
    names = [name.strip().casefold() for name in text.split(",")]
    if unknown := [name for name in names if name not in _GROUPS]:
        raise InvalidRequest(f"{unknown[0]!r} is not a source of knowledge.", list(_GROUPS))
    if "none" in names and len(set(names)) > 1:
        raise InvalidRequest("The knowledge `none` cannot be combined with another.")
    return [source for source in SOURCES if any(source in _GROUPS[name] for name in names)]
