"""Short texts as unit vectors, whose products say how alike they are.

MiniLM is computed here from its weights: importing `transformers` would be a third of a command's time.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from conceptpath.base.errors import ModelUnavailable, first_line
from conceptpath.models.devices import choose_device, has_bfloat16
from conceptpath.models.pins import pinned_file, pinned_weights

EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS, WIDTH, EPSILON = 6, 12, 384, 1e-12
BATCH, MOST_TOKENS = 512, 32


class Embedder:
    def __init__(self, device: str = "auto") -> None:
        self._device = choose_device(device)
        dtype = torch.bfloat16 if has_bfloat16(self._device) else torch.float32
        try:
            self._tokenizer = Tokenizer.from_file(pinned_file(EMBEDDINGS, "tokenizer.json"))
            weights = load_file(pinned_weights(EMBEDDINGS))
        except Exception as error:  # `tokenizers` raises nothing narrower.
            raise ModelUnavailable(f"The model {EMBEDDINGS} could not be loaded: {first_line(error)}.") from error
        self._weights = {name: value.to(self._device, dtype) for name, value in weights.items()}
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width)"""
        spelt = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(spelt)), key=lambda place: len(spelt[place]))
        vectors = np.empty((len(spelt), WIDTH), np.float32)
        for start in range(0, len(order), BATCH):
            places = order[start : start + BATCH]
            width = len(spelt[places[-1]])
            ids = torch.tensor([spelt[at] + [-1] * (width - len(spelt[at])) for at in places], device=self._device)
            states = self._states(ids.clamp(min=0), ids >= 0)  # (texts, tokens, width)
            vectors[places] = functional.normalize((states.float() * (ids >= 0)[..., None]).sum(1)).cpu().numpy()
        return vectors

    def _states(self, ids: Tensor, real: Tensor) -> Tensor:
        words, kinds, positions = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "token_type", "position")
        )
        states = self._norm("embeddings", words[ids] + kinds[0] + positions[: ids.shape[1]])
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            query, key, value = (
                self._linear(f"{layer}.attention.self.{name}", states).unflatten(2, (HEADS, -1)).transpose(1, 2)
                for name in ("query", "key", "value")
            )
            attended = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            change = self._linear(f"{layer}.attention.output.dense", attended.transpose(1, 2).flatten(2))
            states = self._norm(f"{layer}.attention.output", change + states)
            inner = functional.gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._norm(f"{layer}.output", self._linear(f"{layer}.output.dense", inner) + states)
        return states

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(inputs, (WIDTH,), weight, bias, EPSILON)
