"""A task's model as one small file: an adapter for an entailment checkpoint. The ready models are such files."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from conceptpath.base.caches import cache_folder
from conceptpath.base.errors import BadFile, InvalidRequest, ModelUnavailable
from conceptpath.models.checkpoints import Weights, trained_parameters
from conceptpath.models.encoder import Encoder
from conceptpath.models.prepared import Sample, prepared_encoder, sample_tokens
from conceptpath.models.saved_files import Record, SavedKind
from conceptpath.models.tuning import Example, TaskModel, Tuning

SUFFIX = ".safetensors"
# Model-written inputs of all three tasks, with " | " between their parts. 8-bit layers are fitted to them.
SAMPLE = Path(__file__).with_name("sample.txt")

type Frozen = Callable[[str, str], Encoder]
"""`frozen_encoder`, or what `shared_encoders` gives."""


class AdapterRecord(Record):
    format: int = 1
    task: str = "story"
    encoder: str
    settings: dict[str, Any]
    recipe: dict[str, Any]
    learnt: dict[str, int] = Field(validation_alias=AliasChoices("learnt", "stories"))
    """How many records it learnt from, by where they came from."""
    shift: float = 0.0
    """What calibration added to the log odds. The tensors include it."""


def ready_adapter(task: str) -> Path:
    return Path(__file__).parent / task / "ready" / f"adapter{SUFFIX}"


def is_adapter(model: Path) -> bool:
    return model.suffix == SUFFIX and not model.is_dir()


def adapter_record(file: Path, task: str) -> AdapterRecord:
    return _kind(task).header(file)[0]


def read_adapter(file: Path, task: str) -> tuple[AdapterRecord, Weights]:
    if not file.is_file():
        raise ModelUnavailable(f"{file}: there is no such file. `conceptpath {task} train-adapter` makes one.")
    record, adapter = _kind(task).load(file)
    if record.task != task:
        raise BadFile(file, f"this is a model from `conceptpath {record.task} train-adapter`, not from `{task}`.")
    return record, adapter


def frozen_encoder(name: str, device: str, folder: Path | None = None) -> Encoder:
    """As every task's adapters are trained beside it, so one can serve them all."""
    return prepared_encoder(name, device, _sample(), {}, folder)


def shared_encoders(home: Path) -> Frozen:
    """Each is loaded once, by way of the cache in `home`."""
    return cache(partial(frozen_encoder, folder=cache_folder(home)))


def load_adapter(file: Path, task: str, device: str, frozen: Frozen) -> tuple[dict[str, Any], Encoder]:
    """Its settings, and its encoder."""
    record, adapter = read_adapter(file, task)
    if not any("query" in name for name in adapter):
        return record.settings, frozen(record.encoder, device).under_adapter(adapter)
    # Freezing fixes what queries and keys make of positions, so an adapter that tunes them needs a copy of its own.
    return record.settings, prepared_encoder(record.encoder, device, _sample(), adapter, None)


def model_to_load(task: str, saved: Path | None, encoder: str | None, untuned: bool) -> Path | str:
    """From a command's options: a saved model, or the name of a checkpoint to use as it is."""
    if saved and (encoder or untuned):
        raise InvalidRequest(f"Give --model or {'--encoder' if encoder else '--untuned'}, not both.")
    ready = ready_adapter(task)
    return saved or encoder or (adapter_record(ready, task).encoder if untuned else ready)


def check_adapter_run(tuning: Tuning, out: Path) -> None:
    if tuning.recipe.full or not is_adapter(out):
        raise InvalidRequest(f"An adapter is trained without --full, and the name of its file ends in {SUFFIX}.")
    out.resolve().parent.mkdir(parents=True, exist_ok=True)


def tune_adapter(
    tuning: Tuning, model: TaskModel, examples: Sequence[Example], start: Weights | None = None
) -> Weights:
    """`start` is an adapter to go on from."""
    tuning.tune(adapting := _Adapting(model, start or {}), examples, None)
    return adapting.adapter


def save_adapter(tuning: Tuning, out: Path, task: str, settings: BaseModel, adapter: Weights, **more: Any) -> None:
    """From the leading process. `more` are the record's other fields."""
    if tuning.leads:
        recipe, shown = tuning.recipe, settings.model_dump(mode="json")
        record = AdapterRecord(task=task, encoder=recipe.encoder, settings=shown, recipe=asdict(recipe), **more)
        _kind(task).save(out, record, adapter)
    tuning.forget()
    tuning.report(f"Saved the adapter in {out}.")


def _kind(task: str) -> SavedKind[AdapterRecord]:
    return SavedKind(f"{task} adapter", AdapterRecord, ModelUnavailable)


def _sample() -> Sample:
    return [line.split(" | ") for line in SAMPLE.read_text("utf-8").splitlines()]


class _Adapting(TaskModel):
    adapter: Weights

    def __init__(self, model: TaskModel, start: Weights) -> None:
        super().__init__()
        self.encoder, self.model, self._start = model.encoder, model, start

    def forward(self, examples: Sequence[Example]) -> Any:
        return self.model(examples)

    def begin_tuning(self) -> None:
        self.encoder.begin_frozen_tuning(sample_tokens(self.encoder.joiner, _sample()))
        self.encoder.take_on(self._start)

    def end_tuning(self) -> None:
        self.adapter = {name: value.half().cpu() for name, value in trained_parameters(self.encoder).items()}
        self.encoder.end_tuning()
