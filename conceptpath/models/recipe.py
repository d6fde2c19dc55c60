"""How an encoder is tuned. Nothing here needs PyTorch."""

from dataclasses import dataclass

DEFAULT_ENCODER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
# Of every adapter.
RANK, SCALE = 16, 2


@dataclass(frozen=True)
class Recipe:
    encoder: str = DEFAULT_ENCODER
    epochs: float = 1.0
    batch_size: int = 8
    learning_rate: float | None = None
    full: bool = False
    seed: int = 0
    fraction: float = 1.0
    """Of the training file."""
    device: str = "auto"
