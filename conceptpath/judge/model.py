"""The judge's network: an entailment checkpoint under a low-rank adapter."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from conceptpath.base.errors import ModelUnavailable
from conceptpath.judge.saved import JUDGE, JudgeRecord
from conceptpath.judge.statements import SAMPLE, Statement
from conceptpath.models.checkpoints import Weights, trained_parameters
from conceptpath.models.embedder import Embedder
from conceptpath.models.encoder import Encoder
from conceptpath.models.labels import CONTRADICTION, ENTAILMENT
from conceptpath.models.prepared import prepared_encoder
from conceptpath.models.tokens import Tokens
from conceptpath.models.tuning import TaskModel

MOST_REMEMBERED = 200_000
SAMPLE_INPUTS = [[statement] for statement in SAMPLE]


class Example(NamedTuple):
    tokens: Tokens
    holds: bool

    @property
    def length(self) -> int:
        return len(self.tokens.ids)


class JudgeModel(TaskModel):
    def __init__(self, encoder: Encoder, adapter: Weights | None = None) -> None:
        """Tuning goes on from `adapter`, and leaves the new one in its place."""
        super().__init__()
        if not encoder.knows_entailment:
            raise ModelUnavailable("A judge builds on an entailment checkpoint, and this encoder is none.")
        self.encoder, self.adapter = encoder, adapter or {}

    def tokens(self, statement: Statement) -> Tokens:
        joiner = self.encoder.joiner
        return joiner.join([joiner.ids(statement)[: joiner.room(1)]])

    def logits(self, statements: Sequence[Tokens]) -> Tensor:
        logits = self.encoder.logits(self.encoder(statements))  # (statements, labels)
        return logits[:, ENTAILMENT] - logits[:, CONTRADICTION]

    def forward(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        logits = self.logits([example.tokens for example in examples])
        truths = logits.new_tensor([example.holds for example in examples])
        return {"loss": functional.binary_cross_entropy_with_logits(logits, truths)}

    def begin_tuning(self) -> None:
        self.encoder.begin_tuning(head=False)
        self.encoder.take_on(self.adapter)

    def end_tuning(self) -> None:
        self.adapter = {name: value.half().cpu() for name, value in trained_parameters(self.encoder).items()}
        self.encoder.end_tuning()


class Judge:
    """Statements in, logits out. A statement that is asked again gets the same answer, and costs nothing."""

    def __init__(self, record: JudgeRecord, model: JudgeModel) -> None:
        """`model` is frozen."""
        self.record, self._model = record, model
        self._remembered: OrderedDict[Statement, float] = OrderedDict()

    @classmethod
    def load(cls, path: Path, device: str = "auto", cache: Path | None = None) -> Self:
        record, adapter = JUDGE.load(path)
        return cls(record, JudgeModel(prepared_encoder(record.encoder, device, SAMPLE_INPUTS, adapter, cache)))

    @torch.inference_mode()
    def read(self, statements: Sequence[Statement]) -> list[float]:
        remembered = self._remembered
        if new := list({statement for statement in statements if statement not in remembered}):
            remembered.update(zip(new, self._model.logits(list(map(self._model.tokens, new))).tolist(), strict=True))
        logits = [remembered[statement] for statement in statements]
        while len(remembered) > MOST_REMEMBERED:
            remembered.popitem(last=False)
        return logits

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embedder(texts)

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(device=str(self._model.encoder.device))
