"""The networks behind paths, as one object that may live in another process."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.hashing import text_hash
from conceptpath.generator import jobs
from conceptpath.judge import saved
from conceptpath.judge.statements import Statement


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
    def __init__(self, choice: ModelChoice) -> None:
        from conceptpath.generator.inference import PathGenerator
        from conceptpath.judge.model import Judge

        self._generator = PathGenerator.load(choice.generator, choice.device, choice.precision, choice.cache)
        self._judge = Judge.load(choice.judge, choice.device)

    def describe(self) -> Loaded:
        return Loaded(self._generator.description, self._judge.record)

    def know(self, concepts: Sequence[str]) -> None:
        self._generator.know(concepts)

    def generate(self, asked: Sequence[jobs.Job]) -> list[jobs.Outcome]:
        return self._generator.run(asked)

    def read(self, statements: Sequence[Statement]) -> list[float]:
        return self._judge.read(statements)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._judge.embed(texts)
