"""Checkpoints used as they are, and the input that saved dialogue models keep."""

import json

import pytest
from typer.testing import CliRunner

from conceptpath.cli.main import app
from conceptpath.tasks.dialogue.reader import dialogue_of
from conceptpath.tasks.dialogue.retractions import without_withdrawn
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import train
from conceptpath.tasks.records import RECORD
from tests.encoders import tuning

PETS = "Ann: Any pets?\nBen: I have two cats.\nAnn: Nice.\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """With no graph."""
    monkeypatch.setenv("CONCEPTPATH_HOME", str(tmp_path / "home"))
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_the_question_commands_need_no_model_and_no_graph(run, tiny_checkpoint, tmp_path):
    (file := tmp_path / "q.csv").write_text("Why?,tea,mud,A\nWhy?,mud,tea,A\nHow?,sun,ice,B\nHow?,sun,ice,A")
    untuned = "--encoder", tiny_checkpoint
    best = json.loads(run("qa", "ask", "Why?", "tea", "mud", "--json", *untuned))["answer"]
    run("qa", "predict", "--data", file, "--out", tmp_path / "p.csv", *untuned)
    assert (tmp_path / "p.csv").read_text().startswith(f"1,{best}\n")
    figures = json.loads(run("qa", "evaluate", "--data", file, "--json", *untuned))
    assert (figures["accuracy"], figures["majority_accuracy"]) == (0.5, 0.75)


def test_asking_about_a_dialogue_shows_how_it_was_read(run, tiny_checkpoint):
    shown = run("dialogue", "ask", "Pets\nBen: I have cats. Just kidding.", "So.", "--encoder", tiny_checkpoint)
    assert shown.splitlines()[1:] == [
        "   1  Ben: I have cats. Just kidding.",
        "Taken back: I have cats.",
        "Skipped: Pets",
    ]


@pytest.mark.parametrize(
    "text", ["I'm not kidding.", "You thought I was joking?", "I lied to my boss.", "It's a joke."]
)
def test_only_a_retraction_withdraws_a_sentence(text):
    assert without_withdrawn(dialogue_of(f"{PETS}Ben: {text}", "So.").turns)[1] == []


@pytest.mark.parametrize("between", ["", "Ben: Ha ha.\n", "Ben: No, wait.\n"])
def test_a_short_answer_can_be_withdrawn(between):
    dialogue = dialogue_of(f"Ann: Do you have any pets?\nBen: Two cats.\n{between}Ben: Just kidding.", "So.")
    assert without_withdrawn(dialogue.turns)[1] == ["Two cats."]


def test_a_model_saved_without_an_edition_keeps_the_input_that_it_was_trained_on(tiny_checkpoint, tmp_path):
    def shown():
        task, model = DialogueTask.load(tmp_path / "model")
        [tokens] = task.windows(model.encoder.joiner, dialogue_of("Ben Li: I have cats. Jk.", "Ben does."))
        return model.encoder.joiner.tokenizer.decode(list(tokens.ids), skip_special_tokens=False)

    train(tuning(tmp_path, tiny_checkpoint), DialogueTask(), [dialogue_of(PETS, "So.")], tmp_path / "model")
    assert shown().replace(" ", "") == "[CLS]speakera:jk.[SEP]speakeradoes.[SEP]"
    record = json.loads((file := tmp_path / "model" / RECORD).read_text())
    file.write_text(json.dumps(record | {"settings": {"speakers": "tags", "acts": None}}))
    assert shown().replace(" ", "") == "[CLS]speakera:ihavecats.jk.[SEP]bendoes.[SEP]"
