"""DeBERTa-v3 with weights that no longer change, on a CPU. It needs no `transformers`, which takes seconds to import.

Only attention sees a batch as padded rows: padding is a third of a batch of short statements.
"""

from collections import defaultdict
from typing import Any, Self

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn.functional import gelu

from conceptpath.models.checkpoints import Weights
from conceptpath.models.deberta import NearAttention
from conceptpath.models.quantising import QuantisedLinear


class Shape(BaseModel):
    """Under the names of a checkpoint's configuration."""

    num_hidden_layers: int
    layer_norm_eps: float
    pad_token_id: int | None


class FrozenDeberta(nn.Module):
    """Its layers have the checkpoint's names, so the same adapters fit both."""

    deberta: Any
    pooler: Any

    def __init__(self, config: Shape, tensors: Weights) -> None:
        """`tensors` are used, not copied. They are a `state_dict`, in which layers may have their 8-bit parts."""
        super().__init__()
        self.config = config
        layers: defaultdict[str, Weights] = defaultdict(dict)
        for name, value in tensors.items():
            layer, _, part = name.rpartition(".")
            layers[layer][part] = value
        for name in sorted(layers, key=lambda name: name.count(".")):
            self._holder(name).add_module(name.rpartition(".")[2], self._layer(name, layers[name]))

    @classmethod
    def of(cls, model: Any) -> Self | None:
        """If `model` is a classifier that computes the same. Its positions have been fixed."""
        config, embeddings, stack = model.config, model.base_model.embeddings, model.base_model.encoder
        extras = stack.conv, embeddings.position_embeddings, embeddings.token_type_embeddings, embeddings.embed_proj
        if any(extras) or {config.hidden_act, config.pooler_hidden_act} != {"gelu"} or model.device.type != "cpu":
            return None
        unused = "deberta.encoder.rel_embeddings.", "deberta.encoder.LayerNorm."
        tensors = {name: value for name, value in model.state_dict().items() if not name.startswith(unused)}
        tensors["deberta.encoder.distances"] = stack.get_rel_pos(torch.empty(config.max_position_embeddings, 0))
        return cls(Shape.model_validate(config, from_attributes=True), tensors)

    @property
    def in_8_bits(self) -> bool:
        return any(isinstance(part, QuantisedLinear) for part in self.modules())

    def get_input_embeddings(self) -> nn.Embedding:
        return self.deberta.embeddings.word_embeddings  # type: ignore[no-any-return]

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        real, length, stack = attention_mask, input_ids.shape[1], self.deberta.encoder
        places = real.flatten().nonzero()[:, 0]  # (tokens,)
        slots = real.flatten().cumsum(0).view_as(real) - 1  # (rows, length): padding repeats the row's last token.
        given = {"relative_pos": stack.distances[:, :length, :length], "slots": slots}
        norm, words = self.deberta.embeddings.LayerNorm, self.get_input_embeddings()
        states = norm(words(input_ids.flatten()[places]).to(norm.weight.dtype))  # (tokens, width)
        for number in range(self.config.num_hidden_layers):
            layer = stack.layer.get_submodule(str(number))
            attended = layer.attention.self(states, real[:, None, None], **given)[0]
            if number < self.config.num_hidden_layers - 1:
                attended = attended.flatten(0, 1)[places]
            else:  # A classifier reads only each row's first state.
                attended, states = attended[:, 0], states[slots[:, 0]]
            states = _added(layer.attention.output, attended, states)
            states = _added(layer.output, gelu(layer.intermediate.dense(states)), states)
        return (gelu(self.pooler.dense(states)),)

    def _holder(self, name: str) -> nn.Module:
        holder: nn.Module = self
        for step in name.split(".")[:-1]:
            if not hasattr(holder, step):
                holder.add_module(step, nn.Module())
            holder = holder.get_submodule(step)
        return holder

    def _layer(self, name: str, parts: Weights) -> nn.Module:
        layer: nn.Module
        if "product" in parts:
            return QuantisedLinear(parts)
        if "weight" not in parts:
            layer = NearAttention.shaped_for(parts["key_proj_positions"]) if name.endswith(".self") else nn.Module()
            for part, value in parts.items():
                layer.register_buffer(part, value)
            return layer
        if name.endswith("word_embeddings"):
            return nn.Embedding.from_pretrained(parts["weight"])  # type: ignore[no-any-return]
        if name.endswith("LayerNorm"):
            layer = nn.LayerNorm(len(parts["weight"]), self.config.layer_norm_eps)
        else:
            layer = _Linear(parts["weight"].shape[1], len(parts["weight"]), device="meta")
        layer.load_state_dict(parts, assign=True)
        return layer.requires_grad_(False)


class _Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Its weights are given. Drawing any, even on the meta device, takes a second of imports."""


def _added(output: Any, change: Tensor, states: Tensor) -> Tensor:
    return output.LayerNorm(output.dense(change) + states)  # type: ignore[no-any-return]
