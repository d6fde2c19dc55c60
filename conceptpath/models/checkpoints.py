"""A run's state in one safetensors file, so that a killed run can go on. Nothing is pickled."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import orjson
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from conceptpath.base.errors import BadFile
from conceptpath.base.files import replacing

Weights = dict[str, torch.Tensor]


def tensor_of(content: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(content), dtype=torch.uint8)


def save_with_texts(tensors: Weights, texts: dict[str, str], path: Path) -> None:
    encoded = {name: tensor_of(text.encode()) for name, text in texts.items()}
    try:
        save_file({name: value.contiguous() for name, value in tensors.items()} | encoded, path)
    except SafetensorError as error:
        raise OSError(error) from error


def load_with_texts(path: Path, *texts: str) -> tuple[Weights, list[bytes]]:
    tensors = load_file(path)
    return tensors, [tensors.pop(name).numpy().tobytes() for name in texts]


@dataclass
class Position:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    """Of each step."""
    checks: list[dict[str, float]] = field(default_factory=list)
    """The step, accuracy and merit at each look at the examples set aside."""

    @property
    def best_check(self) -> int:
        return max(range(len(self.checks)), key=lambda place: self.checks[place]["merit"], default=-1)


def trained_parameters(model: torch.nn.Module) -> Weights:
    return {name: value.detach() for name, value in model.named_parameters() if value.requires_grad}


def save_checkpoint(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, at: Position, best: Weights
) -> None:
    parts = {"model": trained_parameters(model), "best": best} | optimizer.state_dict()["state"]
    tensors = {f"{owner}/{name}": value for owner, part in parts.items() for name, value in part.items()}
    with replacing(path) as scratch:
        try:
            save_file(tensors, scratch, {"position": orjson.dumps(asdict(at)).decode()})
        except SafetensorError as error:
            raise BadFile(path, f"cannot be written ({error}). The last checkpoint is whole.") from None


def load_checkpoint(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> tuple[Position, Weights]:
    """Where the run had come to, and the weights at its best check."""
    if not path.exists():
        return Position(), {}
    try:
        parts: defaultdict[str, Weights] = defaultdict(dict)
        for key, value in load_file(path).items():
            owner, _, name = key.partition("/")
            parts[owner][name] = value
        if parts["model"].keys() != trained_parameters(model).keys():
            raise KeyError
        model.load_state_dict(parts.pop("model"), strict=False)
        best = parts.pop("best", {})
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(n): s for n, s in parts.items()}})
        with safe_open(path, "pt") as file:
            return Position(**orjson.loads(file.metadata()["position"])), best
    except (SafetensorError, KeyError, ValueError, TypeError, RuntimeError):
        raise BadFile(path, "the checkpoint is damaged or from another model. Delete it to start afresh.") from None
