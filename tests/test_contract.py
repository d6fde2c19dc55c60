"""What `Engine` and `Client` both promise. Every test here runs on each."""

import inspect

import pytest

import conceptpath
from conceptpath import Client, Engine, Failure, InvalidRequest, Question, Turn, UnknownConcept
from conceptpath.tasks.dialogue.reader import dialogue_of
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import train
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.train import train_qa
from conceptpath.tasks.story.reader import Story
from conceptpath.tasks.story.task import StoryTask
from tests.encoders import tuning


@pytest.fixture(scope="module")
def both(starter, task_models):
    options = [f"--{task}-model={folder}" for task, folder in task_models.items()]
    named = {f"{task}_model": folder for task, folder in task_models.items()}
    with (
        starter.serve("--static", *options) as url,
        Client(url) as client,
        conceptpath.open(starter.home, static=True, **named) as engine,
    ):
        yield {"client": client, "engine": engine}


@pytest.fixture(scope="module")
def task_models(starter, tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    train(tuning(folder, tiny_checkpoint), DialogueTask(), [dialogue_of("A: Hi.", "So.")], folder / "dialogue")
    train(tuning(folder, tiny_checkpoint), StoryTask(), [Story(["One.", "Two."], True)], folder / "story")
    (file := folder / "q.csv").write_text("question,a,b,answer\nWhat is wet?,rain,sun,a")
    with conceptpath.open(starter.home, static=True) as engine:
        sources = ["triple", "gloss", "static"]
        train_qa(tuning(folder, tiny_checkpoint), Fetcher(engine), sources, file, None, None, folder / "qa")
    return {task: folder / task for task in ("qa", "dialogue", "story")}


@pytest.fixture(params=["client", "engine"])
def knowledge(both, request):
    return both[request.param]


CALLS = {
    "paths": lambda k: k.paths("cow", "cheese", limit=3, exclude=["IsA"]),
    "paths_batch": lambda k: k.paths_batch([("cow", "xyzzy"), ("bee", "honey"), ("", "bee")]),
    "concept": lambda k: k.concept("dogs", limit=2, relations=["IsA"], direction="out"),
    "complete": lambda k: k.complete("um"),
    "ground": lambda k: k.ground("A dog in the rain"),
    "walks": lambda k: k.walks(5, seed=1),
    "evidence": lambda k: k.evidence([Question(question="Where is a revolving door?", choices=["bank"])]),
    "answer": lambda k: k.answer("What is wet?", ["rain", "sun"]),
    "entailment": lambda k: k.entailment([Turn(speaker="Ann", text="Hi.")], "Ann speaks."),
    "plausibility": lambda k: k.plausibility("Ann woke. She ate."),
    "edges": lambda k: k.edges(node="/c/en/umbrella", limit=3),
    "subgraphs": lambda k: list(k.subgraphs([Question(question="What do cows give?", choices=["milk", "rain"])])),
    "facts": lambda k: k.facts("A dog in the rain"),
    "tails": lambda k: k.tails("umbrella", "UsedFor"),
    "stats": lambda k: k.stats(),
    "ready": lambda k: k.ready(),
}


def test_both_have_the_same_methods_and_give_equal_answers(both):
    offered = {name for name, _ in inspect.getmembers(Client, inspect.isfunction) if not name.startswith("_")}
    assert offered - {"respond", "close", "check", "related", "relatedness"} == set(CALLS) and offered <= set(
        dir(Engine)
    )
    # Those three need models, and are compared in test_judged_paths.py and test_related.py.
    for call in CALLS.values():
        assert call(both["engine"]) == call(both["client"])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda k: k.paths("cow", "rain", limit=0), InvalidRequest, "limit"),
        (lambda k: k.paths("cow", "rain", hops=2), InvalidRequest, "hops"),
        (lambda k: k.paths("cow", "rain", relations=["Foo"]), InvalidRequest, "not a relation"),
        (lambda k: k.paths("cow\0boy", "rain"), InvalidRequest, "U.0000"),
        (lambda k: k.paths("/c/fr/chat", "rain"), InvalidRequest, "not English"),
        (lambda k: k.paths("cow", "rain", source="both"), conceptpath.GeneratorUnavailable, "without a generator"),
        (lambda k: k.check([["cow", "IsA", "animal"]]), conceptpath.ModelUnavailable, "needs the judge"),
        (lambda k: k.concept(".."), UnknownConcept, "not a concept"),
        (lambda k: k.concept(""), InvalidRequest, "empty"),
        (lambda k: k.walks(shares=[0, 0]), InvalidRequest, "Shares"),
        (lambda k: k.walks(shares=[float("nan")]), InvalidRequest, "finite"),
        (lambda k: k.ground("x" * 20_001), InvalidRequest, "20,000"),
        (lambda k: k.answer("Why?", ["one"]), InvalidRequest, "choices"),
        (lambda k: k.plausibility("One."), InvalidRequest, "two sentences"),
    ],
)
def test_errors(knowledge, call, error, message):
    with pytest.raises(error, match=message):
        call(knowledge)


