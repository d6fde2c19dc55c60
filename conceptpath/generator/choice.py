"""Which generator a home folder uses with a graph, and why. Nothing here needs PyTorch."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from conceptpath.base.errors import ConceptPathError
from conceptpath.base.files import replacing
from conceptpath.generator.jobs import READY
from conceptpath.generator.saved import GENERATOR, GeneratorRecord, read_header
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import UNWALKED
from conceptpath.graph.walk_files import GraphOutline

CHOICE, FOLDER, PLACED = "generator.json", "generators", "generator.safetensors"
# Relations decide only if they make up this share of a graph: a few rows of one's own should not.
LACKING = 0.1
# With fewer role counts per concept of the graph, a generator has met almost none of it.
FEW_ROLES = 0.1


class InUse(NamedTuple):
    file: Path
    reason: str


class Choice(BaseModel):
    file: Path | None
    """Within the home folder. None is the ready generator."""
    reason: str
    won_on: GraphOutline | None = None
    """The graph on which it took over by itself. A choice that the user made holds on any graph."""


def generator_in_use(home: Path, graph: GraphRecord | None) -> InUse:
    """`graph` is the stored one. With none, the last choice stands."""
    try:
        choice = Choice.model_validate_json((home / CHOICE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        choice = None
    except (OSError, ValidationError):
        return InUse(READY, f"The ready generator, as {CHOICE} is damaged. Run `conceptpath generator use`.")
    if choice and not choice.file:
        return InUse(READY, f"The ready generator, {choice.reason}.")
    name = choice.file if choice and choice.file else Path(PLACED)
    if not (home / name).is_file():
        return InUse(READY, f"The ready generator, as {f'{name} is gone' if choice else 'no other has taken over'}.")
    try:
        record, roles = read_header(home / name)
    except ConceptPathError:
        return InUse(home / name, f"{name}, which cannot be read.")  # Loading it says why, and what to do.

    sources = ", ".join(dict.fromkeys(source for outline in record.graphs for source in outline.sources))
    own = f"{name} (trained on {sources})" if sources else str(name)
    if choice:
        suits = not graph or not choice.won_on or choice.won_on.resembles(graph)
        reason, objection = choice.reason, "took over on another graph than the stored one"
    else:
        suits = not graph or roles >= FEW_ROLES * graph.concepts
        reason, objection = "as it is in the home folder", "knows almost none of the stored graph's concepts"
    if suits:
        return InUse(home / name, f"{own}, {reason}.")
    if graph and (lacked := lacked_relations(read_header(READY)[0], record, graph)):
        return InUse(home / name, f"{own}, as the ready one lacks {listed(lacked)}.")
    return InUse(READY, f"The ready generator, as {own} {objection}.")


def released_as(digest: str | None) -> Path | None:
    """The ready generator with these weights, of this release or an earlier one. QA models rest on their vectors."""
    return next((file for file in READY.parent.glob("*.safetensors") if read_header(file)[0].digest == digest), None)


def lacked_relations(old: GeneratorRecord, new: GeneratorRecord, graph: GraphRecord) -> list[str]:
    """The graph's relations that only `new` learnt, commonest first, if with them it covers much more of the graph."""
    counts = {name: count for name, count in graph.relations.items() if name not in UNWALKED}
    gain = sum(count * ((name in new.labels) - (name in old.labels)) for name, count in counts.items())
    gained = (name for name in counts if name in new.labels and name not in old.labels)
    return sorted(gained, key=lambda name: -counts[name]) if gain >= LACKING * sum(counts.values()) else []


def listed(relations: Collection[str]) -> str:
    more = f" and {len(relations) - 3} more" if len(relations) > 3 else ""
    return f"the graph's relation{'s' * (len(relations) > 1)} {', '.join(list(relations)[:3])}{more}"


def choose(home: Path, file: Path, reason: str, won_on: GraphOutline | None = None) -> None:
    """Switch in one step. A file from elsewhere is copied into the home folder, and none is overwritten."""
    kept = None
    if file != READY:
        record, _ = GENERATOR.load(file)
        if file.resolve().is_relative_to(home.resolve()):
            kept = file.resolve().relative_to(home.resolve())
        else:
            kept = Path(FOLDER, f"{file.stem}-{record.digest[:8]}.safetensors")
            with replacing(home / kept) as scratch:
                shutil.copyfile(file, scratch)
    with replacing(home / CHOICE) as scratch:
        scratch.write_text(Choice(file=kept, reason=reason, won_on=won_on).model_dump_json(indent=2), "utf-8")
