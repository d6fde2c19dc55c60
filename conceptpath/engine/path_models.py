"""The networks behind paths, as one object that may live in another process."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from conceptpath.generator.jobs import Description, Job, Outcome


class ModelChoice(NamedTuple):
    generator: Path
    device: str = "auto"
    precision: str = "auto"
    cache: Path | None = None


class PathModels:
    def __init__(self, choice: ModelChoice) -> None:
        from conceptpath.generator.inference import PathGenerator

        self._generator = PathGenerator.load(*choice)

    def describe(self) -> Description:
        return self._generator.description

    def know(self, concepts: Sequence[str]) -> None:
        self._generator.know(concepts)

    def generate(self, jobs: Sequence[Job]) -> list[Outcome]:
        return self._generator.run(jobs)
