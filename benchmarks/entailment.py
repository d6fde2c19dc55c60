"""The ready dialogue and story models, against `transformers` and ONNX Runtime in batches sorted by length.

With `--accuracy ready` or `--accuracy untuned`, that dialogue model's accuracy on what it never saw instead.
"""

import random
from functools import partial

from benchmarks.harness import arguments, show
from benchmarks.task_peer import compare
from conceptpath.cli.entailment import judged
from conceptpath.tasks.adapters import ready_adapter
from conceptpath.tasks.dialogue.everyday import everyday_dialogues
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import metrics, without_fold
from conceptpath.tasks.statistics import accuracy_of
from conceptpath.tasks.story.premises import pairs_of
from conceptpath.tasks.story.reader import read_stories
from conceptpath.tasks.story.task import StoryTask


def accuracy(dialogues, untuned):
    fold, everyday = without_fold(DialogueTask(), dialogues)[1], everyday_dialogues("test")
    task, verdicts = judged(DialogueTask(), None, None, "cpu", fold + everyday, untuned)
    parts = ("the first fold of five", fold, verdicts[: len(fold)]), ("everyday", everyday, verdicts[len(fold) :])
    for name, items, some in parts:
        figures = metrics(task, items, some)
        right = accuracy_of([verdict.label == item.label for item, verdict in zip(items, some, strict=True)])
        show(name, f"{right}; balanced {figures['balanced_accuracy']:.1%}, majority {figures['majority_accuracy']:.1%}")


def inputs_of(task, joiner, item):
    if isinstance(task, StoryTask):
        return [pair.tokens for pair in pairs_of(joiner, item, task.premises)]
    return task.windows(joiner, item)


def main():
    options = arguments(__doc__, dialogues=12, stories=16, accuracy="")
    dialogues = read_dialogues(options.data / "conversation/dialogues.json", True)
    if options.accuracy:
        accuracy(dialogues, {"ready": False, "untuned": True}[options.accuracy])
        return
    # One of each family, since variants share pairs and those are scored only once.
    stories = {story.group: story for story in read_stories(options.data / "stories/stories.json", False)}
    for kind, unit, every in ((DialogueTask, "dialogues", dialogues), (StoryTask, "stories", list(stories.values()))):
        items = random.Random(0).sample(every, getattr(options, unit))
        task, model = kind.load(ready_adapter(kind.name), "cpu")
        inputs = [tokens for item in items for tokens in inputs_of(task, model.encoder.joiner, item)]
        compare(task.name, len(items), unit, partial(task.judge, model, items), inputs)


if __name__ == "__main__":
    main()
