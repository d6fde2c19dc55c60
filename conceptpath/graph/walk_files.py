"""The walks file, and the record beside it of how it was made and what it leaves out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from conceptpath.base.errors import BadFile
from conceptpath.base.files import read_lines, replacing, sha256
from conceptpath.graph import relations
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.terms import MAX_LENGTH, literal

Walk = list[str]
"""Concept, relation, concept and so on. An inverse relation starts with an underscore."""


class GraphOutline(BaseModel):
    """Enough of a graph to name it, and to know it again."""

    digest: str
    sources: list[str]
    assertions: int

    @classmethod
    def of(cls, graph: GraphRecord) -> Self:
        return cls(digest=graph.digest, sources=[source.name for source in graph.sources], assertions=graph.assertions)

    def resembles(self, graph: GraphRecord) -> bool:
        """Whether `graph` is this one, perhaps with files edited, added or taken out, but not doubled or halved."""
        then, now = set(self.sources), {source.name for source in graph.sources}
        akin = (then <= now or now <= then) and self.assertions / 2 < graph.assertions < self.assertions * 2
        return akin or graph.digest == self.digest


class WalkRecord(BaseModel):
    format: int = 1
    sha256: str = ""
    graph: str
    outline: GraphOutline | None = None
    seed: int
    counts: list[int]
    """Walks of one, two and three hops."""
    starts: int | None
    """How many concepts local walks started from."""
    holdout: str | None
    """The name of the split, if its calibration and test pairs were left out."""
    calibration: list[Walk] = []
    test: list[Walk] = []
    mistakes: list[Walk] = []
    """Single hops that a generator guessed, and that are false."""


def record_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def check_destination(path: Path) -> None:
    """The user names the walks file, but not its record, which must not take the place of another file."""
    beside = record_path(path.parent.resolve() / path.name)
    try:
        if beside.exists():
            WalkRecord.model_validate_json(beside.read_bytes())
    except (OSError, ValidationError):
        raise BadFile(
            record_path(path), "the record of the walks would overwrite this file. Move it, or choose another --out."
        ) from None


def write_walks(path: Path, walks: Iterable[Walk], record: WalkRecord) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(walk) + "\n" for walk in walks)
    with replacing(record_path(path)) as scratch:
        scratch.write_text(record.model_copy(update={"sha256": sha256(path)}).model_dump_json(), "utf-8")


def read_walks(path: Path) -> list[Walk]:
    walks = []
    for number, line in enumerate(read_lines(path), 1):
        if line.isspace():
            continue
        walk = [cell.strip() for cell in line.rstrip().split("\t")]
        walk[::2] = map(literal, walk[::2])
        if len(walk) not in (3, 5, 7) or not all(walk):
            raise BadFile(path, "expected 1 to 3 hops, as concept<TAB>relation<TAB>concept...", number)
        if max(map(len, walk)) > MAX_LENGTH:
            raise BadFile(path, f"a concept is longer than {MAX_LENGTH} characters.", number)
        for place in range(1, len(walk), 2):
            name, inverse = relations.parse_written(walk[place])
            if not relations.is_valid(name):
                raise BadFile(path, f"{name!r} cannot be the name of a relation.", number)
            walk[place] = relations.written(relations.standard_name(name) or name, inverse)
        walks.append(walk)
    if not walks:
        raise BadFile(path, "the file holds no walk.")
    return walks


def read_record(path: Path) -> WalkRecord | None:
    """The record of a walks file, unless it has none or was edited since: then nothing is known of it."""
    if not record_path(path).exists():
        return None
    try:
        record = WalkRecord.model_validate_json(record_path(path).read_bytes())
    except ValidationError:
        raise BadFile(record_path(path), "this is not a record of walks. Delete it, or sample again.") from None
    return record if record.sha256 == sha256(path) else None
