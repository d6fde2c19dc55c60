"""The recipe of the ready story model."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.special import expit, logit

from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.adapters import check_adapter_run, save_adapter, tune_adapter
from conceptpath.tasks.entailment.model import Entailer
from conceptpath.tasks.entailment.runs import judge, without_fold
from conceptpath.tasks.story.everyday import everyday_stories, with_asides
from conceptpath.tasks.story.reader import Story
from conceptpath.tasks.story.task import StoryTask, stretches

# Refusing a sound story is the worse mistake.
SOUND_TO_PASS = 0.95
SHIFTS = np.linspace(2, -8, 101).tolist()


def train_adapter(tuning: Tuning, given: Sequence[Story], out: Path, fold: int = 0) -> None:
    """On the everyday stories, as written and with an aside, and on all but one fold of those given."""
    check_adapter_run(tuning, out)
    task, everyday = StoryTask(), everyday_stories("training")
    given, _ = without_fold(task, given, fold)
    every = [*everyday, *with_asides(everyday, "training", 1), *given]
    learnt, _ = split_for_training(every, task.groups(every), tuning.recipe.fraction, 0)
    model = task.untuned(tuning.new_encoder())
    # Each distinct pair counts once, or the openings that variants share would outweigh the breaks.
    examples = [example._replace(weight=1.0) for example in task.examples(model, learnt, tuning.recipe.seed)]
    tokens = sum(example.length for example in examples)
    tuning.report(f"Training on {len(examples):,} pairs, of {tokens:,} tokens.")
    adapter = tune_adapter(tuning, model, examples)
    shift = _shift(task, model) if tuning.leads else 0.0
    adapter["labels.bias"][task.sought] += shift
    counts = {"everyday": len(everyday), "given": len(given)}
    save_adapter(tuning, out, task.name, task, adapter, learnt=counts, shift=shift)


def _shift(task: StoryTask, model: Entailer) -> float:
    """The largest change to the log odds of a conflict that lets enough of the sound calibration stories pass."""
    sound = [story for story in everyday_stories("calibration") if story.label]
    odds = [logit([sentence.conflict for sentence in verdict.sentences]) for verdict in judge(task, model, sound)]

    def passing(shift: float) -> float:
        return fmean(min(stretches(expit(story + shift).tolist())) >= 0.5 for story in odds)

    return round(float(next((shift for shift in SHIFTS if passing(shift) >= SOUND_TO_PASS), SHIFTS[-1])), 1)
