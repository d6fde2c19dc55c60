"""Paths and checks with the ready models, on a few rows in ConceptNet's own form, some of them false."""

import json
import random
import string
from contextlib import closing

import pytest

import conceptpath
from conceptpath import Client, Failure, InvalidRequest, UnknownConcept
from tests.graphs import dump_row
from tests.places import Place, share_prepared
from tests.test_demo import block

ROWS = [
    ("CreatedBy", "milk", "cow"),
    ("MadeOf", "cheese", "milk"),
    ("IsA", "cheese", "cow"),
    ("AtLocation", "fish", "sky"),
    ("AtLocation", "rolling_pin", "kitchen"),
    ("AtLocation", "pie", "kitchen"),
    ("CapableOf", "bee", "make_honey"),
    ("CreatedBy", "honey", "bee"),
    ("AtLocation", "toothbrush", "bathroom"),
    ("PartOf", "teeth", "mouth"),
    ("IsA", "jew", "person"),
    ("AtLocation", "person", "bank"),
]
UMBRELLA = ["rain", "CausesDesire", "stay dry", "_UsedFor", "umbrella"]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    with closing(Place(tmp_path_factory.mktemp("judged"), {})) as place:
        dump = place.file("dump.csv", "".join(dump_row(*row) for row in ROWS))
        place.load(dump, place.file("mine.csv", "head,relation,tail\nmoon,MadeOf,cheese\nzorbex,treats,gout\n"))
        yield place


@pytest.fixture(scope="module")
def url(place):
    share_prepared(place.home)
    with place.serve() as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with Client(url) as client:
        yield client


def test_a_false_edge_on_record_loses_to_a_true_chain(client):
    answer = client.paths("cow", "cheese")
    assert answer.connected and answer.relatedness > 0.8 and answer.judge == client.stats().judge
    assert not any(hop.relation == "IsA" for path in answer.paths for hop in path.hops)
    chain, edge = [path for path in client.paths("cow", "cheese", source="both").paths if path.source == "static"]
    assert chain.concepts == ["cow", "milk", "cheese"] and chain.confidence > 0.5 > edge.confidence
    assert not client.paths("fish", "sky").connected


def test_a_users_own_assertions_are_true_as_given(client):
    for pair in (("moon", "cheese"), ("zorbex", "gout")):
        [path, *_] = client.paths(*pair).paths
        assert path.confidence == path.hops[0].probability == 1
    assert client.check([["cheese", "_MadeOf", "moon"]])[0].confidence == 1
    assert client.check([["cheese", "MadeOf", "moon"]])[0].confidence < 0.2


def test_a_bridge_joins_an_edge_on_record_to_a_judged_hop(client):
    paths = client.paths("bee", "toast", source="generated", limit=30).paths
    assert any(path.concepts[1] == "honey" and [hop.in_graph for hop in path.hops] == [True, False] for path in paths)


@pytest.mark.parametrize(
    "pair", [("cow", "cheese"), ("rolling pin", "pie"), ("smoke alarm", "battery"), ("fever", "virus")]
)
def test_auto_is_best_first_without_near_duplicates_whatever_the_limit(client, pair):
    paths = client.paths(*pair, limit=100).paths
    assert paths[:1] == client.paths(*pair, limit=1).paths and paths[0].confidence >= 0.5
    assert [path.confidence for path in paths] == sorted((path.confidence for path in paths), reverse=True)
    assert len({tuple(path.concepts) for path in paths}) == len(paths)
    assert "IsA" not in {hop.relation for hop in paths[0].hops}
    assert all(path.confidence <= min(hop.probability for hop in path.hops) for path in paths)


@pytest.mark.parametrize("direction", ["out", "in"])
def test_direction_binds_every_source(client, direction):
    paths = client.paths("cow", "cheese", source="both", direction=direction).paths
    directed = [hop for path in paths for hop in path.hops if hop.relation not in ("Antonym", "Synonym")]
    assert {hop.inverse for hop in directed} == {direction == "in"}


