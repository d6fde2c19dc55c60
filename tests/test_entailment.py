"""Dialogues and stories, on the one entailment core."""

import json
import random

import pytest
from transformers import AutoTokenizer

from conceptpath.base.errors import BadRecord, InvalidRequest, ModelUnavailable
from conceptpath.cli.entailment import judged
from conceptpath.client import Client, Turn
from conceptpath.models.encoder import Encoder
from conceptpath.tasks.dialogue.acts import introduction
from conceptpath.tasks.dialogue.reader import dialogue_of
from conceptpath.tasks.dialogue.speakers import represent
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment import runs
from conceptpath.tasks.story.negatives import altered_stories
from conceptpath.tasks.story.reader import Story
from conceptpath.tasks.story.task import StoryTask, _verdict
from tests.encoders import tuning

PETS = "Ann: Do you have any pets?\nBen: I have two cats."


def stories(count):
    """A story breaks where it says "suddenly"."""
    for family in range(count):
        base = [f"Day {family} began.", f"Job {family} was done.", "All was calm.", "All was still."]
        yield Story(base, True, -1, f"{family}", str(family))
        at = 1 + family % 3
        yield Story([*base[:at], "Suddenly no.", *base[at + 1 :]], False, at, f"{family}x", str(family))


@pytest.mark.parametrize(
    ("style", "turns", "hypothesis"),
    [
        ("tags", ["SpeakerA", "Do you like my hat?", "SpeakerB", "I don't, you know. Ask Alex."], "SpeakerB is rude"),
        ("names", ["Sam", "Do you like my hat?", "Jordan", "I don't, you know. Ask Alex."], "Jordan is rude"),
        (
            "resolved",
            ["Sam", "Do Jordan like Sam's hat?", "Jordan", "Jordan doesn't, you know. Ask Alex."],
            "Jordan is rude",
        ),
    ],
)
def test_speakers_are_represented_alike_in_dialogue_and_hypothesis(style, turns, hypothesis):
    dialogue = dialogue_of("A: Do you like my hat?\nb: I don't, you know. Ask Alex.", "Speaker B is rude")
    shown, asked = represent(dialogue.turns, dialogue.hypothesis, style)
    assert ([part for turn in shown for part in turn], asked) == (turns, hypothesis)


def test_real_names_are_kept_or_tagged_and_you_is_resolved_only_between_two():
    turns = dialogue_of("Will: I will call you.\nZoë: Thanks, Will.\nWILL: Sure.\nKim: Bye.", "x").turns
    assert represent(turns, "Will will call Zoë", "tags") == (
        [
            ("SpeakerA", "I will call you."),
            ("SpeakerB", "Thanks, SpeakerA."),
            ("SpeakerA", "Sure."),
            ("SpeakerC", "Bye."),
        ],
        "SpeakerA will call SpeakerB",
    )
    assert represent(turns, "Will calls", "resolved")[0][0] == ("Will", "Will will call you.")


def test_the_dialogue_input_is_exactly_as_designed(tiny):
    [tokens] = DialogueTask(speakers="tags").windows(
        Encoder(tiny).joiner, dialogue_of("A: Hi.\nB: Go.", "SpeakerB left")
    )
    wanted = AutoTokenizer.from_pretrained(tiny)("SpeakerA: Hi. SpeakerB: Go.", "SpeakerB left").input_ids
    assert list(tokens.ids) == wanted
    assert introduction("Sam", ["aa^r", "sd", "sd(^q)", "%"], "words") == "Sam agrees and states:"
    assert introduction("Sam", ["aa", "sd", "sd"], "tags") == "Sam: (aa sd)"


@pytest.mark.parametrize("seed", range(5))
def test_a_long_dialogue_is_scored_in_windows_that_hold_every_word(tiny_checkpoint, seed):
    chance, task, numbers = random.Random(seed), DialogueTask(), iter(range(1000))
    model = task.untuned(Encoder(tiny_checkpoint))
    texts = [" ".join(str(next(numbers)) for _ in range(chance.choice([0, 3, 20, 140]))) for _ in range(6)]
    dialogue = dialogue_of([Turn(speaker=chance.choice("AB"), text=text) for text in [*texts, "so " * 200]], "It is.")
    windows = task.windows(model.encoder.joiner, dialogue)
    assert {token for tokens in windows for token in tokens.ids} >= set(model.encoder.joiner.ids(" ".join(texts)))
    [verdict] = task.judge(model, [dialogue])
    assert (verdict.windows[0].first_turn, verdict.windows[-1].last_turn) == (0, 6)
    assert verdict.probability == max(window.probability for window in verdict.windows)


def test_a_model_that_needs_acts_or_tuning_says_so(tiny):
    with pytest.raises(BadRecord, match="trained with dialogue acts"):
        DialogueTask(acts="words").windows(Encoder(tiny).joiner, dialogue_of(PETS, "So."))
    with pytest.raises(ModelUnavailable, match="no entailment labels"):
        StoryTask().untuned(Encoder(tiny))


def test_acts_are_refused_by_a_model_that_would_ignore_them(tiny_checkpoint, tmp_path):
    dialogues = [dialogue_of(PETS, "So.")._replace(label=True)]
    runs.train(tuning(tmp_path, tiny_checkpoint), DialogueTask(), dialogues, tmp_path / "model")
    with pytest.raises(InvalidRequest, match="trained without --acts"):
        judged(DialogueTask(acts="words"), tmp_path / "model", None, "cpu", dialogues)


