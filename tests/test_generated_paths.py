"""The ready generator, in an engine and behind a real service."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from conceptpath.client import Client, GeneratorUnavailable, UnknownConcept
from conceptpath.judge.saved import JUDGE, JudgeRecord
from tests.places import eventually


@pytest.fixture(scope="module")
def client(starter, tiny_checkpoint, tmp_path_factory):
    """With a tiny judge, since tests kill the models' process, and the ready one takes long to load."""
    judge = tmp_path_factory.mktemp("judge") / "judge.safetensors"
    JUDGE.save(judge, JudgeRecord(encoder=tiny_checkpoint, examples={}), {})
    with starter.serve("--judge", judge) as url, Client(url) as client:
        client.process = psutil.Process(starter.service.pid)
        yield client
        workers = client.process.children()
    assert not psutil.wait_procs(workers, timeout=10)[1] or all(
        p.status() == "zombie" for p in workers if p.is_running()
    )


def test_both_sources_answer_and_hops_say_whether_they_are_on_record(client):
    answer = client.paths("Revolving Doors", "bank", source="both", limit=4)
    assert [path.source for path in answer.paths] == ["static"] + ["generated"] * 4
    assert answer.generator == client.stats().generator.fingerprint
    generated = {path.text: path for path in answer.paths[1:]}
    assert generated.pop("a revolving door is found at a bank").hops == answer.paths[0].hops
    for path in generated.values():
        assert (path.concepts[0], path.concepts[-1]) == ("revolving door", "bank")
        assert any(not hop.in_graph and hop.weight is None for hop in path.hops)


def test_auto_asks_no_model_about_a_stated_fact_and_shows_only_what_it_believes(judged):
    known = judged.paths("revolving door", "bank")
    assert known.connected and known.generator is None

    outside = judged.paths("espresso machine", "kitchen")
    assert outside.head.match == "none" and outside.connected
    assert outside.paths[0].text == "an espresso machine is found in a kitchen"
    assert all(path.source == "generated" for path in outside.paths)

    unrelated = judged.paths("rain", "algebra")
    assert unrelated.generator and not unrelated.paths and unrelated.relatedness < 0.2
    assert judged.paths("rain", "algebra", source="generated").paths[0].confidence < 0.2
    with pytest.raises(UnknownConcept):
        judged.paths("espresso machine", "algebra")


def test_options_bind_generated_paths(client):
    paths = client.paths("cow", "cheese", source="generated", max_hops=2, relations=["MadeOf", "CapableOf"]).paths
    assert len(paths) == 10 and max(len(path.hops) for path in paths) == 2
    assert {hop.relation for path in paths for hop in path.hops} == {"MadeOf", "CapableOf"}
    assert client.paths("cow", "Cows", source="generated").paths == []


def test_every_path_gets_its_own_vector(client):
    [answer] = client.paths_batch([("car", "automobile")], source="both", limit=2, vectors=True)
    vectors = [tuple(path.decoded_vector()) for path in answer.paths]
    assert {len(vector) for vector in vectors} == {768}
    assert len(set(vectors)) == len({path.text for path in answer.paths}) >= 3


def test_concurrent_requests_each_get_their_own_answer(client):
    tails = ["farm", "milk", "grass", "barn", "horse", "field"] * 8
    with ThreadPoolExecutor(48) as threads:
        answers = list(
            threads.map(lambda tail: client.paths("goat", tail, source="generated", limit=1, order="score"), tails)
        )
    assert [answer.paths[0].concepts[-1] for answer in answers] == tails
    assert answers == answers[:6] * 8


def test_static_requests_go_on_while_the_generator_is_stuck_and_it_recovers_from_death(client):
    client.paths("cow", "moon", source="generated", limit=1, order="score")
    process = max(client.process.children(), key=lambda child: child.memory_info().rss)
    process.suspend()
    with ThreadPoolExecutor(50) as threads:
        stuck = [
            threads.submit(client.paths, "cow", "star", source="generated", limit=1, order="score") for _ in range(50)
        ]
        assert client.paths("cow", "milk").connected and client.concept("cow").edges
        assert client.paths("cow", "moon", source="generated", limit=1, order="score").paths  # From the cache.
        assert not any(request.done() for request in stuck)
        process.kill()
    assert all(request.result().paths for request in stuck)


def test_a_ready_generator_that_cannot_load_leaves_a_static_service(embedded, tmp_path, monkeypatch):
    embedded.run("ingest", "--starter")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with embedded.serve() as url, Client(url) as client:
        assert client.paths("rain", "algebra").generator is None
        assert client.stats().generator.state == "absent"
        with pytest.raises(GeneratorUnavailable, match=r"The model \S+ could not be loaded"):
            client.paths("rain", "algebra", source="both")


def test_a_process_that_died_while_idle_is_replaced_unnoticed(client):
    process = max(client.process.children(), key=lambda child: child.memory_info().rss)
    process.kill()
    eventually(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
    eventually(lambda: client.stats().generator.state == "loading")
    eventually(lambda: client.stats().generator.state == "ready", 300)
    assert client.paths("goat", "grass", source="generated", limit=1).paths
