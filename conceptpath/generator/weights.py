"""A fine-tuned GPT-2 as plain tensors, which is all that decoding needs, and as it is cached."""

from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor

from conceptpath.models.checkpoints import load_with_texts, save_with_texts

# Change this with what the tensors mean, so that cached ones are made again.
LAYOUT = 1
# PyTorch's name for each GELU's approximation.
ACTIVATIONS = {"gelu": "none", "gelu_pytorch_tanh": "tanh"}


class Shape(BaseModel):
    words: int
    width: int
    heads: int
    scalings: list[float]
    """Of each layer's attention scores."""
    epsilon: float
    activation: str


class Weights(NamedTuple):
    shape: Shape
    tensors: dict[str, Tensor]
    """Under GPT-2's own names, and `words` for the matrix that scores the generator's vocabulary."""
    tokenizer: Tokenizer

    def part(self, name: str) -> dict[str, Tensor]:
        prefix = f"{name}."
        return {key.removeprefix(prefix): value for key, value in self.tensors.items() if key.startswith(prefix)}

    def save(self, path: Path) -> None:
        texts = {"shape": self.shape.model_dump_json(), "tokenizer": self.tokenizer.to_str()}
        save_with_texts(self.tensors, texts, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, (shape, tokenizer) = load_with_texts(path, "shape", "tokenizer")
        return cls(Shape.model_validate_json(shape), tensors, Tokenizer.from_buffer(tokenizer))
