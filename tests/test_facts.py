"""Facts for a text, and paths in a context."""

import json
import random
from contextlib import closing

import pytest
from typer.testing import CliRunner

import conceptpath
from conceptpath import InvalidRequest
from conceptpath.base.errors import BadFile
from conceptpath.base.texts import read_texts
from conceptpath.cli.main import app
from conceptpath.client.requests import PathOptions
from conceptpath.engine.facts import JudgedFacts, unjudged_facts
from conceptpath.engine.passages import WIDTH, passages
from conceptpath.engine.path_answers import PathAnswers
from tests.graphs import dump_row
from tests.places import Place

ROWS = [
    ("IsA", "penguin", "flightless_bird"),
    ("AtLocation", "penguin", "antarctica"),
    ("AtLocation", "penguins", "antarctica"),
    ("CapableOf", "animal", "fly"),
    ("CapableOf", "ice_cream", "melt"),
    ("CapableOf", "ice_cream", "melt_in_sun"),
    ("IsA", "ice_cream", "cream"),
    ("Causes", "leave_ice", "puddle"),
    ("AtLocation", "car", "garage"),
    ("IsA", "happening", "event"),
    ("AtLocation", "bank", "river"),
    ("AtLocation", "river", "city"),
    ("AtLocation", "bank", "financial_district"),
    ("AtLocation", "financial_district", "city"),
    ("UsedFor", "river", "fishing"),
    ("AtLocation", "stockbroker", "financial_district"),
]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    with closing(Place(tmp_path_factory.mktemp("facts"), {})) as place:
        dump = place.file("dump.csv", "".join(dump_row(*row) for row in ROWS))
        place.load(dump, place.file("mine.csv", "head,relation,tail\nzorbex,treats,gout\n"))
        yield place


@pytest.fixture(scope="module")
def static(place):
    with conceptpath.open(place.home, static=True) as engine:
        yield engine


def walks(facts):
    return [fact.as_walk() for fact in facts]


def test_the_fact_that_answers_comes_first_and_forms_do_not_repeat_it(static):
    found = walks(static.facts("Can a penguin fly?"))
    assert found[0] == ["penguin", "IsA", "flightless bird"]
    assert sum(walk[-1] == "antarctica" for walk in found) == 1


def test_facts_are_about_what_the_text_means(static):
    found = walks(static.facts("What happens if you leave ice cream in a hot car?"))
    assert found[0][:2] == ["ice cream", "CapableOf"] and found[1:] == [["car", "AtLocation", "garage"]]


def test_a_relation_of_the_users_own_is_offered_and_true_as_given(static):
    [fact] = static.facts("Does zorbex help with gout?")
    assert set(fact.concepts) == {"zorbex", "gout"} and fact.confidence == 1


def test_a_generalisation_on_record_is_offered_only_if_the_load_asked_to_keep_it(embedded):
    dump = embedded.file("dump.csv", dump_row("HasProperty", "italians", "lazy"))
    embedded.load(dump, keep_stereotypes=True)
    graph = embedded.graph()
    assert len(unjudged_facts(graph, "Two Italians met.", 10)) == 1
    # As in a graph of format 1, whose load did not drop them.
    graph.record = graph.record.model_copy(update={"keeps_stereotypes": False})
    assert unjudged_facts(graph, "Two Italians met.", 10) == []


@pytest.mark.parametrize("text", ["the of and", "?!", "xyzzy", "企鹅", "\0"])
def test_a_text_with_no_concept_has_no_facts(static, text):
    assert static.facts(text) == []


@pytest.mark.parametrize(
    ("text", "limit", "message"),
    [(" \n", 10, "empty"), ("x" * 20_001, 10, "20,000"), ("car", 0, "limit"), ("car \ud800", 10, "text")],
)
def test_bad_requests_are_refused(static, text, limit, message):
    with pytest.raises(InvalidRequest, match=message):
        static.facts(text, limit=limit)


def test_any_text_gets_distinct_facts_on_record_in_order(starter):
    graph, rng = starter.graph(), random.Random(0)
    words = [*graph.lookup.names.to_pylist(), *["the", "what", "why", "my", ".", "?"] * 50]
    with conceptpath.open(starter.home, static=True) as engine:
        for size in [*range(1, 30), 1500]:
            text, limit = " ".join(rng.choices(words, k=size)), rng.randint(1, 20)
            facts = engine.facts(text, limit=limit)
            relevances = [fact.relevance for fact in facts]
            assert len(facts) <= limit and relevances == sorted(relevances, reverse=True)
            assert len({fact.text for fact in facts}) == len(facts) and all(0 <= each <= 1 for each in relevances)
            for fact in facts:
                steps = zip(fact.concepts, fact.hops, fact.concepts[1:], strict=False)
                assert all(graph.weight(here, hop.relation, hop.inverse, there) for here, hop, there in steps)
            assert all(len(each) <= WIDTH for each in passages(text)) and " ".join(passages(text)) == text


def test_the_judge_reads_each_fact_and_a_smaller_limit_gives_the_first(judged):
    text = "Why do people carry an umbrella in the rain?"
    facts = judged.facts(text, limit=5)
    assert len(facts) == 5 and all(fact.confidence >= 0.5 for fact in facts)
    assert [fact.relevance for fact in facts] == sorted((fact.relevance for fact in facts), reverse=True)
    assert {"umbrella", "rain"} & set(facts[0].concepts)
    assert walks(judged.facts(text, limit=2)) == walks(facts[:2])


