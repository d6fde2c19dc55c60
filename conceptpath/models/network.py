"""What an encoder is made of, whether it comes from a checkpoint or from the cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from torch import nn

from conceptpath.models.tokens import Joiner


class Network(NamedTuple):
    model: Any
    """From padded tokens to a tuple that starts with the sentence vectors."""
    labels: nn.Linear
    joiner: Joiner
    knows_entailment: bool
    fresh: frozenset[str] = frozenset()
    """The weights that the checkpoint lacked."""
    save: Callable[[Any, nn.Linear, Path], None] | None = None
    """Writes `model` and `labels` as a checkpoint."""
