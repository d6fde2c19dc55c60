"""The short cuts that large answers take change nothing that a caller sees."""

import gc
import pickle

import pytest

from benchmarks.top_paths import SciPySearch, SetSearch, arrays_of, plainly
from conceptpath.base.collector import uncollected
from conceptpath.base.memo import Memo
from conceptpath.client import Question
from tests.engines import static_engine
from tests.graphs import random_rows


@pytest.fixture(scope="module")
def engine(starter):
    with static_engine(starter) as engine:
        yield engine


def test_assembled_answers_are_what_validation_would_make(engine):
    question = Question(question="What keeps you dry in the rain?", choices=["umbrella", "oven"])
    answers = [engine.paths("rain", "umbrella"), engine.concept("umbrella"), *engine.ground("Rain on a dog")]
    for answer in [*answers, *engine.walks(3), *engine.evidence([question])]:
        checked = type(answer).model_validate_json(answer.model_dump_json(warnings="error"), strict=True)
        assert answer == checked == pickle.loads(pickle.dumps(answer)) == answer.model_copy(deep=True)
        assert repr(answer) == repr(checked)


def test_changing_an_answer_changes_no_other(engine):
    first, wanted = engine.paths("rain", "umbrella"), engine.paths("rain", "umbrella").model_dump()
    first.paths[0].concepts.clear()
    first.paths[0].hops.clear()
    first.paths[0].text = first.head.concept = ""
    assert engine.paths("rain", "umbrella").model_dump() == wanted


@pytest.mark.parametrize("was_on", [True, False])
def test_the_collector_is_left_as_it_was_found(was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(KeyError), uncollected():
            assert not gc.isenabled()
            raise KeyError
        assert gc.isenabled() == was_on
    finally:
        gc.enable()


def test_a_memo_makes_a_value_once_and_stays_within_its_bound():
    made = []
    memo = Memo(lambda key: made.append(key) or -key, 2)
    assert [memo[key] for key in (1, 2, 1, 3, 1)] == [-1, -2, -1, -3, -1]
    assert made == [1, 2, 3, 1] and len(memo) == 2


def test_the_peers_of_static_search_give_its_paths(embedded):
    graph = embedded.load_rows(random_rows(4, edges=120))
    names, peers = graph.lookup.names.to_pylist(), [kind(**arrays_of(graph)) for kind in (SciPySearch, SetSearch)]
    with static_engine(embedded) as engine:
        for pair in zip(names, names[3:], strict=False):
            wanted = plainly(engine.paths(*pair, source="static"))
            assert [sorted(peer.paths(*pair), reverse=True) for peer in peers] == [wanted, wanted]
