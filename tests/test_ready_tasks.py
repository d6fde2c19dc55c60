"""The three ready task models. Each takes long to load, so one engine serves all their tests."""

import pytest

import conceptpath
from conceptpath.base.errors import InvalidRequest
from conceptpath.client import Client, Turn
from tests.serving import url_of

PETS = "Ann: Any pets?\nBen: I have two cats.\nAnn: Nice.\n"
WINE = "Ann: Party on Friday?\nPriya Shah: I can come, I'll bring wine."
JOKE = "Ben: That was a joke. I have no cats."
CAKE = ["Ann ate the whole cake.", "Nothing was left of it.", "Most of the cake was still on the plate."]
FILLERS = [
    "The committee spent most of the afternoon arguing about the colour of the new village signs.",
    "A delivery van stopped outside, waited for some minutes with its engine running, and drove away.",
    "On the radio, a professor was explaining at great length why the Roman roads were so straight.",
]


@pytest.fixture(scope="module")
def engine(starter):
    with conceptpath.open(starter.home) as engine:
        yield engine


def test_ordinary_questions_are_answered_with_and_without_an_edge(engine):
    answer = engine.answer("Where do you bake bread?", ["1. shoe", "B) oven"])
    rides = engine.answer("Can a fish ride a bicycle?", ["yes", "no"])
    assert (answer.answer, answer.choices[1].text) == ("B", "oven") and answer.choices[1].evidence.triple
    assert rides.answer == "B" and not rides.choices[1].evidence.triple


@pytest.mark.xfail(reason="the ready model picks the coin, as its card says")
def test_a_cork_floats(engine):
    assert engine.answer("Which of these floats?", ["coin", "cork"]).answer == "B"


@pytest.mark.xfail(reason="the ready model takes the van's return for a break, as its card says")
def test_something_may_happen_twice(engine):
    assert engine.plausibility(["Ann ate all the cake.", *FILLERS * 2, "The cake is untouched."]).breakpoint == 7


@pytest.mark.parametrize(
    ("dialogue", "hypothesis", "entailed"),
    [
        (WINE, "Priya will bring wine.", True),
        (WINE, "Ann will bring wine.", False),
        (PETS, "ben has cats", True),
        ("Nurse: Who is on call?\n@porter: I am off.", "The nurse is off.", False),
        (PETS + JOKE, "Ben has cats.", False),
        (PETS + JOKE, "Ben has no cats.", True),
        (PETS + "Ben: They purr a lot.\n" + JOKE, "Ben has cats.", False),
        (PETS + "Ben: Just kidding!", "Ben has cats.", False),
        (PETS + "Ben: Sorry, I meant dogs.", "Ben has cats.", False),
        (PETS + "Ben: Actually, I also have a dog.", "Ben has cats.", True),
        (PETS + "Ann: I have no cats.", "Ben has cats.", True),
    ],
)
def test_verdicts_of_the_dialogue_model(engine, dialogue, hypothesis, entailed):
    assert engine.entailment(dialogue, hypothesis).entailed == entailed


def test_the_story_model_passes_ordinary_stories_and_sees_past_fillers(engine):
    assert engine.plausibility("Tom opened the door. He walked in. He closed the door.").plausible
    assert engine.plausibility(["Ann ate all the cake.", *FILLERS, "She washed the plate."]).plausible
    more = "A dog barked in the next garden.", "The post came late that day.", "It began to drizzle."
    verdict = engine.plausibility(["Ann ate all the cake.", *FILLERS, *more, "The cake is untouched."])
    assert verdict.breakpoint == 7 and 0 in verdict.sentences[7].premise


def test_the_three_models_share_one_checkpoint_and_do_not_disturb_one_another(engine):
    before = engine.entailment(PETS, "Ann has cats.").probability
    engine.answer("Is ice cold?", ["yes", "no"]), engine.plausibility(CAKE)
    models = engine.task_models._models
    encoders = models["qa"].encoder, models["dialogue"][1].encoder, models["story"][1].encoder
    assert len({encoder.model.get_input_embeddings().weight.data_ptr() for encoder in encoders}) == 1
    assert engine.entailment(PETS, "Ann has cats.").probability == before


def test_both_tasks_work_with_no_model_named(engine):
    with url_of(engine) as url, Client(url) as client:
        assert client.entailment(PETS, "Ben has cats.").entailed
        assert not client.entailment([Turn(speaker="A", text="I hate tea.")], "SpeakerA likes tea.").entailed
        assert client.plausibility(" ".join(CAKE)).breakpoint == 2 and client.plausibility(CAKE[:2]).plausible
        with pytest.raises(InvalidRequest, match="at least two sentences"):
            client.plausibility("Alone.")
