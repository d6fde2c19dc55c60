"""Faults, against real processes."""

import ctypes
import json
import os
import signal
import socket
import threading
import time
from contextlib import contextmanager
from functools import partial

import httpx2
import psutil
import pytest

from conceptpath.base.errors import GraphReplaced
from conceptpath.client import Client
from conceptpath.client.requests import ConceptQuery
from conceptpath.engine.graph_answers import describe
from conceptpath.engine.live_graph import LiveGraph
from tests import forked
from tests.places import Place, eventually, stored_edges
from tests.test_encoder import write_corpus

STATIC, STORED = "/paths?head=oak&tail=tree", "/concepts/oak"


def oak(weight):
    return [("oak", "IsA", "tree", weight), ("oak", "HasA", f"ring {weight}", weight)]


def load_glossed_oak(place):
    """The gloss is what makes `STORED` query the store. Later loads keep it."""
    return place.load_rows(oak(1), wiktionary=place.file("glosses.csv", "word,gloss\noak,A tree."))


@contextmanager
def load_on(url, connections=8):
    """Gives a list that fills with the route, response and seconds of each request."""
    done, results = threading.Event(), []

    def ask(route):
        with httpx2.Client(base_url=url, timeout=30) as http:
            while not done.wait(0.02):
                began = time.monotonic()
                try:
                    response = http.get(route)
                except httpx2.HTTPError:
                    response = httpx2.Response(599)
                results.append((route, response, time.monotonic() - began))

    threads = [threading.Thread(target=ask, args=([STATIC, STORED][n % 2],)) for n in range(connections)]
    for thread in threads:
        thread.start()
    try:
        yield results
    finally:
        done.set()
        for thread in threads:
            thread.join()


def latest(results):
    return next((response for route, response, _ in reversed(results) if route == STORED), httpx2.Response(102))


@pytest.mark.slow
def test_neo4j_is_stopped_and_restarted_under_load(on_neo4j, neo4j_server):
    if not neo4j_server.stopped:
        pytest.skip("a restarted container gets another port")
    load_glossed_oak(on_neo4j)
    with on_neo4j.serve("--static") as url, load_on(url, 16) as results:
        eventually(lambda: sum(route == STORED and response.is_success for route, response, _ in results) > 100)
        with neo4j_server.stopped():
            eventually(lambda: latest(results).status_code == httpx2.get(f"{url}/ready").status_code == 503)
            time.sleep(1)
            outage = list(results)
        eventually(lambda: latest(results).is_success and httpx2.get(f"{url}/ready").is_success)
    seen = {(route, response.status_code) for route, response, _ in results}
    assert seen == {(STATIC, 200), (STORED, 200), (STORED, 503)}
    assert max(seconds for _, response, seconds in outage if response.status_code == 503) < 2


def test_a_silent_store_is_noticed_but_a_stall_of_the_service_is_not_blamed_on_it(embedded, monkeypatch):
    embedded.load_rows(oak(1))
    live, failures = LiveGraph(embedded.store, embedded.home), []
    record = live.store.live()

    def answer_after(pause):
        pause()
        time.sleep(0.15)
        failures.append(live.failure and live.failure.message)
        return record

    # A call through PyDLL keeps the interpreter's lock, as loading a large library does.
    for pause in (lambda: ctypes.PyDLL(None).sleep(2), lambda: eventually(lambda: live.failure)):
        monkeypatch.setattr(live.store, "live", partial(answer_after, pause))
        live.refresh()
    assert failures[0] is None and failures[1].endswith("is not answering.") and live.failure is None


def test_loads_under_load_fail_no_request_and_mix_no_graphs(place):
    graphs = {load_glossed_oak(place).fingerprint: 1}
    with place.serve("--static") as url, load_on(url) as results:
        eventually(lambda: latest(results).is_success)
        for weight in (2, 3, 4):
            graphs[fingerprint := place.load_rows(oak(weight)).fingerprint] = weight
        eventually(lambda: latest(results).json().get("graph") == fingerprint)
    for route, response, _ in results:
        assert response.status_code == 200, response.text
        answer = response.json()
        hops, weight = answer["edges"] if route == STORED else answer["paths"][0]["hops"] * 2, graphs[answer["graph"]]
        assert [hop["weight"] for hop in hops] == [weight, weight]


