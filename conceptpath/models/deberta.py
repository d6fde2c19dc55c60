"""DeBERTa's attention, over the relative positions that a batch can reach.

The stock module projects all 512 of them and copies the result for every sequence, which on short
inputs takes as long as the rest of the model.
"""

from typing import Any, Self

from torch import Tensor, cat, finfo, nn, no_grad

POSITIONED = "query_proj", "key_proj"


class NearAttention(nn.Module):
    """It takes the place of the stock module's class, whose names it keeps."""

    num_attention_heads: int
    attention_head_size: int
    pos_ebd_size: int
    query_proj: nn.Module
    key_proj: nn.Module
    value_proj: nn.Module
    dropout: nn.Module
    pos_dropout: nn.Module

    @classmethod
    def shaped_for(cls, positions: Tensor) -> Self:
        """With no layers yet. `positions` are as `fix_positions` makes them."""
        attention = cls()
        attention.num_attention_heads, span, attention.attention_head_size = positions.shape
        attention.pos_ebd_size, attention.dropout = span // 2, nn.Identity()
        return attention

    def by_head(self, projected: Tensor) -> Tensor:
        """Heads come first, so that one product serves all the sequences of a head."""
        return projected.unflatten(-1, (self.num_attention_heads, -1)).movedim(-2, 0).contiguous()  # type: ignore[no-any-return]

    def forward(self, states: Tensor, mask: Tensor, *_: Any, **given: Any) -> tuple[Tensor, None]:
        rows, length = len(mask), mask.shape[-1]
        # The position that each distance uses, from the farthest behind to the farthest ahead.
        buckets = (given["relative_pos"][0] + self.pos_ebd_size).clamp(0, 2 * self.pos_ebd_size - 1)
        places = cat([buckets[:, 0].flip(0), buckets[0, 1:]])  # (2 * length - 1,)
        scale = (3 * self.attention_head_size) ** -0.5

        def at_distances(name: str, order: Tensor) -> Tensor:
            """(heads, 2 * length, head width)"""
            order = cat([order, order[:1]])
            if (fixed := self._buffers.get(f"{name}_positions")) is not None:
                return fixed[:, order].mul_(scale)
            first = self.pos_ebd_size - min(length, self.pos_ebd_size)
            positions = self.pos_dropout(given["rel_embeddings"][first : 2 * self.pos_ebd_size - first])
            return self.by_head(getattr(self, name)(positions))[:, order - first].mul(scale)

        def against_positions(content: Tensor, name: str, order: Tensor) -> Tensor:
            """Each token is scored against every distance. Rows cut one shorter then line up by partner, uncopied."""
            padded = at_distances(name, order)
            scores = (content.flatten(1, 2) @ padded.mT).view(len(content), rows, -1)
            return scores[..., length - 1 : -1].unflatten(-1, (length, -1))[..., :length]  # type: ignore[no-any-return]

        parts = self.query_proj, self.key_proj, self.value_proj
        query, key, value = (self.by_head(part(states)[given.get("slots", ...)]) for part in parts)
        scores = (query * scale) @ key.mT
        scores += against_positions(query, "key_proj", places)
        # Copying a transposed tensor and then adding it is four times as fast as adding it as it is.
        scores += against_positions(key, "query_proj", places.flip(0)).mT.contiguous()
        scores += (mask[:, 0, :1] == 0) * scores.new_tensor(finfo(scores.dtype).min / 2)
        return (self.dropout(scores.softmax(-1)) @ value).movedim(0, -2).flatten(2), None


@no_grad()
def fix_positions(model: Any) -> bool:
    """For weights that no longer change: project all positions once. Gives whether `model` has any."""
    attentions = [module for module in model.modules() if isinstance(module, NearAttention)]
    if not attentions:
        return False
    positions = model.base_model.encoder.get_rel_embedding()
    for attention in attentions:
        for name in POSITIONED:
            attention.register_buffer(f"{name}_positions", attention.by_head(getattr(attention, name)(positions)))
    return True


def use_near_attention(model: Any) -> None:
    """Only where it computes the same: DeBERTa v2 and v3 as published."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention

    for module in model.modules():
        if type(module) is DisentangledSelfAttention and module.relative_attention:  # noqa: SIM102
            if module.share_att_key and {"c2p", "p2c"} <= set(module.pos_att_type):
                module.__class__ = NearAttention  # type: ignore[assignment]
