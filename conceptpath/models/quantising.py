"""DeBERTa's linear layers in 8 bits, for processors without bfloat16."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from conceptpath.models.deberta import Unpadded
from conceptpath.models.int8 import Int8Linear, quantise


class QuantisedLinear(nn.Module):
    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        self._product = Int8Linear(**quantise(layer.weight.T, layer.bias, sample.flatten(0, -2)))

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs.flatten(0, -2)).unflatten(0, inputs.shape[:-1])  # type: ignore[no-any-return]


@torch.no_grad()
def quantise_layers(stack: Unpadded, words: nn.Module, run_sample: Callable[[], object]) -> None:
    """`run_sample` passes typical inputs through the model in one batch. Each layer is replaced as it is reached."""
    # These make a few tokens enormous. In 8 bits they pick other tokens, and some verdicts turn.
    exact = {stack.get_submodule(f"layer.{number}.output.dense") for number in range(len(stack.layer) // 6)}
    names = {part: name for name, part in stack.named_modules() if isinstance(part, nn.Linear) and part not in exact}

    def replace(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        stack.set_submodule(names.pop(layer), QuantisedLinear(layer, inputs[0]))

    for layer in names:
        layer.register_forward_pre_hook(replace)
    run_sample()
    # In float32, the table of words would now be larger than all the rest.
    words.half().register_forward_hook(lambda _table, _ids, vectors: vectors.float())
