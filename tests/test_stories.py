"""Stories: their files and sentences, what each sentence is read against, and the recipe of the ready model."""

import json
import random
from pathlib import Path

import pytest

from conceptpath.base.errors import BadFile, BadRecord, InvalidRequest, ModelUnavailable
from conceptpath.cli.entailment import judged as judged_by
from conceptpath.models.encoder import Encoder
from conceptpath.tasks.adapters import adapter_record
from conceptpath.tasks.entailment import runs
from conceptpath.tasks.story import adapting
from conceptpath.tasks.story.everyday import _family, everyday_stories, with_asides, write_everyday
from conceptpath.tasks.story.premises import MOST, pairs_of
from conceptpath.tasks.story.reader import Story, read_stories, story_of
from conceptpath.tasks.story.task import StoryTask, _verdict, for_length
from tests.encoders import tuning

CASES = Path(__file__).with_name("cases") / "stories"
SPLITS = "training", "calibration", "test"
KITE = ["A girl made a kite.", "She took it to a hill.", "The wind rose.", "The kite flew.", "She was pleased."]
POT = [["The cook filled the pot.", "It boiled."], ["The cook emptied the pot.", "The water in it boiled."]]


@pytest.fixture
def read(tmp_path):
    def read(name, content, labelled=False):
        (file := tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return read_stories(file, labelled)

    return read


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Ann got an A. She was happy.", ["Ann got an A.", "She was happy."]),
        ("Ann got an A.\nTom got a B.", ["Ann got an A.", "Tom got a B."]),
        ("ann woke up\nshe ate\nshe left.", ["ann woke up", "she ate", "she left."]),
        ("ann woke up\n\nshe ate\n\nshe left", ["ann woke up", "she ate", "she left"]),
        ("Ann went to the\nshop and bought\nmilk. She left.", ["Ann went to the shop and bought milk.", "She left."]),
        ("The Cake\n\nAnn ate it.\n\nShe left.", ["Ann ate it.", "She left."]),
        ("The Cake\r\n\r\nann ate it\r\nshe left", ["ann ate it", "she left"]),
    ],
)
def test_a_request_is_split_as_a_reader_would_split_it(text, sentences):
    assert story_of(text).sentences == sentences


def test_splitting_loses_no_text():
    chance, words = random.Random(0), ["Ann", "ate", "Dr.", "A.", '"No!"', "it.", "(so.", "é…", "3.5", "🎂", "?", "'"]
    for _ in range(300):
        text = f"Tom sat. He ate. She {' '.join(chance.choices(words, k=12))}"
        assert "".join(story_of(text).sentences).replace(" ", "") == text.replace(" ", "")


def test_a_story_on_each_line_is_refused_with_remedies_that_work(read):
    lines = [" ".join(KITE[:3]), " ".join(KITE[3:])]
    with pytest.raises(BadFile, match=r"line 1: .*one story, or a story each\. Put a blank line"):
        read("s.txt", "\n".join(lines))
    assert [story.sentences for story in read("s.txt", "\n\n".join(lines))] == [KITE[:3], KITE[3:]]
    assert [story.sentences for story in read("s.txt", " ".join(lines))] == [KITE]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "s.csv",
            "Story ID;Sentence 1;Sentence 2;Sentence 3;Sentence 4;Sentence 5;Sentence 6\ns1;" + ";".join(KITE) + ";",
        ),
        (
            "s.csv",
            "InputStoryid,InputSentence1,InputSentence2,InputSentence3,InputSentence4,RandomFifthSentenceQuiz1,"
            f"RandomFifthSentenceQuiz2,AnswerRightEnding\ns1,{','.join(KITE[:4])},She hated kites.,{KITE[4]},2",
        ),
        ("s.jsonl", {"story_id": "s1"} | {f"sentence{n}": text for n, text in enumerate(KITE, 1)}),
    ],
)
def test_a_story_may_have_a_column_for_each_sentence(read, name, content):
    assert [(story.id, story.sentences) for story in read(name, content)] == [("s1", KITE)]


def test_two_endings_and_no_answer_are_two_stories(read):
    record = {"id": 7, "input_sentence_1": "One.", "sentence_quiz1": "Two.", "sentence_quiz2": "Three."}
    assert [(s.id, s.sentences[1]) for s in read("s.jsonl", record)] == [("7-1", "Two."), ("7-2", "Three.")]
    with pytest.raises(BadFile, match="no such ending"):
        read("s.jsonl", record | {"answer_right_ending": 3})


def test_a_trip_record_is_two_stories_with_their_own_labels(read):
    pair = [
        {"sentences": POT[0], "plausible": True, "breakpoint": -1},
        {"sentences": POT[1], "plausible": False, "breakpoint": 1},
    ]
    stories = read("trip.jsonl", {"example_id": "t1", "label": 0, "breakpoint": 1, "stories": pair}, True)
    assert [story[:4] for story in stories] == [(POT[0], True, -1, "t1-1"), (POT[1], False, 1, "t1-2")]


