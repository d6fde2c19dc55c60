"""GPT-2 with what the generator adds to it: embeddings for the marks, and the read-outs."""

from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptpath.generator.examples import UNKNOWN, Batch, Targets
from conceptpath.generator.spelling import Spelling

if TYPE_CHECKING:
    from transformers import GPT2Model

# Which concept comes next is mostly chance, so its gradient is noisy and is weighted down.
LOSS_WEIGHTS = {
    "word": 0.15,
    "ends": 0.5,
    "holds": 1.0,
    "linked": 1.5,
    "near": 0.5,
    "arrival": 1.0,
    "onward": 0.3,
    "refuted": 2.0,
}


class Readings(NamedTuple):
    """Logits. The fields of `Targets` say what each means."""

    ends: Tensor
    holds: Tensor
    linked: Tensor
    near: Tensor
    arrival: Tensor
    onward: Tensor


class Additions(nn.Module):
    vocabulary: Tensor
    center: Tensor
    spread: Tensor

    def __init__(self, width: int, labels: int, vocabulary: Tensor) -> None:
        super().__init__()
        self.marks = nn.Embedding(2 + labels, width)
        self.readout = nn.Linear(width, 4 + 2 * labels)
        self.word_bias = nn.Parameter(torch.zeros(len(vocabulary)))
        nn.init.zeros_(self.readout.weight)
        nn.init.zeros_(self.readout.bias)
        self.register_buffer("vocabulary", vocabulary)
        # A few of GPT-2's output dimensions are hundreds of times larger than the rest.
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def embed(self, tokens: Tensor, words: Tensor) -> Tensor:
        """Tokens of any shape -> (..., width). Those past the end of `words` are marks."""
        count = len(words)
        marks = self.marks((tokens - count).clamp(min=0))
        # Sparse, or tuning every weight would fill a second gradient of the whole table at each step.
        plain = functional.embedding(tokens.clamp(max=count - 1), words, sparse=True)
        return torch.where((tokens >= count)[..., None], marks, plain)

    def read(self, states: Tensor) -> Readings:
        logits = self.readout((states - self.center) / self.spread).float()  # (..., 4 + 2 * labels)
        # Four of (...), and two of (..., labels).
        return Readings(*logits[..., :4].unbind(-1), *logits[..., 4:].chunk(2, -1))


class PathModel(nn.Module):
    """The generator as it trains."""

    def __init__(self, base: "GPT2Model", spelling: Spelling, vocabulary: Tensor) -> None:
        super().__init__()
        self.base = base
        self.additions = Additions(base.config.n_embd, len(spelling.labels), vocabulary)
        with torch.no_grad():
            for mark, tokens in zip(self.additions.marks.weight, spelling.marks_in_words(), strict=True):
                mark.copy_(base.wte.weight[tokens].mean(0))

    def add_adapter(self, rank: int) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        targets = ["c_attn", "c_proj", "c_fc"]
        config = LoraConfig(r=rank, lora_alpha=rank, target_modules=targets, fan_in_fan_out=True)
        inject_adapter_in_model(config, self.base)

    @torch.no_grad()
    def standardise(self, batch: Batch) -> None:
        states = self.states(batch)[batch.positions > 0]  # (tokens, width)
        self.additions.center.copy_(states.mean(0))
        self.additions.spread.copy_(4 * states.std(0).nan_to_num(1).clamp(min=0.05))

    def states(self, batch: Batch) -> Tensor:
        embedded = self.additions.embed(batch.tokens, self.base.wte.weight)
        output = self.base(
            inputs_embeds=embedded, position_ids=batch.positions, attention_mask=batch.mask, use_cache=False
        )
        states: Tensor = output.last_hidden_state  # (rows, length, width)
        return states

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        targets = dict(zip(Targets._fields, batch.targets.flatten(0, 1).unbind(-1), strict=True))
        # Picking rows waits for a GPU, so it is done once, before the GPU has work. Other losses are masked.
        [written] = (targets["word"] != UNKNOWN).nonzero(as_tuple=True)
        states = self.states(batch).flatten(0, 1)  # (rows * length, width)
        readings = self.additions.read(states)._asdict()
        losses = {name: _loss(readings[name], targets[name]) for name in readings}
        losses["refuted"] = _refutation_loss(readings["arrival"], targets["refuted"])
        # In float32: GPT-2's logits are near -100, where bfloat16 has steps of a half.
        with torch.autocast(states.device.type, enabled=False):
            words = functional.embedding(self.additions.vocabulary, self.base.wte.weight)  # (words, width)
            logits = functional.linear(states[written].float(), words, self.additions.word_bias)  # (written, words)
        losses["word"] = _loss(logits, targets["word"][written])
        loss = torch.stack([LOSS_WEIGHTS[name] * value for name, value in losses.items()]).sum() / batch.walks
        right = readings["arrival"].argmax(-1) == targets["arrival"]
        accuracy = right.sum() / (targets["arrival"] != UNKNOWN).sum()
        links = losses["linked"].detach() / (targets["linked"] != UNKNOWN).sum()
        return {"loss": loss, "relation accuracy": accuracy, "link loss": links}


def _loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Summed over the tokens that have a target. `logits` are (tokens,) or (tokens, choices)."""
    if logits.ndim == 1:
        known = (wanted != UNKNOWN).float()
        return functional.binary_cross_entropy_with_logits(logits, wanted * known, known, reduction="sum")
    return functional.cross_entropy(logits, wanted, ignore_index=UNKNOWN, reduction="sum")


def _refutation_loss(logits: Tensor, refuted: Tensor) -> Tensor:
    others = logits.scatter(1, refuted.clamp(min=0)[:, None], -1e4)
    return torch.where(refuted != UNKNOWN, logits.logsumexp(1) - others.logsumexp(1), 0).sum()