def test_nonsense_and_misspellings_are_never_connected(client):
    chance = random.Random(0)
    pairs = [["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(2)] for _ in range(20)]
    assert all(isinstance(result, Failure) for result in client.paths_batch(pairs))
    assert not any(result.paths for result in client.paths_batch(pairs, source="both"))
    with pytest.raises(UnknownConcept) as error:
        client.paths("toothbrsh", "teeth")
    assert error.value.suggestions[0] == "toothbrush"
    answer = client.paths("toothbrsh", "teeth", source="generated")
    assert not answer.connected and answer.head.suggestions[0] == "toothbrush"
    assert client.check([["xkcdq", "IsA", "thing"]])[0].confidence == 0


def test_no_generalisation_about_a_group_is_generated_or_vouched_for(client):
    for source in ("auto", "static", "both"):
        answer = client.paths("jew", "bank", source=source)
        assert not answer.paths and answer.relatedness == 0
    claims = [["italians", "Desires", "pasta"], ["jew", "IsA", "person", "AtLocation", "bank"]]
    assert [result.confidence for result in client.check(claims)] == [0, 0]


def test_a_relation_that_the_generator_never_learnt_is_named(client):
    with pytest.raises(InvalidRequest, match="never learnt treats"):
        client.paths("aspirin", "pain", source="generated", relations=["treats"])


def test_order_by_score_skips_the_judge_and_needs_a_source(client):
    answer = client.paths("cow", "cheese", source="both", order="score")
    assert answer.judge is None and answer.paths[0].hops[0].relation == "IsA"
    with pytest.raises(InvalidRequest, match="order=score"):
        client.paths("cow", "cheese", order="score")


def test_check_answers_alike_on_the_engine_and_the_client(client, place):
    paths = [["Bees", "capable of", "make honey"], ["battery", "IsA", "alarm"], UMBRELLA]
    true, false, chain = results = client.check(paths)
    assert (true.text, true.hops[0].in_graph, true.source) == ("bees can make honey", True, "given")
    assert true.confidence > 0.8 > 0.2 > false.confidence and not false.hops[0].in_graph
    assert chain.confidence > 0.5 and [hop.inverse for hop in chain.hops] == [False, True]
    with conceptpath.open(place.home) as engine:
        for ours, theirs in zip(engine.check(paths), results, strict=True):
            assert ours.text == theirs.text and ours.confidence == pytest.approx(theirs.confidence, abs=0.05)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (["bee", "CapableOf"], "at least 3"),
        (["bee", "CapableOf", "fly", "IsA"], "path 2, expected concept"),
        (["bee", "Likes", "honey"], "path 2, 'Likes' is not a relation"),
        (["bee", "IsA", " "], "concept in path 2 is empty"),
        (["a", "IsA"] * 5 + ["b"], "at most 9"),
    ],
)
def test_a_malformed_path_is_named(client, path, message):
    with pytest.raises(InvalidRequest, match=message):
        client.check([UMBRELLA, path])


def test_the_manuals_example_runs(place, monkeypatch, capsys):
    monkeypatch.setenv("CONCEPTPATH_HOME", str(place.home))
    exec(block("docs/judge.md", "python"), {})
    assert capsys.readouterr().out == "True a knife is used for cutting\nFalse a fever is a kind of virus\n"


def test_the_check_command_takes_a_fact_or_a_table(place, url):
    printed = place.run("check", "bee", "CapableOf", "make honey", "--service", url).stdout
    assert printed.endswith("  a bee can make honey\n") and float(printed[:4]) > 0.8
    table = place.file(
        "facts.csv", "My facts\r\nsubject;predicate;object\r\nfever;IsA;virus\r\nknife;used for;cutting\r\n"
    )
    lines = place.run("check", "--data", table, "--json", "--service", url).stdout.splitlines()
    assert [json.loads(line)["confidence"] > 0.5 for line in lines] == [False, True]
    assert "Give one fact" in place.run("check").stderr
