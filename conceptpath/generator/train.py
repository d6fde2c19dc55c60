"""Fine-tuning GPT-2 on walks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device, set_seed

from conceptpath.base.errors import BadFile, GeneratorUnavailable
from conceptpath.base.files import sha256
from conceptpath.base.hashing import text_hash
from conceptpath.generator.base_model import base_digest, check_base, load_base
from conceptpath.generator.calibration import calibrate, true_and_false_pairs
from conceptpath.generator.examples import Examples
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.model import PathModel
from conceptpath.generator.roles import RoleCounts, count_roles, roles_of
from conceptpath.generator.saved import GENERATOR, GeneratorRecord, Training
from conceptpath.generator.spelling import Spelling, reverse
from conceptpath.graph.walk_files import Walk, read_record, read_walks
from conceptpath.models import loop
from conceptpath.models.checkpoints import trained_parameters

ADAPTER_RATE = 6e-4
FULL_RATE = 1e-4
ADDITIONS_RATE = 2e-3
# An adapter's second matrix starts at zero, and learns best at a higher rate than its first.
UP_MATRIX_BOOST = 3
# At the full rate, a short run would first undo much of what a trained generator knows.
CONTINUED = 0.15
CALIBRATION_PAIRS = 2000


@dataclass(frozen=True)
class Recipe:
    base: str = "openai-community/gpt2"
    rank: int | None = 16
    """Of the adapter. None tunes every weight."""
    batch_size: int = 32
    learning_rate: float | None = None
    seed: int = 0
    start: Path | None = None
    """A generator to go on from. Its base model and rank are then used."""


def prepare(
    walks: Sequence[Walk],
    recipe: Recipe,
    labels: Sequence[str] = (),
    vocabulary: Sequence[int] = (),
    mistakes: Sequence[Walk] = (),
) -> tuple[PathModel, Spelling, Examples, str]:
    """An untrained model, its spelling and batches, and the digest of its base.

    It has room for `labels` and `vocabulary`, besides those of the walks.
    """
    set_seed(recipe.seed)
    base, tokenizer = load_base(recipe.base)
    digest = base_digest(base)
    used = {label for walk in walks for label in walk[1::2]}.union(labels)
    spelling = Spelling(tokenizer, base.config.vocab_size, sorted(used | set(map(reverse, used))))
    examples = Examples(walks, spelling, recipe.batch_size, recipe.seed, vocabulary, mistakes)
    model = PathModel(base, spelling, torch.tensor(examples.vocabulary, dtype=torch.int64))
    if recipe.rank:
        model.add_adapter(recipe.rank)
    return model, spelling, examples, digest


@torch.no_grad()
def inherit(model: PathModel, labels: list[str], record: GeneratorRecord, tensors: dict[str, torch.Tensor]) -> None:
    """Take over what a generator has learnt. Relations and words that it lacks start as they would have."""
    own = model.state_dict()
    for name in own.keys() & tensors.keys():
        if name.startswith("base.") or name in ("additions.center", "additions.spread"):
            own[name].copy_(tensors[name])

    def rows(names: list[str]) -> dict[str, list[Any]]:
        readouts = [*range(4), *((kind, name) for kind in ("arrival", "onward") for name in names)]
        return {"marks.weight": [0, 1, *names], "readout.weight": readouts, "readout.bias": readouts}

    now = rows(labels) | {"word_bias": own["additions.vocabulary"].tolist()}
    before = rows(record.labels) | {"word_bias": tensors["additions.vocabulary"].tolist()}
    for name, keys in now.items():
        places = {key: place for place, key in enumerate(before[name])}
        shared = [place for place, key in enumerate(keys) if key in places]
        own[f"additions.{name}"][shared] = tensors[f"additions.{name}"][[places[keys[place]] for place in shared]]


def parameter_groups(model: PathModel, recipe: Recipe) -> list[dict[str, Any]]:
    usual = ADAPTER_RATE if recipe.rank else FULL_RATE
    rate = recipe.learning_rate or usual * (CONTINUED if recipe.start else 1)
    tuned = [(name, value) for name, value in model.base.named_parameters() if value.requires_grad]
    return [
        {"params": list(model.additions.parameters()), "lr": ADDITIONS_RATE * rate / usual},
        {"params": [value for name, value in tuned if "lora_B" not in name], "lr": rate},
        {"params": [value for name, value in tuned if "lora_B" in name], "lr": rate * UP_MATRIX_BOOST},
    ]


def train_generator(
    files: Sequence[Path],
    recipe: Recipe,
    budget: loop.Budget,
    out: Path,
    checkpoints: Path,
    device: str = "auto",
    report: Callable[[str], None] = print,
) -> GeneratorRecord | None:
    """Train, calibrate and save. With no budget, one pass over the walks. Only the main process returns a record."""
    accelerator = loop.start(device)
    if out.is_dir():
        raise BadFile(out, "this is a folder, and a generator is one file, such as generator.safetensors.")
    out.parent.mkdir(parents=True, exist_ok=True)
    walks = [walk for file in files for walk in read_walks(file)]
    records = [read_record(file) for file in files]
    splits = {record.holdout if record else None for record in records}
    if parent := recipe.start and GENERATOR.load(recipe.start):
        recipe = replace(recipe, base=parent[0].base, rank=parent[0].rank)
        splits.add(parent[0].training.holdout)
    holdout = splits.pop() if len(splits) == 1 else None
    labels, vocabulary = (parent[0].labels, parent[1]["additions.vocabulary"].tolist()) if parent else ((), ())
    mistakes = [mistake for made in records if made for mistake in made.mistakes]
    model, spelling, examples, digest = prepare(walks, recipe, labels, vocabulary, mistakes)
    if parent:
        check_base(parent[0], digest)
        inherit(model, spelling.labels, *parent)
    else:
        model.to(accelerator.device).standardise(send_to_device(examples.batch(0), accelerator.device))

    walks_per_step = recipe.batch_size * accelerator.num_processes
    if not budget.steps and not budget.minutes:
        budget = loop.Budget(steps=-(-len(walks) // walks_per_step))
    # Named after everything but the budget, so that a stopped run may be resumed with more or less.
    run = text_hash(
        f"{[sha256(file) for file in files]} {recipe} {parent and parent[0].digest} {digest} {walks_per_step}"
    )
    checkpoint = checkpoints / f"generator-{run:016x}.safetensors"
    at = loop.train(accelerator, model, parameter_groups(model, recipe), examples.batch, budget, checkpoint, report)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None

    training = Training(
        walks=len(walks), seen=at.steps * walks_per_step, steps=at.steps, seconds=at.seconds, holdout=holdout
    )
    record = GeneratorRecord(
        base=recipe.base, base_digest=digest, rank=recipe.rank, labels=spelling.labels, training=training
    )
    graphs = [made.outline for made in records if made and made.outline]
    if parent:
        record.calibration, graphs = parent[0].calibration, parent[0].graphs + graphs
    record.graphs = list({outline.digest: outline for outline in graphs}.values())
    tensors = saved_tensors(model, walks, spelling.labels, roles_of(parent[1], parent[0].labels) if parent else None)
    if holdout and records[0] and records[0].calibration:
        report("Fitting the confidence on the calibration pairs.")
        true, false = true_and_false_pairs(records[0].calibration, walks, CALIBRATION_PAIRS)
        generator = PathGenerator(record, tensors, str(accelerator.device))
        of_true, of_false = (generator.read_pairs([(pair[0], pair[2]) for pair in pairs]) for pairs in (true, false))
        record.calibration = calibrate(of_true, of_false, record.calibration)
    GENERATOR.save(out, record, tensors)
    checkpoint.unlink()
    return record


def saved_tensors(
    model: PathModel, walks: Sequence[Walk], labels: Sequence[str], roles: RoleCounts | None = None
) -> dict[str, torch.Tensor]:
    additions = {f"additions.{name}": value for name, value in model.additions.state_dict().items()}
    tensors = {name: value.cpu() for name, value in (trained_parameters(model) | additions).items()}
    if not all(value.isfinite().all() for value in tensors.values()):
        raise GeneratorUnavailable("Training diverged, so nothing was saved. Use a lower --learning-rate.")
    halved = {name: value.half() for name, value in tensors.items() if "lora_" in name}
    return tensors | halved | count_roles(walks, labels, roles or Counter())
