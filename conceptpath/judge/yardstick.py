"""The model-labelled pairs and paths that judges learn from, are calibrated on, and are measured by.

labels/README.md says how they were made.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from conceptpath.graph.candidates import Candidate, Hop, Route
from conceptpath.graph.relations import parse_written

FOLDER = Path(__file__).with_name("labels")
Part = Literal["train", "calibration", "test"]


class Pair(NamedTuple):
    head: str
    tail: str
    kind: str
    """As written: `related`, `newer` or `unrelated`. Or drawn by chance: `drawn related`, `unsure` or `unrelated`."""
    part: str

    @property
    def is_related(self) -> bool | None:
        return None if self.kind.endswith("unsure") else not self.kind.endswith("unrelated")


class Labelled(NamedTuple):
    pair: Pair
    route: Route
    truths: list[bool]
    on_record: list[bool]
    verdict: str
    """`sound`, `senseless` or `false`."""
    first_verdict: str
    """Before a second, stricter reading of the paths that were called sound."""
    written: bool
    """Whether the labeller wrote it, and no search proposed it."""

    def candidate(self) -> Candidate:
        steps = zip(map(parse_written, self.route[1::2]), self.on_record, strict=True)
        hops = [Hop(relation, inverse, 1.0 if known else None) for (relation, inverse), known in steps]
        return Candidate("given", 0.0, list(self.route[::2]), hops)


def pairs(part: Part) -> list[Pair]:
    return [pair for pair in _pairs().values() if pair.part == part]


def paths(part: Part) -> list[Labelled]:
    return [
        Labelled(
            pair,
            tuple(route),
            [mark == "T" for mark in truths],
            [mark == "T" for mark in known],
            verdict,
            first,
            by == "labeller",
        )
        for head, tail, verdict, first, truths, known, by, *route in _rows("paths.tsv")
        if (pair := _pairs()[head, tail]).part == part
    ]


def written_facts() -> list[Route]:
    """For training only. None joins a calibration or test pair."""
    return list(map(tuple, _rows("facts.tsv")))


@cache
def _pairs() -> dict[tuple[str, str], Pair]:
    return {(row[0], row[1]): Pair(*row) for row in _rows("pairs.tsv")}


def _rows(name: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in (FOLDER / name).read_text("utf-8").splitlines()[1:])
