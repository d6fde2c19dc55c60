"""A run's state in one safetensors file, so that a killed run can go on. Nothing is pickled."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

import orjson
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from conceptpath.base.errors import BadFile
from conceptpath.base.files import replacing


@dataclass
class Position:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0


def trained_parameters(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.detach() for name, value in model.named_parameters() if value.requires_grad}


def save_checkpoint(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, at: Position) -> None:
    tensors = {f"model/{name}": value for name, value in trained_parameters(model).items()}
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    with replacing(path) as scratch:
        save_file(tensors, scratch, {"position": orjson.dumps(asdict(at)).decode()})


def load_checkpoint(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Position:
    if not path.exists():
        return Position()
    try:
        parts: defaultdict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in load_file(path).items():
            owner, _, name = key.partition("/")
            parts[owner][name] = value
        if parts["model"].keys() != trained_parameters(model).keys():
            raise KeyError
        model.load_state_dict(parts.pop("model"), strict=False)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(n): s for n, s in parts.items()}})
        with safe_open(path, "pt") as file:
            return Position(**orjson.loads(file.metadata()["position"]))
    except (SafetensorError, KeyError, ValueError, TypeError, RuntimeError):
        raise BadFile(path, "the checkpoint is damaged or from another model. Delete it to start afresh.") from None
