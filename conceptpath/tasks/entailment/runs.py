"""Training, cross-validation, evaluation and prediction, for either task."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import orjson

from conceptpath.base.files import replacing
from conceptpath.base.progress import progress
from conceptpath.client.tasks import Verdict
from conceptpath.models.checkpoints import Position
from conceptpath.models.folds import grouped_folds
from conceptpath.models.loop import Score
from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.entailment.model import Entailer
from conceptpath.tasks.entailment.task import Labelled, Task
from conceptpath.tasks.folders import check_destination, finish_run

SET_ASIDE = 0.1
FOLDS = 5


def train[Item: Labelled, Result: Verdict](
    tuning: Tuning, task: Task[Item, Result], items: Sequence[Item], out: Path
) -> None:
    check_destination(out)
    model, at = _tuned(tuning, task, items, task.groups(items))
    finish_run(tuning, out, task.name, model, at, task)


def cross_validate[Item: Labelled, Result: Verdict](
    tuning: Tuning, task: Task[Item, Result], items: Sequence[Item], folds: int, untuned: bool
) -> dict[str, Any]:
    """Accuracy is the mean over folds. The other figures are of the pooled out-of-fold verdicts."""
    groups, verdicts, accuracies = task.groups(items), dict[int, Result](), []
    fixed = task.untuned(tuning.new_encoder()) if untuned else None
    for number, test in enumerate(grouped_folds([int(bool(item.label)) for item in items], groups, folds), 1):
        rest = sorted(set(range(len(items))) - set(test))
        model = fixed or _tuned(tuning, task, [items[place] for place in rest], [groups[place] for place in rest])[0]
        verdicts |= zip(test, judge(task, model, [items[place] for place in test]), strict=True)
        accuracies.append(fmean(verdicts[place].label == items[place].label for place in test))
        tuning.report(f"Fold {number} of {folds}: {accuracies[-1]:.1%} of {len(test):,}.")
    tuning.forget()
    pooled = metrics(task, items, [verdicts[place] for place in range(len(items))])
    del pooled["accuracy"]
    return {"accuracy": fmean(accuracies), "accuracy_std": stdev(accuracies), "folds": accuracies, **pooled}


def without_fold[Item: Labelled, Result: Verdict](
    task: Task[Item, Result], items: Sequence[Item], fold: int = 0
) -> tuple[list[Item], list[Item]]:
    """Those to learn from, and one of the folds that `cross-validate` makes by default."""
    held = set(grouped_folds([int(bool(item.label)) for item in items], task.groups(items), FOLDS)[fold])
    return [item for at, item in enumerate(items) if at not in held], [items[at] for at in sorted(held)]


def judge[Item: Labelled, Result: Verdict](
    task: Task[Item, Result], model: Entailer, items: Sequence[Item]
) -> list[Result]:
    with progress("Scoring", 1) as advance:
        return task.judge(model, items, advance)


def metrics[Item: Labelled, Result: Verdict](
    task: Task[Item, Result], items: Sequence[Item], verdicts: Sequence[Result]
) -> dict[str, Any]:
    by_label: dict[bool | None, list[bool]] = {}
    for item, verdict in zip(items, verdicts, strict=True):
        by_label.setdefault(item.label, []).append(verdict.label == item.label)
    return {
        "accuracy": sum(map(sum, by_label.values())) / len(items),
        "balanced_accuracy": fmean(map(fmean, by_label.values())),
        "majority_accuracy": max(map(len, by_label.values())) / len(items),
        **task.more_metrics(items, verdicts),
        "examples": len(items),
    }


def write_predictions[Item: Labelled, Result: Verdict](
    path: Path, items: Sequence[Item], verdicts: Sequence[Result]
) -> None:
    records = [{"id": i.id, "label": int(v.label), **v.model_dump()} for i, v in zip(items, verdicts, strict=True)]
    with replacing(path) as scratch:
        scratch.write_bytes(orjson.dumps(records, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _tuned[Item: Labelled, Result: Verdict](
    tuning: Tuning, task: Task[Item, Result], items: Sequence[Item], groups: Sequence[str]
) -> tuple[Entailer, Position]:
    learnt, aside = split_for_training(items, groups, tuning.recipe.fraction, SET_ASIDE)
    model = Entailer(tuning.new_encoder(), task.sought)

    def score() -> Score:
        verdicts = task.judge(model, aside)
        figures = metrics(task, aside, verdicts)
        chances = (v.probability if i.label else 1 - v.probability for i, v in zip(aside, verdicts, strict=True))
        return Score(figures["accuracy"], fmean(chances), figures["majority_accuracy"])

    examples = task.examples(model, learnt, tuning.recipe.seed)
    tuning.report(f"Training on {len(examples):,} pairs from {len(learnt):,} records; {len(aside):,} are set aside.")
    return model, tuning.tune(model, examples, score if aside else None)
