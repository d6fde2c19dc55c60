import httpx2
import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.held_out import on_pipeline
from conceptpath import Client, InvalidRequest, ModelUnavailable, UnknownConcept
from conceptpath.cli.main import app
from conceptpath.client.related import RelatednessQuery, RelatedQuery
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.related import begin_related, begin_relatedness
from tests.engines import static_engine
from tests.serving import url_of


@pytest.fixture(scope="module")
def url(judged):
    with url_of(judged) as url:
        yield url


@pytest.fixture(scope="module")
def http(url):
    with httpx2.Client(base_url=url, timeout=300) as http:
        yield http


def names(related):
    return [each.concept for each in related]


def test_a_list_is_in_order_and_agrees_with_relatedness(judged):
    related = judged.related("umbrellas", limit=10)
    assert "stay dry" in names(related) and "umbrella" not in names(related)
    assert [each.weight for each in related] == sorted((each.weight for each in related), reverse=True)
    for each in related:
        assert judged.relatedness(each.concept, "umbrella") == pytest.approx(each.weight, abs=0.0011)
    assert judged.relatedness("dog", "dogs") == judged.relatedness("otter", "otter") == 1


def test_words_outside_the_graph_are_placed_too(judged):
    assert judged.relatedness("dachshund", "dog") > 0.5 > judged.relatedness("dachshund", "umbrella")


def test_weights_steer_the_list(judged):
    assert "pet" in names(judged.related({"dog": 5, "knife": 1}, limit=10))
    assert "blade" in names(judged.related({"dog": 1, "knife": 5}, limit=10))
    assert "pet" not in names(judged.related({"dog": -1}))
    assert judged.related({"dog": 1, "dogs": -1}) == judged.related({"dog": 0}) == []


def test_an_edge_draws_its_ends_together(judged, embedded):
    def value(*rows):
        graph = embedded.load_rows([("cat", "IsA", "pet"), ("oak", "IsA", "tree"), ("rain", "IsA", "water"), *rows])
        return begin_relatedness(graph, judged.queue, RelatednessQuery(node1="violin", node2="turnip")).finish().value

    apart = value(("violin", "IsA", "instrument"), ("turnip", "IsA", "vegetable"))
    assert (
        value(("violin", "IsA", "instrument"), ("turnip", "IsA", "vegetable"), ("violin", "HasA", "turnip"))
        > apart + 0.3
    )


def test_a_group_is_not_linked_to_what_the_vectors_suggest(judged, embedded):
    graph = embedded.load_rows([("terrorist", "CapableOf", "attack"), ("mosque", "UsedFor", "prayer")])
    found = names(begin_related(graph, judged.queue, RelatedQuery(concepts={"muslim": 1})).finish().related)
    assert "mosque" in found and "terrorist" not in found
    assert judged.relatedness("muslim", "terrorist") == 0


def test_the_table_is_cached_and_made_again_if_damaged(judged):
    def table(pipeline):
        return ConceptVectors(pipeline.graph, pipeline.embed).mixed.table

    graph = judged.live.current()
    made = on_pipeline(judged, graph, table, vectors_only=True)
    [file] = graph.cache.glob("*-mixed-*.npz")
    assert np.array_equal(on_pipeline(judged, graph, table, vectors_only=True), made)
    file.write_bytes(file.read_bytes()[:1000])
    assert np.allclose(on_pipeline(judged, graph, table, vectors_only=True), made, atol=1e-4)


def test_the_client_and_the_command_give_what_the_engine_does(judged, url):
    related = judged.related({"dog": 1, "cat": 2}, limit=3)
    with Client(url) as client:
        assert client.related({"dog": 1, "cat": 2}, limit=3) == related
        assert client.relatedness("dog", "cat") == (value := judged.relatedness("dog", "cat"))
        with pytest.raises(UnknownConcept) as raised:
            client.related(["dog", "umbrela"])
        assert "umbrella" in raised.value.suggestions
    printed = CliRunner().invoke(app, ["related", "dog", "cat@2", "--limit=3", "--service", url]).stdout
    assert printed.splitlines() == [f"{each.weight:.2f}  {each.concept}" for each in related]
    assert CliRunner().invoke(app, ["related", "dog", "--to=cat", "--service", url]).stdout == f"{value:.2f}  cat\n"


@pytest.mark.parametrize("concepts", [[], {"dog": float("nan")}, {"dog": 1e300}, list(map(str, range(101))), "/c/fr/x"])
def test_bad_requests_are_refused(judged, concepts):
    with pytest.raises(InvalidRequest):
        judged.related(concepts)


def test_without_models_it_says_what_is_missing(starter):
    with static_engine(starter) as engine, pytest.raises(ModelUnavailable, match="concept vectors"):
        engine.relatedness("dog", "cat")


def test_conceptnet_shapes(judged, http):
    answer = http.get("/related/c/en/stay_dry/v/", params={"filter": "/c/en"}).json()
    assert answer.keys() == {"@id", "related"} and answer["@id"] == "/c/en/stay_dry/v"
    assert answer["related"][0] == {"@id": "/c/en/stay_dry", "weight": 1.0} and len(answer["related"]) == 50
    value = judged.relatedness("dog", "cat")
    answer = http.get("/relatedness?node1=/c/en/dog&node2=/c/en/cat").json()
    assert (answer["@id"], answer["value"]) == ("/relatedness?node1=/c/en/dog&node2=/c/en/cat", value)
    assert answer["@context"]
    assert http.get("/related/c/en/dog?filter=/c/en/cat/.").json()["related"] == [{"@id": "/c/en/cat", "weight": value}]


def test_conceptnet_lists_and_limits(http):
    def related(path):
        return http.get(f"/related/{path}").json()["related"]

    assert related("list/en/dog,knife@2") == related("list/en/knife,dog,knife") != related("list/en/dog,knife")
    assert related("list/en/umbrela,xqzvk") == related("c/en/umbrella") and related("c/en/xqzvk") == []
    assert [len(related(f"c/en/dog?limit={limit}")) for limit in (0, -1, 3, 500, "many")] == [0, 0, 3, 100, 50]
    assert http.get("/relatedness?node1=/c/en/xqzvk&node2=/c/en/dog").json()["value"] == 0
    assert http.get("/relatedness?node1=/c/en/dog&node2=/c/en/xqzvk").json()["value"] == 0


@pytest.mark.parametrize(
    ("path", "sent", "status", "says"),
    [
        ("/related/r/IsA", 200, 404, "/related/c/en/dog"),
        ("/related/list/en", 200, 404, "/related/list/en/dog"),
        ("/related/list/en/dog@much", 200, 400, "a number"),
        ("/relatedness?node1=/c/en/dog", 200, 400, "node2"),
        ("/related/c/fr/chien", 400, 400, "English"),
        ("/related/c/en/dog?filter=/c/fr", 400, 400, "English"),
        ("/related/c/en/dog?filter=dog", 400, 400, "filter"),
        ("/related/c/en", 400, 400, "empty"),
        ("/relatedness?node1=/c/en/dog&node2=/c/de/hund", 400, 400, "English"),
    ],
)
def test_conceptnet_errors(http, path, sent, status, says):
    response = http.get(path)
    error = response.json()["error"]
    assert (response.status_code, error["status"]) == (sent, status) and says in error["details"]
