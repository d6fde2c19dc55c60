"""Long requests to the task models give way to short ones, and stop when nobody waits for them."""

import threading
from concurrent.futures import Future, wait
from contextlib import closing
from multiprocessing import Pipe

import pytest

from conceptpath.base.errors import ModelUnavailable, UnknownConcept
from conceptpath.client import tasks
from conceptpath.engine.link import Link
from conceptpath.engine.setup import ModelFolders, Setup
from conceptpath.engine.task_models import TaskModels, request_for
from conceptpath.engine.task_process import TaskProcess
from conceptpath.tasks.dialogue.reader import dialogue_of
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.entailment.runs import train
from tests.encoders import tuning
from tests.places import eventually

LONG = "\n".join(f"Ann: I saw {number} birds on the hill." for number in range(600))
PATIENCE = 60
BOTH_LAYERS = "short", "short"


def long(hypothesis="Ann saw birds."):
    return tasks.EntailmentQuery(dialogue=LONG, hypothesis=hypothesis)


SHORT = tasks.EntailmentQuery(dialogue="Ben: Hello.", hypothesis="Ben spoke.")


@pytest.fixture(scope="module")
def folder(tiny_checkpoint, tmp_path_factory):
    home = tmp_path_factory.mktemp("turns")
    train(tuning(home, tiny_checkpoint), DialogueTask(), [dialogue_of("Ann: Hi.", "So.")], home / "model")
    return home / "model"


class Watched:
    """Task models whose first layer of work lasts until it is let go."""

    def __init__(self, models):
        self.submit, self.layers = lambda query: models.submit(request_for(query)), []
        self.begun, self.go, self._asked = threading.Event(), threading.Event(), threading.Semaphore(0)
        self.task, self.model = models._model("dialogue")
        for layer in self.model.encoder.model.base_model.encoder.layer:
            layer.attention.self.register_forward_hook(self._compute)
        # A request waits on this condition once it has its place in the line.
        changed, wait_for, seen = models._turns._changed, models._turns._changed.wait_for, set()

        def announce(ready):
            if (thread := threading.get_ident()) not in seen:
                seen.add(thread)
                self._asked.release()
            return wait_for(ready)

        changed.wait_for = announce

    def in_line(self, query):
        future = self.submit(query)
        assert self._asked.acquire(timeout=PATIENCE)
        assert self.begun.wait(PATIENCE)
        return future

    def _compute(self, _layer, _inputs, outputs):
        self.layers.append("short" if outputs[0].shape[1] < 30 else "long")
        self.begun.set()
        assert self.go.wait(PATIENCE)


@pytest.fixture
def watched(folder):
    with closing(TaskModels(None, folder.parent, Setup(device="cpu", tasks=ModelFolders(dialogue=folder)))) as models:
        yield Watched(models)


def test_a_short_request_waits_for_one_slice_and_the_long_answer_is_the_same(watched):
    first = watched.in_line(long())
    second = watched.in_line(SHORT)
    watched.go.set()
    sliced, _ = first.result(PATIENCE), second.result(PATIENCE)
    assert watched.layers[:4] == ["long", *BOTH_LAYERS, "long"]
    [whole] = watched.task.judge(watched.model, [dialogue_of(LONG, "Ann saw birds.")])
    assert [w.probability for w in sliced.windows] == pytest.approx([w.probability for w in whole.windows], abs=0.02)


def test_short_requests_do_not_starve_a_long_one(watched):
    futures = [watched.in_line(query) for query in (long(), SHORT, SHORT)]
    watched.go.set()
    assert all(future.result(PATIENCE) for future in futures)
    assert watched.layers[:7] == ["long", *BOTH_LAYERS, "long", *BOTH_LAYERS, "long"]


def test_a_cancelled_request_stops_after_its_slice_and_a_waiting_one_never_starts(watched):
    running, waiting = watched.in_line(long()), watched.in_line(long("Ann is out."))
    assert waiting.cancel() and running.cancel()
    watched.go.set()
    assert not wait([running, waiting], PATIENCE).not_done
    assert watched.submit(SHORT).result(PATIENCE) and watched.layers == ["long", *BOTH_LAYERS]


def test_a_request_that_fails_gives_up_its_turn(watched):
    watched.go.set()
    hook = watched.model.encoder.model.register_forward_hook(lambda *_: 1 / 0)
    assert isinstance(watched.submit(long()).exception(PATIENCE), ZeroDivisionError)
    hook.remove()
    assert watched.submit(SHORT).result(PATIENCE).windows


def test_in_a_process_the_answer_is_the_same_and_a_death_fails_only_the_work_in_hand(folder, watched):
    watched.go.set()
    setup = Setup(static=True, device="cpu", tasks=ModelFolders(dialogue=folder))
    with closing(TaskProcess(None, folder.parent, setup)) as models:
        doomed = models.submit(request_for(long()))
        models._running[0].close()
        assert isinstance(doomed.exception(PATIENCE), ModelUnavailable)
        assert models.submit(request_for(SHORT)).result(PATIENCE) == watched.submit(SHORT).result(PATIENCE)
        with pytest.raises(ModelUnavailable, match="--story-model"):
            models.submit(request_for(tasks.PlausibilityQuery(story="One. Two."))).result(PATIENCE)
    assert not models._running[0].is_alive()


def test_a_link_carries_large_answers_both_ways_errors_and_cancellations():
    ours, theirs = map(Link, Pipe())
    never = Future()

    def begin(request):
        if isinstance(request, type):
            raise UnknownConcept("No such.", ["oak"]) if request is UnknownConcept else request()
        if request is None:
            return never
        (answer := Future()).set_result(request * 2)
        return answer

    for link in (ours, theirs):
        threading.Thread(target=link.listen, args=(begin,), daemon=True).start()
    waiting, sizes = ours.ask(None), range(0, 2_000_000, 100_000)
    asked = [(size, link.ask(bytes(size))) for size in sizes for link in (ours, theirs)]
    assert all(len(answer.result(PATIENCE)) == 2 * size for size, answer in asked)
    known, unknown = (ours.ask(kind).exception(PATIENCE) for kind in (UnknownConcept, KeyError))
    assert (type(known), known.suggestions) == (UnknownConcept, ["oak"]) and "KeyError" in str(unknown)
    assert not never.done() and waiting.cancel()
    eventually(never.cancelled)
