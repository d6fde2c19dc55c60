"""Scoring files of dialogues and stories, against a `transformers` pipeline called once per pair."""

import random

from benchmarks import peers
from benchmarks.harness import arguments, latencies, show, timed
from conceptpath.models.encoder import Encoder
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.story.reader import Story, read_stories
from conceptpath.tasks.story.task import StoryTask


def pairs_of(item):
    if isinstance(item, Story):
        return peers.story_pairs(item.sentences)
    return [(" ".join(f"Speaker{turn.speaker}: {turn.text}" for turn in item.turns), item.hypothesis)]


def main():
    options = arguments(__doc__, records=200, peer=80)
    peer = peers.Transformers().classify
    dialogues = read_dialogues(options.data / "conversation/dialogues.json", False)
    # One of each family, since variants share pairs and those are scored only once.
    stories = list(
        {story.group: story for story in read_stories(options.data / "stories/stories.json", False)}.values()
    )
    for task, every in ((DialogueTask(), dialogues), (StoryTask(), stories)):
        items = random.Random(0).sample(every, options.records)
        model = task.load(task.ready, "cpu")[1] if task.ready else task.untuned(Encoder(DEFAULT_ENCODER, "cpu"))
        pairs = [pair for item in items for pair in pairs_of(item)]
        task.judge(model, items[:2])
        peer(*pairs[0])
        theirs = 1 / latencies(peer, random.Random(0).sample(pairs, options.peer)).mean()
        ours = len(pairs) / timed(task.judge, model, items)
        show(f"{task.name}: {len(pairs):,} pairs", f"{ours:.1f} pairs/s against {theirs:.1f} ({ours / theirs:.1f}x)")


if __name__ == "__main__":
    main()
