"""Short texts as unit vectors, whose products say how alike they are."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from conceptpath.base.errors import ModelUnavailable, first_line
from conceptpath.models.devices import choose_device, has_bfloat16
from conceptpath.models.pretrained import load_pretrained

EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"
BATCH, MOST_TOKENS = 512, 32


class Embedder:
    def __init__(self, name: str = EMBEDDINGS, device: str = "auto") -> None:
        self._device = choose_device(device)
        dtype = torch.bfloat16 if has_bfloat16(self._device) else torch.float32
        try:
            self._tokenizer = load_pretrained(AutoTokenizer, name).backend_tokenizer
            self._model = load_pretrained(AutoModel, name, dtype=dtype).to(self._device).eval()
        except (OSError, ValueError) as error:
            raise ModelUnavailable(f"The model {name} could not be loaded: {first_line(error)}.") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width)"""
        spelt = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(spelt)), key=lambda place: len(spelt[place]))
        vectors = np.empty((len(spelt), self._model.config.hidden_size), np.float32)
        for start in range(0, len(order), BATCH):
            places = order[start : start + BATCH]
            width = len(spelt[places[-1]])
            ids = torch.tensor([spelt[at] + [-1] * (width - len(spelt[at])) for at in places], device=self._device)
            states = self._model(ids.clamp(min=0), attention_mask=ids >= 0).last_hidden_state  # (texts, tokens, width)
            vectors[places] = functional.normalize((states.float() * (ids >= 0)[..., None]).sum(1)).cpu().numpy()
        return vectors
