"""DeBERTa's linear layers in 8 bits, for processors without bfloat16."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from conceptpath.models.checkpoints import Weights
from conceptpath.models.int8 import Int8Linear, quantise


class QuantisedLinear(nn.Module):
    def __init__(self, parts: Weights) -> None:
        super().__init__()
        self._product = Int8Linear(**parts)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs)


@torch.no_grad()
def quantise_layers(model: nn.Module, depth: int, run_sample: Callable[[], object]) -> Weights:
    """Gives the new layers' parts. Each layer is replaced as `run_sample` reaches it, in one batch."""
    # These make a few tokens enormous. In 8 bits they pick other tokens, and some verdicts turn.
    exact = {f"deberta.encoder.layer.{number}.output.dense" for number in range(depth // 6)} | {"pooler.dense"}
    names = {part: name for name, part in model.named_modules() if isinstance(part, nn.Linear) and name not in exact}
    tensors: Weights = {}

    def replace(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        name, parts = names.pop(layer), quantise(layer.weight.T, layer.bias, inputs[0])
        model.set_submodule(name, QuantisedLinear(parts))
        tensors.update({f"{name}.{part}": value for part, value in parts.items()})

    for layer in names:
        layer.register_forward_pre_hook(replace)
    run_sample()
    return tensors
