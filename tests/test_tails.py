import random

import pytest
from typer.testing import CliRunner

from benchmarks.held_out import on_pipeline, without_held_out
from conceptpath import Client, InvalidRequest, ModelUnavailable, UnknownConcept
from conceptpath.cli.main import app
from conceptpath.client.tails import TailsQuery
from conceptpath.engine.tail_prediction import Prediction
from conceptpath.engine.tails import TailAnswers
from conceptpath.engine.terms import look_up
from conceptpath.graph.holdout import Split
from tests.engines import static_engine
from tests.serving import url_of


@pytest.fixture(scope="module")
def url(judged):
    with url_of(judged) as url:
        yield url


@pytest.fixture(scope="module")
def static(starter):
    with static_engine(starter) as engine:
        yield engine


def finalists(pipeline, head, relation, inverse=False):
    end = look_up(pipeline.graph, head, "head")[1]
    return [tail.name for _, tail in Prediction(end, None, (), ((relation, inverse),), 16, 16).finalists(pipeline)]


def test_a_head_outside_the_graph_gets_true_tails_from_every_door(judged, url):
    tails = judged.tails("bread knife", "used for")
    assert tails[0].concept in ("cut", "cut bread", "cook") and tails[0].probability > 0.5
    assert not any(tail.in_graph for tail in tails) and min(tail.probability for tail in tails) >= 0.25
    assert tails == sorted(tails, key=lambda tail: -tail.probability)
    with Client(url) as client:
        assert client.tails("bread knife", "UsedFor", limit=1) == tails[:1]
    printed = CliRunner().invoke(app, ["tails", "bread knife", "UsedFor", "--service", url]).stdout.splitlines()
    assert printed[0] == f"{tails[0].probability:.2f}  {tails[0].text}*" and printed[-1].startswith("* not on record")


def test_an_inverse_gives_heads_on_record_and_predicted_together(judged):
    tails = judged.tails("kitchens", "_AtLocation", limit=26)
    assert {tail.in_graph for tail in tails} == {True, False} and all(tail.inverse for tail in tails)
    assert len({tail.concept for tail in tails}) == len(tails)
    assert next(tail for tail in tails if tail.concept == "knife").text == "a knife is found in a kitchen"


def test_with_no_relation_each_gets_its_best_few(judged):
    tails = judged.tails("kitten", limit=2)
    relations = [tail.relation for tail in tails]
    assert len(set(relations)) >= 3 and max(map(relations.count, relations)) <= 2
    assert all(tail.in_graph or tail.probability >= 0.5 for tail in tails)


@pytest.mark.parametrize("head", ["mexicans", "deaf people", "women", "old people"])
def test_nothing_is_guessed_of_a_group(judged, head):
    answer = judged.respond(TailsQuery(head=head, relation="CapableOf"))
    assert not any(not tail.in_graph for tail in answer.tails) and "group of people" in answer.unpredicted


def test_groups_and_empty_words_are_never_borrowed(judged, embedded):
    rows = [(head, "CapableOf", "cook") for head in ("mexicans", "women", "chef", "thing")]
    graph = embedded.load_rows([*rows, ("chef", "CapableOf", "bake")])
    assert on_pipeline(judged, graph, finalists, "fry", "CapableOf", True) == ["chef"]


def test_a_contrast_is_given_only_as_it_is_on_record(judged):
    answer = judged.respond(TailsQuery(head="summer", relation="_Antonym"))
    assert [(tail.concept, tail.inverse) for tail in answer.tails] == [("winter", False)] and answer.unpredicted


def test_your_own_assertions_come_first_whatever_the_judge_thinks(judged, embedded):
    graph = embedded.load_rows([("teapot", "IsA", "entity"), ("teapot", "IsA", "planet"), ("kettle", "IsA", "pot")])
    tails = TailAnswers(graph, judged.queue, TailsQuery(head="teapot", relation="IsA")).finish().tails
    assert {(tail.concept, tail.probability) for tail in tails[:2]} == {("entity", 1), ("planet", 1)}
    assert [tail.concept for tail in tails[2:]] == ["pot"]


def test_in_any_small_graph_what_is_borrowed_is_a_new_tail_of_that_relation(judged, embedded):
    chance, words = random.Random(0), ["cat", "cats", "dog", "red car", "car", "run", "c#", "tree"]
    for size in (1, 3, 12):
        rows = [(a, chance.choice(["IsA", "Treats"]), b) for a, b in (chance.sample(words[1:], 2) for _ in range(size))]
        graph = embedded.load_rows(rows)
        for head in (*words[1:], "toy car"):
            for relation in graph.relations:
                tails = {tail for _, name, tail in rows if name == relation}
                known = {tail for *edge, tail in rows if edge == [head, relation]}
                assert set(on_pipeline(judged, graph, finalists, head, relation)) <= tails - known - {head}


def test_held_out_edges_are_invisible_to_the_benchmark(starter):
    graph = starter.graph()
    thinned, edges = without_held_out(graph), graph.held_out(Split.TEST) + graph.held_out(Split.CALIBRATION)
    assert edges and thinned.fingerprint != graph.fingerprint and thinned.cache != graph.cache
    for head, relation, tail in edges:
        assert graph.weight(head, relation, False, tail) and thinned.weight(head, relation, False, tail) is None


def test_without_models_the_tails_on_record_are_given_and_the_rest_explained(static):
    answer = static.respond(TailsQuery(head="umbrellas"))
    assert {"stay dry", "handle"} <= {tail.concept for tail in answer.tails} and "judge" in answer.unpredicted
    with pytest.raises(ModelUnavailable, match=r"not a concept of this graph.*needs the judge"):
        static.tails("bread knife", "UsedFor")


@pytest.mark.parametrize(
    ("head", "relation", "limit", "error", "suggestion"),
    [
        ("umbrela", "UsedFor", 10, UnknownConcept, "umbrella"),
        ("xqzvk wprt", None, 10, UnknownConcept, None),
        ("knife", "UsedFro", 10, InvalidRequest, "UsedFor"),
        ("knife", "FormOf", 10, InvalidRequest, "UsedFor"),
        ("knife", "UsedFor", 101, InvalidRequest, None),
        (" ", "UsedFor", 10, InvalidRequest, None),
        ("a" * 201, "UsedFor", 10, InvalidRequest, None),
    ],
)
def test_bad_requests_are_refused(url, head, relation, limit, error, suggestion):
    with Client(url) as client, pytest.raises(error) as raised:
        client.tails(head, relation, limit=limit)
    assert suggestion in raised.value.suggestions if suggestion else not raised.value.suggestions
