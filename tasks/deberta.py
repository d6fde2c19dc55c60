"""DeBERTa's attention, over the relative positions that a batch can reach.

The stock module projects all 512 of them and copies the result for every sequence, which on short
inputs takes as long as the rest of the model.
"""

from typing import Any

from torch import Tensor, finfo, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class NearAttention(DisentangledSelfAttention):
    def forward(self, states: Tensor, mask: Tensor, *_: Any, **given: Any) -> tuple[Tensor, None]:  # type: ignore[override]
        rows, length, _width = states.shape
        reach = min(length, self.pos_ebd_size)
        positions = self.pos_dropout(given["rel_embeddings"][self.pos_ebd_size - reach : self.pos_ebd_size + reach])
        distances = (given["relative_pos"][0] + reach).clamp(0, 2 * reach - 1)

        def by_head(projection: nn.Module, inputs: Tensor) -> Tensor:
            # Heads come first, so that one product serves all the sequences of a head.
            projected: Tensor = projection(inputs).unflatten(-1, (self.num_attention_heads, -1))
            return projected.movedim(-2, 0).contiguous()

        def against_positions(content: Tensor, projection: nn.Module, places: Tensor) -> Tensor:
            scores = (content.flatten(1, 2) @ by_head(projection, positions).mT).unflatten(1, (rows, length))
            return scores.gather(-1, places.expand(*scores.shape[:-1], length))  # type: ignore[no-any-return]

        query, key, value = (by_head(part, states) for part in (self.query_proj, self.key_proj, self.value_proj))
        scores = query @ key.mT + against_positions(query, self.key_proj, distances)
        scores += against_positions(key, self.query_proj, distances.T).mT
        scores *= (3 * self.attention_head_size) ** -0.5
        weights = scores.masked_fill_(mask[:, 0] == 0, finfo(scores.dtype).min).softmax(-1)
        return (self.dropout(weights) @ value).movedim(0, -2).flatten(2), None


def use_near_attention(model: nn.Module) -> None:
    """Only where it computes the same: DeBERTa v2 and v3 as published."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention and module.relative_attention:  # noqa: SIM102
            if module.share_att_key and {"c2p", "p2c"} <= set(module.pos_att_type):
                module.__class__ = NearAttention
