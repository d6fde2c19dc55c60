"""DeBERTa's attention, over the relative positions that a batch can reach.

The stock module projects all 512 of them and copies the result for every sequence, which on short
inputs takes as long as the rest of the model. It also computes padding, a third of a batch of short statements.
"""

from typing import Any, cast

from torch import Tensor, cat, finfo, nn, no_grad
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Encoder, DisentangledSelfAttention


class NearAttention(DisentangledSelfAttention):
    fixed: dict[str, Tensor] | None = None
    """Once the weights no longer change: all positions, under the name of each projection."""

    def by_head(self, projected: Tensor) -> Tensor:
        """Heads come first, so that one product serves all the sequences of a head."""
        return projected.unflatten(-1, (self.num_attention_heads, -1)).movedim(-2, 0).contiguous()  # type: ignore[no-any-return]

    def forward(self, states: Tensor, mask: Tensor, *_: Any, **given: Any) -> tuple[Tensor, None]:  # type: ignore[override]
        rows, length = len(mask), mask.shape[-1]
        # The position that each distance uses, from the farthest behind to the farthest ahead.
        buckets = (given["relative_pos"][0] + self.pos_ebd_size).clamp(0, 2 * self.pos_ebd_size - 1)
        places = cat([buckets[:, 0].flip(0), buckets[0, 1:]])  # (2 * length - 1,)
        scale = (3 * self.attention_head_size) ** -0.5

        def at_distances(name: str, order: Tensor) -> Tensor:
            """(heads, 2 * length, head width)"""
            order = cat([order, order[:1]])
            if self.fixed:
                return self.fixed[name][:, order].mul_(scale)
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


class Unpadded(DebertaV2Encoder):
    """Only attention sees a batch as padded rows. Gives each row's first state, which is all a classifier reads."""

    def forward(self, padded: Tensor, real: Tensor, **_: Any) -> BaseModelOutput:  # type: ignore[override]
        stack: Any = self  # The library gives its parts no types.
        given = {"relative_pos": stack.get_rel_pos(padded), "rel_embeddings": stack.get_rel_embedding()}
        places = real.flatten().nonzero()[:, 0]  # (tokens,)
        slots = real.flatten().cumsum(0).view_as(real) - 1  # (rows, length): padding repeats the row's last token.
        states = padded.flatten(0, 1)[places]  # (tokens, width)
        for layer in stack.layer:
            attended = layer.attention.self(states, real[:, None, None], slots=slots, **given)[0]
            if layer is stack.layer[-1]:
                states = layer.attention.output(attended[:, :1], states[slots[:, :1]])  # (rows, 1, width)
            else:
                states = layer.attention.output(attended.flatten(0, 1)[places], states)
            states = layer.output(layer.intermediate(states), states)
        return BaseModelOutput(last_hidden_state=states, hidden_states=(states,))


@no_grad()
def freeze_deberta(model: nn.Module) -> Unpadded | None:
    """For weights that no longer change. Gives the stack of layers, if it now skips padding."""
    stack: Any = next((module for module in model.modules() if type(module) is DebertaV2Encoder), None)
    if stack is None or not isinstance(stack.layer[0].attention.self, NearAttention):
        return None
    positions = stack.get_rel_embedding()
    for attention in (layer.attention.self for layer in stack.layer):
        names = "query_proj", "key_proj"
        attention.fixed = {name: attention.by_head(getattr(attention, name)(positions)) for name in names}
    if stack.conv is not None or not positions.is_cpu:
        return None
    stack.__class__ = Unpadded
    return cast(Unpadded, stack)


def use_near_attention(model: nn.Module) -> None:
    """Only where it computes the same: DeBERTa v2 and v3 as published."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention and module.relative_attention:  # noqa: SIM102
            if module.share_att_key and {"c2p", "p2c"} <= set(module.pos_att_type):
                module.__class__ = NearAttention
