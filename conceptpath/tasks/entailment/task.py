"""What a task adds to the entailment core: its input and its metrics. The rest is the same for both."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol, Self

from pydantic import BaseModel

from conceptpath.base.errors import ModelUnavailable
from conceptpath.base.progress import Advance
from conceptpath.client.tasks import Verdict
from conceptpath.models.encoder import Encoder
from conceptpath.tasks.adapters import Frozen, frozen_encoder, is_adapter, load_adapter
from conceptpath.tasks.entailment.model import Entailer, Example
from conceptpath.tasks.folders import read_record


class Labelled(Protocol):
    @property
    def id(self) -> str | int: ...
    @property
    def label(self) -> bool | None: ...


class Task[Item: Labelled, Result: Verdict](BaseModel, ABC):
    """Its fields are the settings that a model is saved with."""

    name: ClassVar[str]
    sought: ClassVar[int]
    """Which of the three entailment labels it asks about."""

    @abstractmethod
    def examples(self, model: Entailer, items: Sequence[Item], seed: int) -> list[Example]:
        """To learn from. `model` is not tuned yet."""

    @abstractmethod
    def judge(self, model: Entailer, items: Sequence[Item], advance: Advance | None = None) -> list[Result]: ...

    @abstractmethod
    def groups(self, items: Sequence[Item]) -> list[str]:
        """Items of one group are never split between training and testing."""

    def more_metrics(self, items: Sequence[Item], verdicts: Sequence[Result]) -> dict[str, float]:
        return {}

    def untuned(self, encoder: Encoder) -> Entailer:
        if not encoder.knows_entailment:
            raise ModelUnavailable(
                f"The encoder has no entailment labels. Tune it with `conceptpath {self.name} train` or `nli train`."
            )
        return Entailer(encoder, self.sought)

    @classmethod
    def load(cls, saved: Path, device: str = "auto", frozen: Frozen = frozen_encoder) -> tuple[Self, Entailer]:
        """A folder from `train`, or a file from `train-adapter`."""
        if not is_adapter(saved):
            task = cls.model_validate(read_record(saved, cls.name).settings)
            return task, Entailer(Encoder(str(saved), device), cls.sought)
        settings, encoder = load_adapter(saved, cls.name, device, frozen)
        return cls.model_validate(settings), Entailer(encoder, cls.sought)
