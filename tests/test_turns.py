"""The order in which the networks work, and what happens when a client goes away."""

import random
import select
import socket
import time
from itertools import product
from types import SimpleNamespace

import httpx2
import orjson
import psutil
import pytest

from conceptpath import Client, InvalidRequest, QueueFull
from conceptpath.client import requests
from conceptpath.engine import turns
from conceptpath.engine.inquiries import End, Inquiry
from tests.places import eventually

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


def test_requests_take_turns_and_share_their_work():
    queue = turns.Turns()
    futures = add(queue, "bcdefg") + add(queue, "x") + add(queue, "g")
    assert work_through(queue) == ["bxgc", "def"]
    assert [future.result(0) for future in futures] == list("bcdefgxg")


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
def test_exactly_the_work_that_someone_waits_for_is_done(seed):
    chance, queue = random.Random(seed), turns.Turns()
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
