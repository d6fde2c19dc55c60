"""The ready story model on stories that it never saw, and its time on a long story against a short one."""

import time
from statistics import fmean

from benchmarks.harness import arguments, show
from conceptpath.models.encoder import Encoder
from conceptpath.tasks.adapters import ready_adapter
from conceptpath.tasks.defaults import LARGE_ENCODER
from conceptpath.tasks.entailment.runs import metrics, without_fold
from conceptpath.tasks.story.everyday import everyday_stories, with_asides
from conceptpath.tasks.story.reader import Story, read_stories
from conceptpath.tasks.story.task import StoryTask

LONG = 12


def report(name, task, stories, verdicts):
    figures = metrics(task, stories, verdicts)
    sound, broken = (
        [(story, verdict) for story, verdict in zip(stories, verdicts, strict=True) if story.label == label]
        for label in (True, False)
    )
    show(
        name,
        f"{fmean(v.plausible for _, v in sound):.1%} of {len(sound)} sound pass, "
        f"{fmean(not v.plausible for _, v in broken):.1%} of {len(broken)} broken caught "
        f"({fmean(v.breakpoint == s.breakpoint for s, v in broken):.1%} at the breakpoint); "
        f"accuracy {figures['accuracy']:.1%} (majority {figures['majority_accuracy']:.1%}); "
        f"breakpoint F1 {figures['breakpoint_f1']:.1%}",
    )


def seconds(task, model, sentences):
    began = time.process_time()
    task.judge(model, [Story(sentences)])
    return time.process_time() - began


def main():
    options = arguments(__doc__, model="ready", asides=0)
    if options.model == "untuned":
        model = (task := StoryTask()).untuned(Encoder(LARGE_ENCODER, "cpu"))
    else:
        task, model = StoryTask.load(ready_adapter("story"), "cpu")
    everyday = everyday_stories("test")
    verdicts = task.judge(model, everyday)
    report("everyday, test split", task, everyday, verdicts)
    long = [pair for pair in zip(everyday, verdicts, strict=True) if len(pair[0].sentences) >= LONG]
    report(f"  of {LONG} sentences or more", task, *zip(*long, strict=True))
    if options.asides:
        padded = with_asides(everyday, "test", options.asides)
        report(f"  with {options.asides} asides in each", task, padded, task.judge(model, padded))
    _, trip = without_fold(task, read_stories(options.data / "stories/stories.json", True))
    report("TRIP, the first fold of five", task, trip, task.judge(model, trip))

    sentences = [text for story, _ in long if story.id.endswith("-0") for text in story.sentences][:100]
    short = fmean(seconds(task, model, sentences[at : at + 10]) for at in range(0, 100, 25))
    whole = seconds(task, model, sentences)
    show("100 sentences against 10", f"{whole:.2f} CPU-s against {short:.2f} ({whole / short:.0f}x)")


if __name__ == "__main__":
    main()
