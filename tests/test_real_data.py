from contextlib import closing

import numpy as np
import pytest

import conceptpath
from conceptpath.base.logistic import area_under_curve
from conceptpath.base.questions import read_questions
from conceptpath.engine import concept_vectors
from conceptpath.graph.holdout import Split
from conceptpath.ingest.wiktionary import read_glosses
from conceptpath.judge import yardstick
from tests.engines import static_engine
from tests.oracle import cypher_paths
from tests.places import Place, share_prepared

pytestmark = pytest.mark.realdata


@pytest.fixture(scope="module")
def subset_place(data, tmp_path_factory):
    with closing(Place(tmp_path_factory.mktemp("subset"), {})) as place:
        report = place.load(
            data / "conceptnet/english-subset.csv.gz", wiktionary=data / "wiktionary/english-words.jsonl.gz"
        )
        assert report.record.assertions + sum(report.dropped.values()) == 399_568
        yield place


@pytest.fixture(scope="module")
def subset(subset_place):
    with static_engine(subset_place) as engine:
        yield engine


@pytest.mark.parametrize(("name", "rows", "english"), [("upstream-test-build", 764, 96), ("dump-rows", 100, 77)])
def test_rows_as_upstream_writes_them(place, data, name, rows, english):
    report = place.load(data / f"conceptnet/{name}.csv", relation_filter="all")
    assert report.dropped["not English"] == rows - english
    assert report.record.assertions + sum(report.dropped.values()) == rows


def test_entries_as_kaikki_publishes_them(data):
    glosses = read_glosses(data / "wiktionary/wiktextract-rows.jsonl")["text"].to_pylist()
    assert glosses and not any(gloss.endswith(":") for gloss in glosses)


def test_everyday_answers(subset):
    assert subset.paths("Revolving Doors", "bank").paths[0].text == "a revolving door is found at a bank"
    assert subset.paths("car", "automobile", relations=["Synonym"]).connected
    assert subset.paths("birds", "fly", max_hops=1).connected
    assert subset.paths("rain", "umbrella").paths[0].concepts == ["rain", "bad weather", "umbrella"]
    assert subset.paths("rain", "umbrella").relatedness > 0.5
    assert subset.paths("cow", "cheese").paths[0].concepts[1:] == ["milk", "cheese"]
    for head, tail in (("rain", "algebra"), ("shark", "pencil")):
        answer = subset.paths(head, tail)
        assert answer.paths and not answer.connected
    assert not any(rare in (subset.concept(hub).gloss or "") for hub, rare in [("person", "play"), ("hand", "hawk")])
    assert subset.concept("clouds").gloss.startswith("A visible mass of water")


def test_the_search_agrees_with_cypher_on_question_pairs(subset, data):
    graph = subset.live.current()
    for question in list(read_questions(data / "commonsenseqa/dev.jsonl"))[:400:40]:
        ends = [graph.lookup.match(text).forms for text in (question.concept, question.choices[0])]
        found = [(path.score, path.concepts, [hop[:2] for hop in path.hops]) for path in graph.finder.find(*ends).paths]
        assert found == cypher_paths(graph, *ends)[0]


def test_confidence_separates_test_pairs_from_swapped_ones(subset):
    finder = subset.live.current().finder
    true, false = (
        [sum(c * x for c, x in zip(finder.coefficients, row, strict=True)) for row in rows if row]
        for rows in finder.held_out_features(Split.TEST)
    )
    assert area_under_curve(true, false) > 0.7


def test_pages_of_a_hubs_edges_add_up_under_any_filter(subset):
    for relations in ([], ["Desires", "IsA"]):
        pages = [subset.concept("person", offset=at, limit=1000, relations=relations) for at in range(0, 40_000, 1000)]
        edges = [edge for page in pages for edge in page.edges]
        assert len({edge.text for edge in edges}) == len(edges) == pages[0].total
        assert edges == sorted(edges, key=lambda edge: -edge.weight)
        assert not relations or {edge.relation for edge in edges} == set(relations)


def test_the_ready_models_first_paths_stay_sound(subset_place, monkeypatch):
    verdicts = {(path.pair, path.route): path.verdict for path in yardstick.paths("test")}
    related, unrelated = (
        [p for p in yardstick.pairs("test") if p.kind == kind][:25] for kind in ("related", "unrelated")
    )
    # Embedding every concept takes minutes, and bridges look only at the ends' neighbours.
    graph = subset_place.graph()
    ends = [match for pair in related + unrelated[:6] for text in pair[:2] if (match := graph.lookup.match(text))]
    spans = (slice(*graph.index.offsets[form : form + 2]) for match in ends for form in match.forms)
    near, usual = (
        np.concatenate([graph.index.neighbours[span] for span in spans]),
        concept_vectors.best_connected(graph),
    )
    monkeypatch.setattr(concept_vectors, "best_connected", lambda graph: np.intersect1d(usual, near))
    share_prepared(subset_place.home)
    with conceptpath.open(subset_place.home) as engine:
        answers = engine.paths_batch(pair[:2] for pair in related + unrelated[:6])
    firsts = [getattr(answer, "paths", [])[:1] for answer in answers]
    sound = [
        verdicts.get((pair, tuple(path.as_walk()))) == "sound"
        for pair, first in zip(related, firsts, strict=False)
        for path in first
    ]
    assert sum(sound) >= 0.6 * len(related)
    assert not any(path.confidence >= 0.5 for first in firsts[len(related) :] for path in first)
