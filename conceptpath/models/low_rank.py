"""An adapter beside layers that no longer change. They may compute in 8 bits, and serve other adapters too."""

from copy import copy
from typing import Any

import torch
from torch import Tensor, nn

from conceptpath.models.int8 import Int8Linear, quantise
from conceptpath.models.recipe import RANK, SCALE


class LowRank(nn.Module):
    """Its two parts are named as peft names them, so one function merges either kind of adapter."""

    def __init__(self, layer: nn.Module, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layer = layer
        self.lora_A, self.lora_B = nn.Linear(inputs, RANK, bias=False), nn.Linear(RANK, outputs, bias=False)
        nn.init.zeros_(self.lora_B.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.layer(inputs) + self.lora_B(SCALE * self.lora_A(inputs))  # type: ignore[no-any-return]


def twin[Part: nn.Module](module: Part) -> Part:
    """It has the same weights, but its parts can be replaced without touching the original's."""
    other = copy(module)
    other._modules = {name: part and twin(part) for name, part in module._modules.items()}
    return other


def with_gradient(layer: nn.Module, weight: Tensor) -> nn.Module:
    """`layer` multiplies by `weight`, which is (outputs, inputs)."""
    return layer if isinstance(layer, nn.Linear) else _BothWays(layer, weight)


class _BothWays(nn.Module):
    """An 8-bit layer whose gradient is an 8-bit product too, fitted to the first gradient that it meets."""

    def __init__(self, layer: nn.Module, weight: Tensor) -> None:
        super().__init__()
        self.layer = layer
        self._back: Tensor | Int8Linear = weight.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self)  # type: ignore[no-any-return]

    def back(self, gradient: Tensor) -> Tensor:
        rows = gradient.flatten(0, -2)
        if isinstance(self._back, Tensor):
            # With both signs, so that nothing is centred: gradients differ too much in size for one centre.
            sample = nn.functional.normalize(torch.cat([rows, -rows]), eps=1e-30)
            parts = quantise(self._back, torch.zeros(self._back.shape[1]), sample)
            self._back = Int8Linear(**parts | {name: torch.zeros_like(parts[name]) for name in ("bias", "offset")})
        return self._back(rows).unflatten(0, gradient.shape[:-1])  # type: ignore[no-any-return]


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, both: _BothWays) -> Tensor:
        context.both = both
        return both.layer(inputs.detach())  # type: ignore[no-any-return]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.both.back(gradients[0]), None
