"""Linear layers whose weights are laid out for the processor once.

PyTorch otherwise does that in every call, which for a few short sentences takes longer than the product itself.
"""

import torch
from torch import Tensor, nn

USUAL_ROWS = 128


class PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self._weight.dtype)
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")  # type: ignore[no-any-return]


def pack_linears(model: nn.Module) -> None:
    """With the operators that PyTorch's own compiler uses for this. The model can then no longer be tuned or saved."""
    if torch.backends.mkldnn.is_available():
        # By name, so that each layer's own weights are freed as soon as it is replaced.
        for name in [name for name, _ in model.named_modules()]:
            layer = model.get_submodule(name)
            if isinstance(layer, nn.Linear) and layer.weight.is_cpu:
                model.set_submodule(name, PackedLinear(layer))
