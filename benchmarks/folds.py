"""A ready model's recipe over all five grouped folds. The ready model is the first; each other one is trained anew.

`--task dialogue` takes one to two hours of one core, and `--task story` five or more. Each fold's adapter is kept in
`--keep`, so a run that is stopped goes on from there. `--folds` ends it after so many, two at least.
"""

from functools import partial
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.harness import arguments, show
from conceptpath.base.settings import Settings
from conceptpath.models.recipe import Recipe
from conceptpath.models.tuning import Tuning
from conceptpath.tasks.adapters import adapter_record, ready_adapter, shared_encoders
from conceptpath.tasks.dialogue import adapting as dialogue_recipe
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import FOLDS, metrics, without_fold
from conceptpath.tasks.story import adapting as story_recipe
from conceptpath.tasks.story.reader import read_stories
from conceptpath.tasks.story.task import StoryTask

KEEP = Path.home() / ".cache/conceptpath-benchmarks/folds"
TASKS = {
    "dialogue": (DialogueTask, dialogue_recipe, read_dialogues, "conversation/dialogues.json"),
    "story": (StoryTask, story_recipe, read_stories, "stories/stories.json"),
}


def main():
    options = arguments(__doc__, task="dialogue", folds=FOLDS, keep=str(KEEP))
    kind, recipe, read, file = TASKS[options.task]
    items, ready, frozen = read(options.data / file, True), ready_adapter(kind.name), shared_encoders(Settings().home)
    record, keep = adapter_record(ready, kind.name), Path(options.keep)
    tested, verdicts, accuracies = [], [], []
    for fold in range(options.folds):
        adapter = keep / f"{kind.name}-{record.digest}-{fold}.safetensors" if fold else ready
        if not adapter.exists():
            tuning = Tuning(Recipe(**record.recipe), keep, partial(print, flush=True))
            recipe.train_adapter(tuning, items, adapter, fold)
        task, model = kind.load(adapter, "cpu", frozen)
        tested += (held := without_fold(task, items, fold)[1])
        verdicts += (own := task.judge(model, held))
        accuracies.append(metrics(task, held, own)["accuracy"])
        show(f"fold {fold + 1}", f"{accuracies[-1]:.1%} of {len(held)}")
    show("accuracy", f"{fmean(accuracies):.1%} ± {stdev(accuracies):.1%}")
    show("pooled", ", ".join(f"{name} {value:.3g}" for name, value in metrics(task, tested, verdicts).items()))


if __name__ == "__main__":
    main()