def test_files_in_published_shapes_are_read_or_refused_as_ambiguous():
    assert [story.sentences for story in read_stories(CASES / "sentence-columns.csv", False)] == [KITE]
    assert [story[1:3] for story in read_stories(CASES / "trip.jsonl", True)] == [(True, -1), (False, 1)]
    with pytest.raises(BadFile, match="one story, or a story each"):
        read_stories(CASES / "story-per-line.txt", False)


def test_each_mark_of_a_family_makes_its_story():
    assert [("".join(story), at) for story, at in _family("a ~2 A =3 Z | b ! B | c + C ! X | d")] == [
        ("abcd", -1),
        ("Abcd", 1),
        ("AB", -1),
        ("ZbX", -1),
        ("aBcd", 1),
        ("abCd", -1),
        ("abXd", 2),
    ]


def test_the_everyday_splits_are_valid_files_and_share_no_story(tmp_path):
    texts, groups = [], []
    for split in SPLITS:
        write_everyday(split, file := tmp_path / "split.json")
        stories = read_stories(file, True)
        assert [story[:5] for story in stories] == [story[:5] for story in everyday_stories(split)]
        texts += [" ".join(story.sentences) for story in stories]
        groups += {story.group for story in stories}
    assert len(set(texts)) == len(texts) > 2000 and len(set(groups)) == len(groups)


def test_asides_move_the_breakpoint_with_its_sentence():
    broken = [story for story in everyday_stories("test") if not story.label]
    for story, padded in zip(broken, with_asides(broken, "test", 3), strict=True):
        assert len(padded.sentences) == len(story.sentences) + 3
        assert padded.sentences[padded.breakpoint] == story.sentences[story.breakpoint]


def test_small_doubts_do_not_add_up_over_a_long_story():
    def verdict(conflicts):
        return _verdict(Story(["So."] * len(conflicts)), conflicts, [[]] * len(conflicts))

    assert verdict([0, *[0.05] * 199]).probability == pytest.approx(verdict([0, *[0.05] * 5]).probability)
    assert verdict([0, *[0.1] * 150, 0.8, 0.1, 0.99]).breakpoint == 151


def test_a_long_story_takes_more_to_break_and_a_short_one_is_unchanged():
    assert for_length([0.1, 0.7, 0, 1]) == pytest.approx([0.1, 0.7, 0, 1])
    doubtful, clear = for_length([0.7, 0.99, *[0] * 38])[:2]
    assert doubtful < 0.25 and clear > 0.9


def test_a_sentence_is_read_against_a_few_and_a_distant_one_that_matters_is_among_them(tiny_checkpoint):
    days = [f"Ann wrote page {n} of her report." for n in range(40)]
    story = Story(["Ann locked the shed.", "Then she unlocked it.", *days, "Ann walked into the shed."])
    premises = [pair.premise for pair in pairs_of(Encoder(tiny_checkpoint).joiner, story, "related")]
    assert max(map(len, premises)) == MOST and premises[MOST - 1] == list(range(MOST))
    assert {0, 1, 40, 41} <= set(premises[-1])


def test_sentences_too_long_to_read_are_counted_from_one(tiny_checkpoint):
    with pytest.raises(BadRecord, match="sentences 2 and 3 together"):
        list(pairs_of(Encoder(tiny_checkpoint).joiner, Story(["So.", "So.", "so " * 600]), "related"))


def test_a_model_keeps_the_input_that_it_was_trained_on(tiny_checkpoint, tmp_path):
    runs.train(tuning(tmp_path, tiny_checkpoint), StoryTask(), [Story(POT[0], True)], folder := tmp_path / "model")
    assert StoryTask.load(folder)[0].premises == "related"
    record = json.loads((folder / "conceptpath.json").read_text())
    (folder / "conceptpath.json").write_text(json.dumps(record | {"settings": {"negatives": None}}))
    task, model = StoryTask.load(folder)
    assert task.judge(model, [Story(KITE * 2)])[0].sentences[-1].premise == list(range(9))


def test_an_adapter_is_calibrated_saved_and_checked(tiny_checkpoint, tmp_path, monkeypatch):
    short = {split: [s for s in everyday_stories(split) if len(s.sentences) < 4][:60] for split in SPLITS}
    monkeypatch.setattr(adapting, "everyday_stories", short.get)
    adapting.train_adapter(tuning(tmp_path, tiny_checkpoint), short["test"], file := tmp_path / "a.safetensors")
    assert 40 <= adapter_record(file, "story").learnt["given"] < 60
    sound = [story for story in short["calibration"] if story.label]
    _, verdicts = judged_by(StoryTask(), file, None, "cpu", sound)
    assert sum(verdict.plausible for verdict in verdicts) >= 0.9 * len(sound)
    assert min(verdict.probability for verdict in verdicts) < 0.55
    with pytest.raises(InvalidRequest, match="--model or --untuned"):
        judged_by(StoryTask(), file, None, "cpu", sound, untuned=True)
    file.write_bytes(file.read_bytes()[:-1] + b"\x55")
    with pytest.raises(ModelUnavailable, match="damaged"):
        StoryTask.load(file)
