"""A choice's paths, pooled by attention from its sentence vector."""

from base64 import b64decode
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from conceptpath.tasks.qa.fetching import FoundPath

SLOTS = 5
# Few of a static path's features are set. Scaled up, they are learnt as fast as a dense vector's.
STATIC_SCALE = 5.0

Slots = Mapping[int, FoundPath]


class PathPool(nn.Module):
    """Softmax of `c . tanh(W p + b)` over a choice's paths. It starts as an even pool that adds nothing."""

    def __init__(self, path_width: int, sentence_width: int) -> None:
        super().__init__()
        self.project, self.score = nn.Linear(path_width, sentence_width), nn.Linear(path_width, 1, bias=False)
        for weights in self.parameters():
            nn.init.zeros_(weights)

    def vectors(self, paths: Sequence[tuple[int, FoundPath]]) -> Tensor:
        raise NotImplementedError

    def forward(self, sentences: Tensor, choices: Sequence[Slots]) -> tuple[Tensor, Tensor]:
        """Each choice's share of the final linear layer, and the attention on each of its slots."""
        filled = torch.tensor([[slot in paths for slot in range(SLOTS)] for paths in choices], device=sentences.device)
        vectors = sentences.new_zeros(*filled.shape, self.project.in_features)
        vectors[filled] = self.vectors([item for paths in choices for item in sorted(paths.items())])
        with torch.autocast(sentences.device.type, enabled=False):
            logits = (self.project(vectors).tanh() * sentences[:, None]).sum(-1) * sentences.shape[-1] ** -0.5
            attention = logits.masked_fill(~filled, -1e9).softmax(-1) * filled
            return self.score((attention[..., None] * vectors).sum(1))[:, 0], attention


class StaticPool(PathPool):
    """A static path's vector says which relation each hop has. It needs no generator."""

    def __init__(self, steps: Sequence[str], sentence_width: int) -> None:
        self._places = {step: place for place, step in enumerate(steps, 3)}
        super().__init__(3 + len(steps), sentence_width)

    def vectors(self, paths: Sequence[tuple[int, FoundPath]]) -> Tensor:
        features = np.zeros((len(paths), self.project.in_features), np.float32)
        for row, (slot, path) in zip(features, paths, strict=True):
            row[:3] = path.relatedness, slot == 0, len(path.steps) == 1
            row[[self._places[step] for step in path.steps if step in self._places]] = 1
        return torch.from_numpy(STATIC_SCALE * features).to(self.score.weight.device)


class GeneratedPool(PathPool):
    """The generator's vectors, standardised: a few of GPT-2's dimensions would otherwise drown the rest."""

    mean: Tensor
    spread: Tensor

    def __init__(self, path_width: int, sentence_width: int) -> None:
        super().__init__(path_width, sentence_width)
        self.register_buffer("mean", torch.zeros(path_width))
        self.register_buffer("spread", torch.ones(path_width))

    def fit(self, paths: Sequence[FoundPath]) -> None:
        if len(paths) > 1:
            vectors = self._decoded(paths)
            self.mean, self.spread = vectors.mean(0), (vectors.std(0) + 1e-3) * vectors.shape[1] ** 0.5

    def vectors(self, paths: Sequence[tuple[int, FoundPath]]) -> Tensor:
        return (self._decoded([path for _, path in paths]) - self.mean) / self.spread

    def _decoded(self, paths: Sequence[FoundPath]) -> Tensor:
        numbers = np.frombuffer(b"".join(b64decode(path.vector or "") for path in paths), "<f2")
        return torch.from_numpy(numbers.astype(np.float32).reshape(len(paths), len(self.mean))).to(self.mean.device)


def vector_width(path: FoundPath) -> int:
    return len(b64decode(path.vector or "")) // 2
