"""The HTTP contract, against a real server, through the client and without it."""

import json
import subprocess
import sys
import time

import httpx2
import pytest

from conceptpath.client import Client, ServiceUnreachable
from tests.neo4j_server import free_port


@pytest.fixture(scope="module")
def url(starter):
    with starter.serve("--static") as url:
        yield url


@pytest.fixture(scope="module")
def http(url):
    with httpx2.Client(base_url=url) as http:
        yield http


@pytest.fixture(scope="module")
def client(url):
    with Client(url) as client:
        yield client


def test_an_answer_has_the_documented_fields(http, starter):
    assert http.get("/paths?head=Revolving Doors&tail=bank&limit=1").json() == {
        "head": {"query": "Revolving Doors", "concept": "revolving door", "match": "lemma", "suggestions": []},
        "tail": {"query": "bank", "concept": "bank", "match": "exact", "suggestions": []},
        "paths": [
            {
                "source": "static",
                "score": 2.5,
                "confidence": 1.0,
                "text": "a revolving door is found at a bank",
                "concepts": ["revolving door", "bank"],
                "hops": [
                    {"relation": "AtLocation", "inverse": False, "weight": 3.0, "in_graph": True, "probability": 1.0}
                ],
            }
        ],
        "connected": True,
        "relatedness": 1.0,
        "truncated": False,
        "exact": True,
        "graph": starter.graph().fingerprint,
        "generator": None,
        "judge": None,
    }


def test_relations_may_be_separated_by_commas(client, http):
    by_comma = http.get("/paths?head=cow&tail=cheese&relations=CreatedBy,MadeOf").json()
    assert by_comma == client.paths("cow", "cheese", relations=["CreatedBy", "MadeOf"]).model_dump()


@pytest.mark.parametrize(
    ("route", "status", "code"),
    [
        ("/paths?head=umbrela&tail=rain", 404, "unknown_concept"),
        ("/paths?head=rain", 422, "invalid_request"),
        ("/paths?head=+&tail=rain", 422, "invalid_request"),
        (f"/paths?head={'x' * 201}&tail=rain", 422, "invalid_request"),
        *(
            (f"/paths?head=cow&tail=rain&{bad}", 422, "invalid_request")
            for bad in ("limit=0", "limit=101", "max_hops=5")
        ),
        *(
            (f"/paths?head=cow&tail=rain&{bad}", 422, "invalid_request")
            for bad in ("source=x", "relations=Foo", "hops=2")
        ),
        *(
            (f"/paths?head=cow&tail=rain&{needy}", 503, "generator_unavailable")
            for needy in ("source=both", "vectors=1")
        ),
        ("/concepts/xyzzy", 404, "unknown_concept"),
        ("/concepts/rain?offset=-1", 422, "invalid_request"),
        ("/nowhere", 404, "unknown_route"),
        ("/walks", 405, "wrong_method"),
    ],
)
def test_every_error_has_one_shape(http, route, status, code):
    response = http.get(route)
    assert response.status_code == status
    assert response.json()["error"].keys() == {"code", "message", "suggestions"}
    assert response.json()["error"]["code"] == code


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("/paths/batch", b"{", 422),
        ("/paths/batch", json.dumps({"pairs": [{"head": "a", "tail": "b"}] * 1001}).encode(), 422),
        ("/paths/batch", rb'{"pairs": [{"head": "\ud800", "tail": "b"}]}', 422),
        ("/ground", b" " * (1 << 21), 413),
        ("/ground", [b" " * (1 << 19)] * 3, 413),
        ("/walks", b'{"shares": [0, 0]}', 422),
        ("/walks", b'{"shares": [NaN]}', 422),
        ("/walks", b'{"starts": ["xyzzy"]}', 404),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused(http, route, body, status):
    response = http.post(route, content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert (response.json()["error"]["code"] == "body_too_large") == (status == 413)


def test_the_client_says_when_no_service_answers():
    with Client(f"http://127.0.0.1:{free_port()}") as absent, pytest.raises(ServiceUnreachable):
        assert not absent.ready()
        absent.stats()


def test_operations(http):
    assert http.get("/health").json() == http.get("/ready").json() == {"status": "ok"}
    assert "/paths/batch" in http.get("/openapi.json").json()["paths"]


def test_a_service_waits_for_its_first_graph_and_follows_later_loads(place):
    def becomes(client, concepts):
        for _ in range(300):
            if client.ready() and client.stats().concepts == concepts:
                return True
            time.sleep(0.1)
        return False

    with place.serve("--static") as url, Client(url) as client:
        assert httpx2.get(f"{url}/paths?head=a&tail=b").json()["error"]["code"] == "no_graph"
        assert not client.ready()
        place.load_rows([("oak", "IsA", "tree", 1)])
        assert becomes(client, 2)
        place.load_rows([("oak", "IsA", "tree", 1), ("elm", "IsA", "tree", 1)])
        assert becomes(client, 3)
        assert client.concept("tree").total == 2


def test_the_paths_command_reads_well_and_its_json_is_the_services(starter, client, url):
    readable = starter.run("paths", "Cows", "cheese", "--limit", 1, "--source", "static").stdout.splitlines()
    assert readable[0] == 'cow (for "Cows") -> cheese: connected'
    assert readable[1].endswith("static     milk is created by a cow; cheese is made of milk")
    for route in ((), ("--service", url)):
        printed = starter.run("paths", "cow", "cheese", "--json", "--source", "static", *route).stdout
        assert json.loads(printed) == client.paths("cow", "cheese", source="static").model_dump()
    failed = starter.run("paths", "umbrela", "rain", "--source", "static")
    assert (failed.returncode, failed.stderr) == (1, "'umbrela' is not a concept of this graph. Try: umbrella.\n")


def test_a_port_in_use_is_one_line(starter, url):
    result = starter.run("serve", "--static", "--port", url.rpartition(":")[2])
    assert result.returncode == 1 and result.stderr.startswith("Cannot listen") and result.stderr.count("\n") == 1


def test_static_paths_and_the_client_import_no_torch(starter):
    script = """
import sys
import conceptpath.client
assert not {"numpy", "pyarrow", "fastapi"} & set(sys.modules)
from conceptpath.cli.main import app
app(["paths", "rain", "umbrella", "--source", "static"], standalone_mode=False)
assert "torch" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", script], env=starter.environment, capture_output=True, text=True)
    assert "connected" in result.stdout and not result.stderr