def test_a_service_two_loads_behind_never_answers_from_a_deleted_graph(on_neo4j):
    old, live = load_glossed_oak(on_neo4j), LiveGraph(on_neo4j.store, on_neo4j.home)
    on_neo4j.load_rows(oak(2))
    on_neo4j.load_rows(oak(3))
    with pytest.raises(GraphReplaced):
        old.glosses(["oak"])
    assert [edge.weight for edge in live.query(describe, ConceptQuery(text="oak")).edges] == [3, 3]


def test_two_replicas_with_no_shared_files_follow_one_database(on_neo4j, tmp_path):
    on_neo4j.load_rows(oak(1))
    replicas = [Place(tmp_path / name, on_neo4j.variables) for name in ("one", "two")]
    for replica in replicas:
        replica.folder.mkdir()
        replica.close()
    with replicas[0].serve("--static") as one, replicas[1].serve("--static") as two:
        for weight in (1, 2):
            wanted = on_neo4j.load_rows(oak(weight)).fingerprint
            eventually(lambda: {Client(url).stats().graph for url in (one, two)} == {wanted})  # noqa: B023
            assert httpx2.get(one + STATIC).json() == httpx2.get(two + STATIC).json()
            assert Client(one).walks(5, shares=[1, 1, 0]) == Client(two).walks(5, shares=[1, 1, 0])


@pytest.mark.parametrize("options", [(), ("--static", "--workers", 2)], ids=["generator", "workers"])
def test_sigterm_drains_and_leaves_no_process(starter, options):
    body = json.dumps({"text": "rain"}).encode()
    head = f"POST /ground HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n"
    head += "Content-Type: application/json\r\n\r\n"
    with (
        starter.serve(*options, fresh=True) as url,
        socket.create_connection(("127.0.0.1", httpx2.URL(url).port)) as connection,
    ):
        connection.sendall(head.encode())
        assert b"100 Continue" in connection.recv(100)
        children = psutil.Process(starter.service.pid).children(recursive=True)
        starter.service.send_signal(signal.SIGTERM)
        time.sleep(1.5)
        connection.sendall(body)
        assert b'"concept":"rain"' in connection.makefile("rb").read()
        assert starter.service.wait(30) == 0
    eventually(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children))


def run_with_little_disk(place, size, *arguments):
    """No file can grow past `size`, so writes fail part of the way through, as on a full disk."""
    result = forked.run(list(map(str, arguments)), place.environment, place.folder, 600, size)
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    return result.stderr.splitlines()[-1]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("size", [1000, 100_000])
def test_a_full_disk_during_a_load_leaves_the_graph(embedded, size):
    before = stored_edges(embedded.load_rows(oak(1)))
    assert run_with_little_disk(embedded, size, "ingest", "--starter", "--replace").endswith(
        "The stored graph is unchanged."
    )
    assert stored_edges(embedded.graph()) == before and len(list(embedded.home.glob("graphs/graph-*"))) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_during_training_loses_neither_checkpoint_nor_model(embedded, tiny):
    command = "nli", "train", "--data", write_corpus(embedded.folder), "--encoder", tiny, "--out", "model"
    (model := embedded.folder / "model").mkdir()
    (model / "conceptpath.json").write_text("an earlier model")
    assert "cannot be written" in run_with_little_disk(embedded, 1000, *command)
    assert not list(embedded.home.glob("checkpoints/*"))
    assert "cannot be written" in run_with_little_disk(embedded, 1_000_000, *command)
    assert [file.read_text() for file in model.iterdir()] == ["an earlier model"]
    assert "Resuming after step" in embedded.run(*command).stderr and (model / "model.safetensors").exists()


@pytest.mark.parametrize("command", [("serve", "--static", "--port", 0), ("ingest", "--starter")], ids=lambda c: c[0])
def test_a_newer_format_in_neo4j_is_refused_by_name(on_neo4j, neo4j_server, command):
    record = on_neo4j.load_rows(oak(1)).record.model_copy(update={"format": 99})
    with neo4j_server.driver() as driver:
        driver.execute_query("MATCH (p:ConceptPath) SET p.record = $record", record=record.model_dump_json())
    result = on_neo4j.run(*command)
    assert result.returncode == 1 and "format 99" in result.stderr
