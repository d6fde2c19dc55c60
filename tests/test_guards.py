"""Who the service answers, what it refuses, and what it reports."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psutil
import pytest

from conceptpath.base.errors import QueueFull
from conceptpath.client import Client, InvalidRequest, Unauthorized
from conceptpath.engine.setup import Setup
from conceptpath.engine.task_models import MAX_WAITING, TaskModels
from conceptpath.service.admission import MAX_IN_FLIGHT
from conceptpath.tasks.dialogue.reader import dialogue_of
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import train
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.train import train_qa
from conceptpath.tasks.story.reader import Story
from conceptpath.tasks.story.task import StoryTask
from tests.encoders import tuning
from tests.engines import static_engine
from tests.places import Place, eventually

KEY = "a-key-for-tests"


@pytest.fixture(scope="module")
def locked(starter):
    with Place(starter.folder, {"CONCEPTPATH_API_KEY": KEY}).serve("--static") as url:
        yield url


@pytest.fixture(scope="module")
def url(starter):
    with starter.serve("--static") as url:
        yield url


def test_the_key_protects_every_route_but_health_readiness_and_pages(locked):
    routes = httpx2.get(f"{locked}/openapi.json").json()["paths"]
    statuses = {
        route: httpx2.request(next(iter(methods)), locked + route).status_code for route, methods in routes.items()
    }
    assert {route for route, status in statuses.items() if status != 401} == {"/health", "/ready"}
    assert {httpx2.get(locked + page).status_code for page in ("/", "/docs", "/explorer/main.js")} == {200}
    assert httpx2.get(f"{locked}/stats", headers={"X-API-Key": KEY}).is_success


def test_the_client_sends_the_key_and_never_repeats_it(locked, monkeypatch):
    with pytest.raises(Unauthorized):
        Client(locked, api_key=KEY[:-1]).stats()
    with pytest.raises(InvalidRequest) as refusal:
        Client(locked, api_key="secret\nline")
    assert "secret" not in refusal.value.message
    monkeypatch.setenv("CONCEPTPATH_API_KEY", KEY)
    assert Client(locked).paths("rain", "umbrella").connected


def test_listening_beyond_loopback_without_a_key_is_refused(starter):
    result = starter.run("serve", "--static", "--host", "0.0.0.0", "--port", 0)
    assert result.returncode == 1 and "CONCEPTPATH_API_KEY" in result.stderr and "--no-auth" in result.stderr


@pytest.mark.parametrize(("host", "status"), [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 401)])
def test_an_open_service_answers_only_to_local_names(url, host, status):
    assert httpx2.get(f"{url}/stats", headers={"Host": host}).status_code == status


def test_requests_past_the_limit_are_refused_at_once_and_health_still_answers(url):
    with ExitStack() as unfinished:
        for _ in range(MAX_IN_FLIGHT):
            connection = unfinished.enter_context(socket.create_connection(("127.0.0.1", httpx2.URL(url).port)))
            connection.sendall(b"POST /ground HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        eventually(lambda: httpx2.get(f"{url}/stats").status_code == 429)
        assert httpx2.get(f"{url}/health").is_success
    eventually(lambda: httpx2.get(f"{url}/stats").is_success)


def test_the_queue_for_task_models_is_bounded(tmp_path):
    models, gate = TaskModels(None, tmp_path, Setup()), threading.Event()
    waiting = [models._submit(lambda: gate.wait(10)) for _ in range(MAX_WAITING)]
    with pytest.raises(QueueFull):
        models._submit(int)
    gate.set()
    assert waiting[-1].result() and models._submit(int).result() == 0


@pytest.mark.slow
def test_workers_share_their_metrics_and_log_json_without_users_text(starter):
    with starter.start("serve", "--static", "--port", 0, "--workers", 2, "--json-logs") as service:
        try:
            url = next(line for line in service.stdout if "Listening on" in line).split()[-1].rstrip('"}')
            logged = []
            while len({line["process"] for line in logged if "route" in line}) < 2:
                # Several at once, or whichever worker wakes first takes them all.
                with httpx2.Client(timeout=60) as http, ThreadPoolExecutor(16) as threads:
                    replies = list(threads.map(http.get, [f"{url}/concepts/umbrella"] * 16))
                for reply in replies:
                    while "route" not in (line := json.loads(service.stdout.readline())):
                        pass
                    logged.append(line)
                    assert reply.is_success
                time.sleep(0.2)
            # A worker that stalls for some seconds is not replaced.
            (worker := psutil.Process(logged[0]["process"])).suspend()
            time.sleep(7)
            assert worker.is_running()
            worker.resume()
            metrics = httpx2.get(f"{url}/metrics").text
        finally:
            service.terminate()
    assert (
        f'conceptpath_request_seconds_count{{route="/concepts/{{text:path}}",status="200"}} {len(logged)}.0' in metrics
    )
    assert "umbrella" not in metrics + str(logged) and service.returncode == 0


@pytest.fixture(scope="module")
def with_every_model(starter, tiny_checkpoint, tiny_judge, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("models")
    train(tuning(tmp_path, tiny_checkpoint), DialogueTask(), [dialogue_of("A: Hi.", "So.")], tmp_path / "dialogue")
    train(tuning(tmp_path, tiny_checkpoint), StoryTask(), [Story(["One.", "Two."], True)], tmp_path / "story")
    (file := tmp_path / "q.csv").write_text("question,a,b,answer\nWhat is wet?,rain,sun,a")
    fetcher = Fetcher(static_engine(starter))
    train_qa(
        tuning(tmp_path, tiny_checkpoint), fetcher, ["triple", "gloss", "static"], file, None, None, tmp_path / "qa"
    )
    models = (f"--{task}-model={tmp_path / task}" for task in ("qa", "dialogue", "story"))
    with starter.serve("--judge", tiny_judge, *models) as url:
        yield url


def test_every_route_has_an_example_that_works_and_states_real_limits(with_every_model):
    with httpx2.Client(base_url=with_every_model, timeout=600) as http:
        schema = http.get("/openapi.json").json()
        assert "1048576" not in json.dumps(schema)
        for route, operations in schema["paths"].items():
            for method, operation in operations.items():
                given = {each["name"]: each["example"] for each in operation.get("parameters", []) if "example" in each}
                body = None
                if content := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                    model = schema["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
                    body = content.get("example") or model["examples"][0]
                query = {name: value for name, value in given.items() if f"{{{name}}}" not in route}
                reply = http.request(method, route.format(**given), params=query, json=body)
                assert reply.status_code == 200, (route, reply.text)
                # The starter graph has no data set or source of ConceptNet's.
                assert route in ("/metrics", "/d/{uri}", "/s/{uri}") or "error" not in reply.json(), route


@pytest.mark.parametrize("phase", ["fuzzing", pytest.param("coverage", marks=pytest.mark.slow)])
def test_schemathesis_finds_no_server_error_or_schema_breach(with_every_model, tmp_path, phase):
    url = with_every_model
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [shutil.which("schemathesis", path=Path(sys.executable).parent), "run", f"{url}/openapi.json"]
    command += ["--checks", checks, "--max-examples", "10", "--seed", "1", "--phases", phase]
    result = subprocess.run([*command, "--request-timeout", "120"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:]