def test_an_unknown_concept_comes_with_near_spellings(knowledge):
    with pytest.raises(UnknownConcept) as error:
        knowledge.paths("umbrela", "rain")
    assert error.value.suggestions == ["umbrella"]


def test_an_inverse_hop_is_marked_and_reads_the_right_way_round(knowledge):
    path = knowledge.paths("cow", "cheese", max_hops=2).paths[0]
    assert path.text == "milk is created by a cow; cheese is made of milk"
    assert [hop.inverse for hop in path.hops] == [True, True]


def test_connected_tells_a_real_link_from_a_chance_one(knowledge):
    assert knowledge.paths("rain", "umbrella").connected
    assert not knowledge.paths("rain", "algebra", max_hops=4).connected


def test_no_path_is_an_empty_list(knowledge):
    for head, tail in (("rain", "algebra"), ("rain", "Rains")):
        answer = knowledge.paths(head, tail, max_hops=1)
        assert (answer.paths, answer.connected, answer.truncated) == ([], False, False)


def test_relations_and_their_direction_can_be_chosen(knowledge):
    def hops(head="cow", tail="cheese", **options):
        return [hop for path in knowledge.paths(head, tail, limit=100, **options).paths for hop in path.hops]

    assert {hop.relation for hop in hops(relations=["createdby", "MadeOf"])} == {"CreatedBy", "MadeOf"}
    assert "MadeOf" in {hop.relation for hop in hops()} - {hop.relation for hop in hops(exclude=["MadeOf"])}
    assert {hop.inverse for hop in hops(direction="in")} == {True}
    assert {hop.inverse for hop in hops("cheese", "cow", direction="out")} == {False}
    whole, out, inward = (knowledge.concept("milk", direction=way).edges for way in ("both", "out", "in"))
    assert out == [edge for edge in whole if not edge.inverse] and any(edge.inverse for edge in inward)


def test_a_batch_keeps_its_order_and_its_failures_in_place(knowledge):
    pairs = [("rain", "umbrella"), ("umbrela", "rain"), ("", "rain"), ("cow", "milk")] * 300
    results = knowledge.paths_batch(pairs, limit=2)
    assert results == results[:4] * 300
    assert results[0] == knowledge.paths("rain", "umbrella", limit=2)
    failures = [result.error.code for result in results[:4] if isinstance(result, Failure)]
    assert failures == ["unknown_concept", "invalid_request"]


def test_concepts_have_a_gloss_and_pages_of_edges(knowledge):
    whole = knowledge.concept("https://conceptnet.io/c/en/umbrellas/n")
    assert (whole.concept, whole.match, len(whole.edges)) == ("umbrella", "lemma", whole.total)
    assert "rain" in whole.gloss
    assert "an umbrella is used for staying dry" in [edge.text for edge in whole.edges]
    assert knowledge.concept("umbrella", offset=1, limit=2).edges == whole.edges[1:3]
    assert knowledge.complete("umb") == ["umbrella"]


def test_ground_walks_and_stats(knowledge):
    mentions = knowledge.ground("The cows, in rain")
    assert [(each.concept, each.start, each.end) for each in mentions] == [("cow", 4, 8), ("rain", 13, 17)]
    walks = knowledge.walks(5, seed=3, shares=[0, 1], starts=["rain"])
    assert [(walk.concepts[0], len(walk.hops)) for walk in walks] == [("rain", 2)] * 5
    stats = knowledge.stats()
    assert (stats.store, stats.assertions, stats.generator.state) == ("ladybug", 1575, "absent")
