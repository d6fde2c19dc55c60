"""The recipe of the ready story model."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.special import expit, logit

from conceptpath.base.errors import InvalidRequest
from conceptpath.models.checkpoints import Weights, trained_parameters
from conceptpath.models.folds import grouped_folds
from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.entailment.model import Entailer
from conceptpath.tasks.entailment.runs import judge
from conceptpath.tasks.story.everyday import everyday_stories, with_asides
from conceptpath.tasks.story.reader import Story
from conceptpath.tasks.story.saved import ADAPTER, AdapterRecord
from conceptpath.tasks.story.task import StoryTask, stretches

FOLDS = 5
# Refusing a sound story is the worse mistake.
SOUND_TO_PASS = 0.95
SHIFTS = np.linspace(2, -8, 101).tolist()


class _Adapted(Entailer):
    adapter: Weights

    def begin_tuning(self) -> None:
        self.encoder.begin_tuning(head=False)

    def end_tuning(self) -> None:
        self.adapter = {name: value.half().cpu() for name, value in trained_parameters(self.encoder).items()}
        self.encoder.end_tuning()


def without_first_fold(stories: Sequence[Story]) -> tuple[list[Story], list[Story]]:
    """The stories to learn from, and the first of the folds that `cross-validate` makes."""
    held = set(grouped_folds([int(bool(story.label)) for story in stories], StoryTask().groups(stories), FOLDS)[0])
    return [story for at, story in enumerate(stories) if at not in held], [stories[at] for at in sorted(held)]


def train_adapter(tuning: Tuning, given: Sequence[Story], out: Path) -> None:
    """On the everyday stories, as written and with an aside, and on four fifths of those given."""
    if tuning.recipe.full or out.suffix != ".safetensors":
        raise InvalidRequest("An adapter is trained without --full, and the name of its file ends in .safetensors.")
    task, everyday, (given, _) = StoryTask(), everyday_stories("training"), without_first_fold(given)
    every = [*everyday, *with_asides(everyday, "training", 1), *given]
    learnt, _ = split_for_training(every, task.groups(every), tuning.recipe.fraction, 0)
    model = _Adapted(task.untuned(tuning.new_encoder()).encoder, task.sought)
    # Each distinct pair counts once, or the openings that variants share would outweigh the breaks.
    examples = [example._replace(weight=1.0) for example in task.examples(model, learnt, tuning.recipe.seed)]
    tokens = sum(example.length for example in examples)
    tuning.report(f"Training on {len(examples):,} pairs, of {tokens:,} tokens.")
    tuning.tune(model, examples, None)
    if tuning.leads:
        shift = _shift(task, model)
        model.adapter["labels.bias"][task.sought] += shift
        record = AdapterRecord(
            encoder=tuning.recipe.encoder,
            settings=task.model_dump(mode="json"),
            recipe=asdict(tuning.recipe),
            stories={"everyday": len(everyday), "given": len(given)},
            shift=shift,
        )
        ADAPTER.save(out, record, model.adapter)
    tuning.forget()
    tuning.report(f"Saved the adapter in {out}.")


def _shift(task: StoryTask, model: Entailer) -> float:
    """The largest change to the log odds of a conflict that lets enough of the sound calibration stories pass."""
    sound = [story for story in everyday_stories("calibration") if story.label]
    odds = [logit([sentence.conflict for sentence in verdict.sentences]) for verdict in judge(task, model, sound)]

    def passing(shift: float) -> float:
        return fmean(min(stretches(expit(story + shift).tolist())) >= 0.5 for story in odds)

    return round(float(next((shift for shift in SHIFTS if passing(shift) >= SOUND_TO_PASS), SHIFTS[-1])), 1)