def test_a_false_fact_is_left_out_and_two_that_meet_are_joined(judged, embedded):
    rows = [("CreatedBy", "milk", "cow"), ("MadeOf", "cheese", "milk"), ("AtLocation", "cheese", "sky")]
    embedded.load(embedded.file("dump.csv", "".join(dump_row(*row) for row in rows)))
    [future] = judged.queue.submit(embedded.graph(), [JudgedFacts("We get cheese from cows.", 10)])
    [chain] = future.result()
    assert chain.concepts[1] == "milk" and set(chain.concepts) == {"cheese", "milk", "cow"}


def test_with_models_a_text_reaches_a_concept_that_it_only_implies(judged, embedded):
    rows = [
        ("AtLocation", "envelope", "desk"),
        ("HasPrerequisite", "mailing_letter", "postage"),
        ("CapableOf", "volcano", "erupt"),
    ]
    embedded.load(embedded.file("dump.csv", "".join(dump_row(*row) for row in rows)))
    text = "She put the letter in an envelope but had no stamp."
    [future] = judged.queue.submit(embedded.graph(), [JudgedFacts(text, 10)])
    found = sorted(sorted(path.concepts) for path in future.result())
    assert found == [["desk", "envelope"], ["mailing letter", "postage"]]
    assert [path.concepts for path in unjudged_facts(embedded.graph(), text, 10)] == [["envelope", "desk"]]


def test_a_paraphrase_is_left_out_and_another_fact_about_the_same_thing_is_not(judged, embedded):
    rows = [("CapableOf", "conductor", f"{verb}_orchestra") for verb in ("lead", "direct")]
    rows.append(("CapableOf", "conductor", "hold_baton"))
    embedded.load(embedded.file("dump.csv", "".join(dump_row(*row) for row in rows)))
    [future] = judged.queue.submit(embedded.graph(), [JudgedFacts("What does a conductor do?", 10)])
    assert sorted(path.concepts[1].split()[1] for path in future.result()) == ["baton", "orchestra"]


@pytest.mark.parametrize(
    ("context", "middle"), [("We went fishing.", "river"), ("Ask a stockbroker", "financial district")]
)
def test_a_context_chooses_the_sense(static, place, judged, context, middle):
    unjudged = static.paths("bank", "city", context=context)
    options = PathOptions(source="both", context=context, limit=2, max_hops=2)
    with_models = PathAnswers(place.graph(), judged.queue, [("bank", "city")], options).only()
    assert unjudged.paths[0].concepts == ["bank", middle, "city"] and unjudged.paths[0].relevance > 0.5
    # The judge believes the two chains unequally, and that counts in the order too.
    on_record = with_models.paths[:2]
    assert max(on_record, key=lambda path: path.relevance).concepts == ["bank", middle, "city"]
    assert on_record == sorted(on_record, key=lambda path: -path.confidence * path.relevance)
    assert with_models.judge and unjudged.paths[1].relevance < 0.5


def test_without_a_context_paths_have_no_relevance(static):
    plain = static.paths("bank", "city")
    assert "relevance" not in plain.model_dump_json() and static.paths("bank", "city", context=" ") == plain
    with pytest.raises(InvalidRequest, match="context"):
        static.paths("bank", "city", source="static", order="score", context="fishing")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "\ufeff# Texts\r\n1. A car, parked.\r\n\r\n2. Can a  penguin fly?\r\n"),
        ("t.csv", 'Text;notes\n"A car, parked.";x\nCan a penguin fly?;y\n'),
        ("t.jsonl", '{"text": "A car, parked."}\n{"question": {"stem": "Can a penguin fly?"}}\n'),
    ],
)
def test_a_file_of_texts_is_read_however_it_is_laid_out(place, name, content):
    assert [text[:2] for text in read_texts(place.file(name, content))] == [
        ("1", "A car, parked."),
        ("2", "Can a penguin fly?"),
    ]


def test_a_record_with_no_text_is_named(place):
    with pytest.raises(BadFile, match="line 2"):
        read_texts(place.file("t.jsonl", '{"text": "a car"}\n{"body": "a car"}\n'))


def test_the_command_prints_facts_for_a_prompt_and_writes_those_of_a_file(place):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), env={"CONCEPTPATH_HOME": str(place.home)})

    result = run("facts", "Can a penguin fly?", "--static", "--limit", 1)
    assert result.stdout == "- A penguin is a kind of flightless bird.\n" and "No judge" in result.stderr
    data, out = place.file("q.jsonl", '{"id": "a", "text": "my car"}\n{"text": "xyzzy"}\n'), place.folder / "out.jsonl"
    assert run("facts", "--data", data, "--out", out, "--static").exit_code == 0
    records = list(map(json.loads, out.read_text().splitlines()))
    assert [(each["id"], len(each["facts"])) for each in records] == [("a", 1), ("2", 0)]
    assert "one text" in str(run("facts").exception)
    assert "river" in run("paths", "bank", "city", "--source", "static", "--context", "fishing").stdout.splitlines()[1]
