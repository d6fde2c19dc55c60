"""The one premise-and-hypothesis model that dialogues and stories share."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from conceptpath.base.progress import Advance
from conceptpath.models.encoder import Encoder
from conceptpath.models.labels import LABELS
from conceptpath.models.tokens import Tokens
from conceptpath.models.tuning import TaskModel


class Example(NamedTuple):
    windows: tuple[Tokens, ...]
    """The label holds if it holds in any of them."""
    holds: bool
    weight: float = 1.0

    @property
    def length(self) -> int:
        return sum(len(tokens.ids) for tokens in self.windows)


class Entailer(TaskModel):
    """Whether one of the three labels holds, against the other two. An entailment checkpoint needs no tuning."""

    def __init__(self, encoder: Encoder, label: int) -> None:
        super().__init__()
        self.encoder, self._label = encoder, label

    def forward(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        odds = self._log_odds([tokens for example in examples for tokens in example.windows])
        best = torch.stack([windows.max() for windows in odds.split([len(example.windows) for example in examples])])
        truths, weights = best.new_tensor([(example.holds, example.weight) for example in examples]).T
        return {"loss": functional.binary_cross_entropy_with_logits(best, truths, weights)}

    @torch.no_grad()
    def chances(self, inputs: Sequence[Sequence[Tokens]], advance: Advance | None = None) -> list[list[float]]:
        """In the shape of `inputs`. All are scored together, in batches of like length."""
        if not (every := [tokens for some in inputs for tokens in some]):
            return [[] for _ in inputs]
        chances = self._log_odds(every, advance).double().sigmoid()
        return [some.tolist() for some in chances.split(list(map(len, inputs)))]

    def _log_odds(self, pairs: Sequence[Tokens], advance: Advance | None = None) -> Tensor:
        logits = self.encoder.logits(self.encoder(pairs, advance))
        others = [label for label in range(len(LABELS)) if label != self._label]
        return logits[:, self._label] - logits[:, others].logsumexp(1)
