"""DeBERTa's attention, over the relative positions that a batch can reach.

The stock module projects all 512 of them and copies the result for every sequence, which on short
inputs takes as long as the rest of the model.
"""

from typing import Any

from torch import Tensor, cat, finfo, nn
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention

SHORT = 32


class NearAttention(DisentangledSelfAttention):
    fixed: dict[tuple[nn.Module, int], Tensor] | None = None
    """Once the weights no longer change: the projected positions, for each length up to `SHORT`."""

    def forward(self, states: Tensor, mask: Tensor, *_: Any, **given: Any) -> tuple[Tensor, None]:  # type: ignore[override]
        rows, length, _width = states.shape
        # The position that each distance uses, from the farthest behind to the farthest ahead.
        buckets = (given["relative_pos"][0] + self.pos_ebd_size).clamp(0, 2 * self.pos_ebd_size - 1)
        places = cat([buckets[:, 0].flip(0), buckets[0, 1:]])  # (2 * length - 1,)
        scale = (3 * self.attention_head_size) ** -0.5

        def by_head(projection: nn.Module, inputs: Tensor) -> Tensor:
            # Heads come first, so that one product serves all the sequences of a head.
            projected: Tensor = projection(inputs).unflatten(-1, (self.num_attention_heads, -1))
            return projected.movedim(-2, 0).contiguous()

        def at_distances(projection: nn.Module, order: Tensor) -> Tensor:
            """(heads, 2 * length, head width)"""
            if self.fixed is not None and (known := self.fixed.get((projection, length))) is not None:
                return known
            first = self.pos_ebd_size - min(length, self.pos_ebd_size)
            positions = self.pos_dropout(given["rel_embeddings"][first : 2 * self.pos_ebd_size - first])
            padded: Tensor = by_head(projection, positions)[:, functional.pad(order - first, (0, 1))] * scale
            if self.fixed is not None and length <= SHORT:
                self.fixed[projection, length] = padded
            return padded

        def against_positions(content: Tensor, projection: nn.Module, order: Tensor) -> Tensor:
            """Each token is scored against every distance. Rows cut one shorter then line up by partner, uncopied."""
            padded = at_distances(projection, order)
            scores = (content.flatten(1, 2) @ padded.mT).view(len(content), rows, -1)
            return scores[..., length - 1 : -1].unflatten(-1, (length, -1))[..., :length]  # type: ignore[no-any-return]

        query, key, value = (by_head(part, states) for part in (self.query_proj, self.key_proj, self.value_proj))
        scores = (query * scale) @ key.mT
        scores += against_positions(query, self.key_proj, places)
        # Copying a transposed tensor and then adding it is four times as fast as adding it as it is.
        scores += against_positions(key, self.query_proj, places.flip(0)).mT.contiguous()
        scores += (mask[:, 0, :1] == 0) * scores.new_tensor(finfo(scores.dtype).min / 2)
        return (self.dropout(scores.softmax(-1)) @ value).movedim(0, -2).flatten(2), None


def use_near_attention(model: nn.Module) -> None:
    """Only where it computes the same: DeBERTa v2 and v3 as published."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention and module.relative_attention:  # noqa: SIM102
            if module.share_att_key and {"c2p", "p2c"} <= set(module.pos_att_type):
                module.__class__ = NearAttention
