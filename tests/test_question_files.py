"""Questions in the layouts that data sets and people use."""

import json
from pathlib import Path

import pytest

from conceptpath.base.errors import BadFile
from conceptpath.base.question_fields import split_marks
from conceptpath.base.questions import read_questions
from conceptpath.client import Question
from tests.engines import static_engine

CASES = Path(__file__).parent / "cases/questions"
NUMBERS = "question,A,B,C,D,answer\nHow many sides has a triangle?,1,2,3,4,"
COPA = {"premise": "It rained.", "choice1": "tea", "choice2": "mud", "question": "effect", "idx": 0}
SOCIAL = {"context": "It rained.", "question": "Then?", "answerA": "tea", "answerB": "mud", "answerC": "sun"}


@pytest.fixture
def read(tmp_path):
    def read(name, content, answered=True):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_questions(tmp_path / name, answered)

    return read


def right_choice(question):
    return None if question.answer is None else question.choices[question.answer]


@pytest.mark.parametrize(
    ("name", "stem", "choices", "answer"),
    [
        ("context.csv", "The baker burnt every loaf this morning. How does the baker feel?", 3, "upset"),
        ("headerless.csv", "Which metal is liquid in a warm room?", 4, "mercury"),
        ("index-answer.jsonl", "Which one floats?", 4, "cork"),
        ("index-or-text.jsonl", "How many sides has a triangle?", 4, "3"),
        ("long-choice.jsonl", "How do I repot a fern?", 2, None),
        ("piqa.jsonl", "Dry a wet sock quickly.", 2, None),
    ],
)
def test_sample_files(name, stem, choices, answer):
    [question] = read_questions(CASES / name)
    assert (question.stem, len(question.choices), right_choice(question)) == (stem, choices, answer)


@pytest.mark.parametrize(
    ("name", "content", "stem"),
    [
        ("piqa.jsonl", {"goal": "Go.", "sol1": "tea", "sol2": "mud", "label": 1}, "Go."),
        ("piqa.csv", "goal,sol1,sol2,label\nGo.,tea,mud,1", "Go."),
        ("wino.jsonl", {"qID": "x", "sentence": "_ is.", "option1": "tea", "option2": "mud", "answer": "2"}, "_ is."),
        ("copa.jsonl", COPA | {"label": 1}, "It rained. What happened as a result?"),
        (
            "copa.xml",
            '<c><item id="1" asks-for="cause" most-plausible-alternative="2">'
            "<p>Wet.</p><a1>tea</a1><a2>mud</a2></item></c>",
            "Wet. What was the cause?",
        ),
        ("social.jsonl", SOCIAL | {"label": "2"}, "It rained. Then?"),
        ("social.jsonl", SOCIAL | {"correct": "B"}, "It rained. Then?"),
        ("swag.jsonl", {"ctx": "It is", "endings": ["tea", "mud"], "label": "1"}, "It is"),
        ("cosmos.csv", "context,question,answer0,answer1,label\nWet.,Why?,tea,mud,1", "Wet. Why?"),
        (
            "arc.jsonl",
            {"question": "Why?", "choices": {"label": ["1", "2"], "text": ["tea", "mud"]}, "answer": 2},
            "Why?",
        ),
        ("q.jsonl", {"question": "Why?", "options": {"A": "tea", "B": "mud"}, "answer": "B"}, "Why?"),
        ("q.jsonl", {"question": "Why?", "choices": ["1. tea", "2. mud"], "answer": "2"}, "Why?"),
        ("q.jsonl", {"question": "Why?", "choices": ["A) tea", "B) mud"], "answer": "B) mud"}, "Why?"),
        ("q.csv", 'question,choices,answer\nWhy?,"[""tea"", ""mud""]",mud', "Why?"),
        ("q.csv", "```csv\nQuestion,Option A,Option B,Correct Answer\nWhy?,tea,mud,b\n```", "Why?"),
        ("mmlu.csv", '"Wet.\nWhy?",tea,mud,sun,B,,', "Wet. Why?"),
    ],
)
def test_each_layout_gives_its_own_right_choice(read, name, content, stem):
    [question] = read(name, content)
    assert (question.stem, question.choices[:2], question.answer) == (stem, ["tea", "mud"], 1)


