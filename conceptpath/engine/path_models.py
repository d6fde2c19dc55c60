"""The networks behind paths, as one object that may live in another process."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.hashing import text_hash
from conceptpath.generator import jobs
from conceptpath.judge import saved
from conceptpath.judge.statements import Statement

if TYPE_CHECKING:
    from conceptpath.generator.inference import PathGenerator
    from conceptpath.judge.model import Judge
    from conceptpath.models.embedder import Embedder


class ModelChoice(NamedTuple):
    generator: Path = jobs.READY
    judge: Path = saved.READY
    device: str = "auto"
    precision: str = "auto"
    """The generator's."""
    cache: Path | None = None


class Loaded(NamedTuple):
    generator: jobs.Description
    judge: saved.JudgeRecord

    @property
    def judge_fingerprint(self) -> str:
        return f"{text_hash(f'{self.judge.digest} {self.judge.calibration}'):016x}"


class PathModels:
    """Each network loads when it is first needed."""

    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice

    def describe(self, load_all: bool = True) -> Loaded:
        description = self._generator.description
        if load_all:
            self.embed([])
        return Loaded(description, self._judge.record if load_all else saved.JUDGE.header(self._choice.judge)[0])

    def know(self, concepts: Sequence[str]) -> None:
        self._generator.know(concepts)

    def generate(self, asked: Sequence[jobs.Job]) -> list[jobs.Outcome]:
        return self._generator.run(asked)

    def read(self, statements: Sequence[Statement]) -> list[float]:
        return self._judge.read(statements)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embedder(texts)

    @cached_property
    def _generator(self) -> "PathGenerator":
        from conceptpath.generator.inference import PathGenerator

        choice = self._choice
        return PathGenerator.load(choice.generator, choice.device, choice.precision, choice.cache)

    @cached_property
    def _judge(self) -> "Judge":
        from conceptpath.judge.model import Judge

        return Judge.load(self._choice.judge, self._choice.device, self._choice.cache)

    @cached_property
    def _embedder(self) -> "Embedder":
        from conceptpath.models.embedder import Embedder

        return Embedder(device=self._choice.device)
