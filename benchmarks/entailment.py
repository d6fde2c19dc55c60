"""Scoring files of dialogues and stories, against a `transformers` pipeline called once per pair."""

import random

import torch
from transformers import pipeline

from benchmarks.harness import arguments, latencies, show, timed
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.encoder import Encoder
from conceptpath.tasks.recipe import DEFAULT_ENCODER
from conceptpath.tasks.story.reader import read_stories
from conceptpath.tasks.story.task import StoryTask


def dialogue_pairs(dialogue):
    return [(" ".join(f"Speaker{turn.speaker}: {turn.text}" for turn in dialogue.turns), dialogue.hypothesis)]


def story_pairs(story):
    return [(" ".join(story.sentences[:at]), story.sentences[at]) for at in range(1, len(story.sentences))]


def main():
    options = arguments(__doc__, records=200, peer=80)
    peer = pipeline("text-classification", DEFAULT_ENCODER, device="cpu", dtype=torch.float32)
    encoder = Encoder(DEFAULT_ENCODER, "cpu")
    dialogues = read_dialogues(options.data / "conversation/dialogues.json", False)
    # One of each family, since variants share pairs and those are scored only once.
    stories = list(
        {story.group: story for story in read_stories(options.data / "stories/stories.json", False)}.values()
    )
    for task, every, pairs_of in ((DialogueTask(), dialogues, dialogue_pairs), (StoryTask(), stories, story_pairs)):
        items, model = random.Random(0).sample(every, options.records), task.untuned(encoder)
        pairs = [({"text": premise, "text_pair": asked},) for item in items for premise, asked in pairs_of(item)]
        task.judge(model, items[:2])
        peer(*pairs[0])
        theirs = 1 / latencies(peer, random.Random(0).sample(pairs, options.peer)).mean()
        ours = len(pairs) / timed(task.judge, model, items)
        show(f"{task.name}: {len(pairs):,} pairs", f"{ours:.1f} pairs/s against {theirs:.1f} ({ours / theirs:.1f}x)")


if __name__ == "__main__":
    main()