def test_answers_are_read_from_the_list_beside_a_file(read, tmp_path):
    (labels := tmp_path / "dev-labels.lst").write_text("3\n")
    assert right_choice(read("dev.jsonl", SOCIAL)[0]) == "sun"
    labels.write_text("3\n1\n")
    with pytest.raises(BadFile, match="each of the 1 questions, found 2"):
        read("dev.jsonl", SOCIAL)


def test_a_number_that_can_only_be_a_text_is_one(read):
    assert read("q.jsonl", {"question": "3+4?", "choices": [5, 7], "answer": 7})[0].answer == 1
    assert read("q.jsonl", {"question": "1+0?", "choices": ["1", "2"], "answer": "1"})[0].answer == 0
    assert read("q.csv", "question,A,B,answer\n3+4?,5,7,7")[0].answer == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", f"{NUMBERS}2", "ambiguous: it could be a choice's text or a position. Write the choice's letter"),
        ("q.csv", "question,A,B,answer\nWhy?,tea,mud,1", "a position from 0 or from 1"),
        ("q.jsonl", {"question": "Why?", "choices": ["tea", "mud"], "answer": 2}, "counts from 0 to 1"),
        ("q.jsonl", COPA | {"label": -1}, "out of range"),
        ("q.jsonl", {"question": "Why?", "choices": ["tea", "mud"], "answer": ["A"]}, "neither a label"),
    ],
)
def test_an_unclear_answer_stops_evaluation_and_never_prediction(read, name, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(name, content)
    assert read(name, content, answered=False)[0].answer is None


def test_the_remedies_work(read):
    assert right_choice(read("q.csv", f"{NUMBERS}C")[0]) == "3"
    with pytest.raises(BadFile, match="Start the table with the line question,A,B,C,D,answer"):
        read("q.csv", row := "Why?,tea,mud,sun,ice,mud")
    assert right_choice(read("q.csv", f"question,A,B,C,D,answer\n{row}")[0]) == "mud"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Why?,tea,mud,sun,B\nHow?,tea,mud,B", "line 2: expected 5 columns, found 4"),
        ("Why?,tea,mud,sun,B\nHow?,tea,mud,B,", "line 2: the answer is missing"),
        ("question,A,choice 1,B\nWhy?,tea,mud,sun", "could be the same choice"),
        ("question,A,B,B\nWhy?,tea,mud,sun", "two columns could be"),
        ("question,A,B\nWhy?,tea,mud\nTotal,,2", "line 3: this is a row of totals"),
    ],
)
def test_no_cell_is_read_into_the_wrong_column(read, content, cause):
    with pytest.raises(BadFile, match=cause):
        read("q.csv", content, answered=False)


@pytest.mark.parametrize(
    "typed",
    [
        ["1. oven", "B) shoe"],
        ["A. oven", "b. shoe"],
        ["(a) oven", "[2] shoe"],
        ["1.oven", "shoe"],
        ["- oven", "• shoe"],
    ],
)
def test_a_choice_is_looked_up_without_its_mark(typed):
    assert Question(question="Where?", choices=typed).choices == ["oven", "shoe"]


@pytest.mark.parametrize(
    "choices",
    [
        ["E. coli", "yeast"],
        ["A. Lincoln", "G. Washington"],
        ["1.5 kg", "- 5", "1: 2", "(a) and (b)", "A", "1.", "a.m.", "(x)^2"],
    ],
)
def test_what_only_looks_like_a_mark_stays(choices):
    assert split_marks(choices) == [("", choice) for choice in choices]


def test_marked_and_long_choices_get_their_evidence(starter):
    choices = ["1. oven", "B) shoe", read_questions(CASES / "long-choice.jsonl")[0].choices[0], "xq " * 600]
    [evidence] = static_engine(starter).evidence([Question(question="Where is bread baked?", choices=choices)])
    assert [choice.answer_concept for choice in evidence.choices[:2]] == ["oven", "shoe"]
    assert evidence.choices[2].answer_concept in choices[2].lower()
