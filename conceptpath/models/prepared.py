"""Frozen encoders. Putting one in 8 bits takes ten times as long as reading it back, so a pinned one is cached."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import nn
from xxhash import xxh3_64

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.memory import release_memory
from conceptpath.models.checkpoints import Weights, load_with_texts, save_with_texts
from conceptpath.models.devices import choose_device, has_bfloat16
from conceptpath.models.encoder import Encoder
from conceptpath.models.frozen_deberta import FrozenDeberta, Shape
from conceptpath.models.network import Network
from conceptpath.models.pins import PINS
from conceptpath.models.tokens import Joiner, Tokens

# Change this with what the tensors mean, or how they are made, so that cached ones are made again.
LAYOUT = 1

type Sample = Sequence[Sequence[str]]
"""A dozen typical inputs, each in parts. 8-bit layers are fitted to them."""


class _Facts(BaseModel):
    shape: Shape
    window: int
    knows_entailment: bool


def prepared_encoder(name: str, device: str, sample: Sample, merged: Weights, cache: Path | None) -> Encoder:
    """`merged` is an adapter that becomes part of its weights."""
    where = choose_device(device)
    keeps = cache and name in PINS and where.type == "cpu" and not has_bfloat16(where)
    entry = cache / "encoders" / f"{_key(name, sample, merged)}.safetensors" if cache and keeps else None
    if entry and (file := cached(entry)):
        (encoder := Encoder(_load(file), device)).freeze()
        return encoder
    (encoder := Encoder(name, device)).merge_adapter(merged)
    if (tensors := encoder.freeze(sample_tokens(encoder.joiner, sample))) and entry:
        save_cached(entry, partial(_save, encoder, tensors))
    del tensors
    release_memory()
    return encoder


def sample_tokens(joiner: Joiner, sample: Sample) -> list[Tokens]:
    return [joiner.join([joiner.ids(part)[: joiner.room(2) // 2] for part in parts]) for parts in sample]


def _key(name: str, sample: Sample, merged: Weights) -> str:
    key = xxh3_64(repr((LAYOUT, PINS[name], sample, sorted(merged))).encode())
    for _, value in sorted(merged.items()):
        key.update(value.contiguous().view(torch.uint8).numpy().tobytes())
    return key.hexdigest()


def _save(encoder: Encoder, tensors: Weights, path: Path) -> None:
    joiner = encoder.joiner
    facts = _Facts(shape=encoder.model.config, window=joiner.window, knows_entailment=encoder.knows_entailment)
    texts = {"facts": facts.model_dump_json(), "tokenizer": joiner.tokenizer.to_str()}
    save_with_texts(tensors | encoder.labels.state_dict(prefix="labels."), texts, path)


def _load(file: Path) -> Network:
    tensors, (described, tokenizer) = load_with_texts(file, "facts", "tokenizer")
    facts = _Facts.model_validate_json(described)
    own = {name: tensors.pop(f"labels.{name}") for name in ("weight", "bias")}
    (labels := nn.Linear(own["weight"].shape[1], len(own["weight"]))).load_state_dict(own)
    joiner = Joiner(Tokenizer.from_buffer(tokenizer), facts.window)
    return Network(FrozenDeberta(facts.shape, tensors), labels, joiner, facts.knows_entailment)