def test_the_breakpoint_is_the_likeliest_first_conflict():
    story = Story(list("abcd"))
    assert _verdict(story, [0, 0.1, 0.7, 0.99], [[]] * 4).breakpoint == 2
    verdict = _verdict(story, [0, 0.1, 0.2, 0.1], [[]] * 4)
    assert (verdict.plausible, verdict.breakpoint, verdict.probability) == (True, -1, pytest.approx(0.9 * 0.8 * 0.9))


def test_a_story_teaches_nothing_after_its_breakpoint_and_a_long_one_says_what_was_read(tiny_checkpoint):
    model = (task := StoryTask(premises="latest")).untuned(Encoder(tiny_checkpoint))
    examples = task.examples(model, list(stories(2))[2:], 0)
    assert [(example.holds, round(example.weight, 1)) for example in examples] == [
        (0, 1.6),
        (0, 0.8),
        (0, 0.8),
        (1, 0.8),
    ]
    [verdict] = task.judge(model, [Story([f"This is sentence {n}." for n in range(60)])])
    assert verdict.sentences[5].premise_from == 0 and verdict.sentences[59].premise_from == 35


@pytest.mark.parametrize("kind", ["swap", "replace"])
def test_extra_negatives_come_from_plausible_training_stories_and_are_filtered(tiny_checkpoint, kind):
    some, task = list(stories(10)), StoryTask(negatives=kind)
    altered = [story for story, _ in altered_stories(some, task.groups(some), kind, 0)]
    assert len(altered) == 20 and not {tuple(s.sentences) for s in altered} & {tuple(s.sentences) for s in some[::2]}
    assert {text for story in altered for text in story.sentences} <= {t for story in some for t in story.sentences}
    model = task.untuned(Encoder(tiny_checkpoint))
    for bias, kept in ((-50, False), (50, True)):
        model.encoder.labels.bias[2] = bias
        assert (len(task.examples(model, some, 0)) > len(StoryTask().examples(model, some, 0))) == kept


def test_cross_validation_learns_and_never_shows_training_a_test_family(tiny, tmp_path, monkeypatch):
    every, seen, tuned, judge = [story._replace(group=None) for story in stories(24)], [], runs._tuned, runs.judge
    every = [
        story._replace(sentences=[f"{text} {story.id.rstrip('x')}" for text in story.sentences]) for story in every
    ]

    def noting(call):
        def noted(*arguments):
            seen.append({story.id.rstrip("x") for story in arguments[2]})
            return call(*arguments)

        return noted

    monkeypatch.setattr(runs, "_tuned", noting(tuned))
    monkeypatch.setattr(runs, "judge", noting(judge))
    figures = runs.cross_validate(tuning(tmp_path, tiny, epochs=8), StoryTask(), every, 2, untuned=False)
    assert len(seen) == 4 and not seen[0] & seen[1] and not seen[2] & seen[3] and len(seen[1] | seen[3]) == 24
    assert figures["accuracy"] > 0.9 and figures["breakpoint_f1"] > 0.8
    assert (figures["majority_accuracy"], len(figures["folds"])) == (0.5, 2)


def test_the_commands_train_what_the_service_then_serves(embedded, tiny):
    records = [
        {"story": s.sentences, "label": s.label, "breakpoint": s.breakpoint, "id": s.id, "group": s.group}
        for s in stories(20)
    ]
    talks = (f"A: Talk {n}.\nHypothesis: {word}\nEntailed: {word}" for n in range(40) for word in ("yes", "no"))
    files = {
        "story": embedded.file("s.json", json.dumps(records)),
        "dialogue": embedded.file("d.txt", "\n".join(talks)),
    }
    for task, file in files.items():
        options = "--encoder", tiny, "--epochs", 8, "--batch-size", 8, "--learning-rate", 5e-3
        result = embedded.run(task, "train", "--data", file, "--out", task, *options)
        assert result.returncode == 0, result.stderr
        assert (
            json.loads(embedded.run(task, "evaluate", "--model", task, "--data", file, "--json").stdout)["accuracy"]
            > 0.9
        )
    embedded.run("story", "predict", "--model", "story", "--data", files["story"]).check_returncode()
    predicted = json.loads((embedded.folder / "predictions.json").read_text())[1]
    with embedded.serve("--static", "--story-model", "story", "--dialogue-model", "dialogue") as url:
        client = Client(url)
        assert (predicted["id"], predicted["label"]) == ("0x", 0)
        assert client.plausibility(records[1]["story"]).breakpoint == predicted["breakpoint"] == 1
        assert [client.entailment("A: Talk 3.", word).entailed for word in ("yes", "no")] == [True, False]


def test_a_transcript_takes_its_hypothesis_from_the_command(embedded, tiny_checkpoint):
    options = "--data", embedded.file("pets.txt", PETS), "--hypothesis", "So.", "--encoder", tiny_checkpoint
    embedded.run("dialogue", "predict", *options).check_returncode()
    [verdict] = json.loads((embedded.folder / "predictions.json").read_text())
    assert verdict["label"] == verdict["entailed"] and verdict["turns"][0]["speaker"] == PETS.partition(":")[0]
