"""The order in which the networks work, and what happens when a client goes away."""

import random
import select
import socket
import threading
import time
from itertools import product
from types import SimpleNamespace

import httpx2
import orjson
import psutil
import pytest

import conceptpath
from conceptpath import Client, InvalidRequest, QueueFull
from conceptpath.client import requests
from conceptpath.client.facts import FactsQuery
from conceptpath.engine import model_queue, turns
from conceptpath.engine.inquiries import End, Inquiry
from conceptpath.engine.path_models import PathModels
from conceptpath.graph.evidence import link_choices
from tests.places import eventually
from tests.serving import url_of

GRAPH = SimpleNamespace(fingerprint="graph")


def add(queue, heads):
    return queue.add(GRAPH, [Inquiry(End(head, ()), End("thing", ()), "generated", 1, order="score") for head in heads])


def work_through(queue, room=4):
    slices = []
    while batch := queue.take(room, 0):
        slices.append("".join(work.asked.head.name for work in batch))
        for work in batch:
            queue.finish(work, work.asked.head.name)
    return slices


@pytest.fixture
def queue(monkeypatch):
    """One pair is brief, and two are long."""
    monkeypatch.setattr(turns, "BRIEF", 1)
    return turns.Turns()


def test_requests_take_turns_and_share_their_work(queue):
    futures = add(queue, "bcdefg") + add(queue, "xy") + add(queue, "g")
    assert work_through(queue) == ["g", "bxcy", "def"]
    assert [future.result(0) for future in futures] == list("bcdefgxyg")


def test_brief_requests_do_not_starve_a_long_one(queue):
    add(queue, "abc")
    for head in "vwxyz":
        add(queue, head)
    assert work_through(queue, 2) == ["vw", "ab", "xy", "c", "z"]


class Held:
    """A network each of whose passes lasts until it is let go."""

    def __init__(self, monkeypatch, method="read"):
        self.passes, self.begun, self.go, read = [], threading.Event(), threading.Event(), getattr(PathModels, method)

        def held(models, statements):
            self.passes.append(statements)
            self.begun.set()
            assert self.go.wait(60)
            return read(models, statements)

        monkeypatch.setattr(PathModels, method, held)
        monkeypatch.setattr(model_queue, "WORDS_TO_A_PATH", 1)


@pytest.mark.parametrize("abandoned", [False, True])
def test_one_large_pair_gives_way_between_passes_and_stops_when_abandoned(starter, tiny_judge, monkeypatch, abandoned):
    held = Held(monkeypatch)
    with conceptpath.open(starter.home, judge=tiny_judge) as engine:
        large = engine.begin_paths([("cow", "cheese")], requests.PathOptions(source="generated", limit=40))
        assert held.begun.wait(120)
        brief = engine.begin(requests.CheckQuery(paths=[["piano", "IsA", "carrot"]]))
        if abandoned:
            assert all(future.cancel() for future in large.pending.values())
        held.go.set()
        assert brief.finish().results and held.passes[1] == ["piano is a kind of carrot"]
        if abandoned:
            engine.queue._turns.wait_until_idle()
            assert len(held.passes) == 2
        else:
            assert len(large.only().paths) == 40 and len(held.passes) > 3


def test_a_long_text_gives_way_while_it_is_embedded(starter, tiny_judge, monkeypatch):
    with conceptpath.open(starter.home, judge=tiny_judge) as engine:
        engine.facts("Rain.")
        held = Held(monkeypatch, "embed")
        large = engine.begin(FactsQuery(text=" ".join(f"It rained on cow {number}." for number in range(800))))
        assert held.begun.wait(120) and large.pending[0].cancel()
        held.go.set()
        engine.queue._turns.wait_until_idle()
    assert len(held.passes) == 1 and len(held.passes[0]) < 50


def test_a_hang_up_stops_evidence_at_its_next_question(starter, monkeypatch):
    def slowly(*arguments):
        linked.append(time.sleep(0.02))
        return link_choices(*arguments)

    linked, question = [], {"question": "What is wet?", "choices": ["rain"]}
    monkeypatch.setattr("conceptpath.engine.evidence.link_choices", slowly)
    with conceptpath.open(starter.home, static=True) as engine, url_of(engine) as url:
        with pytest.raises(httpx2.ReadTimeout):
            httpx2.post(f"{url}/evidence", json={"questions": [question] * 500}, timeout=1)
        # Large requests take turns, so this one is answered only once the other has stopped.
        assert httpx2.post(f"{url}/walks", json={"count": 200}, timeout=60).is_success
    assert 0 < len(linked) < 400


def test_the_queue_and_the_results_are_bounded(monkeypatch):
    monkeypatch.setattr(turns, "MAX_QUEUED", 4)
    monkeypatch.setattr(turns, "MAX_CACHED", 2)
    queue = turns.Turns()
    add(queue, "abc")
    with pytest.raises(QueueFull):
        add(queue, "de")
    work_through(queue)
    assert [future.done() for future in add(queue, "abc")] == [False, True, True]


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_work_that_someone_waits_for_is_done(queue, seed):
    chance = random.Random(seed)
    asked = ["".join(chance.choices("abcdefghij", k=chance.randint(1, 6))) for _ in range(6)]
    begun = [(heads, add(queue, heads)) for heads in asked]
    for _, futures in begun[3:]:
        for future in futures:
            future.cancel()
    assert sorted("".join(work_through(queue, 3))) == sorted(set("".join(asked[:3])))
    assert all("".join(future.result(0) for future in futures) == heads for heads, futures in begun[:3])
    queue.wait_until_idle()


def test_a_batch_holds_a_bounded_number_of_paths_and_the_client_splits_under_it(starter):
    with starter.serve("--static") as url, Client(url) as client:
        pairs = [{"head": "cow", "tail": "cheese"}] * 201
        refused = httpx2.post(f"{url}/paths/batch", json={"pairs": pairs, "limit": 100})
        assert refused.status_code == 422 and f"{requests.MAX_PATHS:,}" in refused.json()["error"]["message"]
        assert len(client.paths_batch([("cow", "cheese")] * 700, limit=100, max_hops=1)) == 700
        with pytest.raises(InvalidRequest):
            client.paths_batch([], limit=0)


def test_a_hang_up_frees_the_queue(starter, tiny_judge):
    def send(tail):
        body = orjson.dumps({"pairs": [{"head": head, "tail": tail} for head in heads], "source": "both"})
        start = f"POST /paths/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        connection = socket.create_connection(("127.0.0.1", httpx2.URL(url).port))
        connection.sendall(f"{start}Content-Type: application/json\r\n\r\n".encode() + body)
        return connection

    def refused(*tails):
        """Of two batches, each of which takes over half of the queue. Then both hang up."""
        with send(tails[0]) as one, send(tails[1]) as other:
            assert select.select([one, other], [], [], 120)[0][0].recv(12) == b"HTTP/1.1 429"
            time.sleep(1)
            return len(select.select([one, other], [], [], 0)[0])

    heads = [f"{one} {other}" for one, other in product(starter.graph().lookup.names.to_pylist()[100:132], repeat=2)]
    heads = heads[:1000]
    with starter.serve("--judge", tiny_judge) as url:
        children = psutil.Process(starter.service.pid).children()
        [models] = [each for each in children if "spawn_main" in str(each.cmdline())]
        models.suspend()
        assert refused("cat", "dog") == 1
        eventually(lambda: refused("cow", "bee") == 1)
