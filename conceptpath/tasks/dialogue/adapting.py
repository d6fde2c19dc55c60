"""The recipe of the ready dialogue model."""

from collections.abc import Sequence
from pathlib import Path

from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.adapters import check_adapter_run, save_adapter, tune_adapter
from conceptpath.tasks.dialogue.everyday import everyday_dialogues
from conceptpath.tasks.dialogue.reader import Dialogue
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import without_fold


def train_adapter(tuning: Tuning, given: Sequence[Dialogue], out: Path, fold: int = 0) -> None:
    """On the everyday chats, and on all but one fold of the dialogues given."""
    check_adapter_run(tuning, out)
    task, everyday = DialogueTask(), everyday_dialogues("training")
    given, _ = without_fold(task, given, fold)
    learnt, _ = split_for_training(every := [*everyday, *given], task.groups(every), tuning.recipe.fraction, 0)
    model = task.untuned(tuning.new_encoder())
    examples = task.examples(model, learnt, tuning.recipe.seed)
    tuning.report(f"Training on {len(examples):,} pairs, of {sum(example.length for example in examples):,} tokens.")
    adapter = tune_adapter(tuning, model, examples)
    save_adapter(tuning, out, task.name, task, adapter, learnt={"everyday": len(everyday), "given": len(given)})
