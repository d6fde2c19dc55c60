"""Walks in memory are those that the stores' queries take."""

import pytest

from conceptpath.graph.walks import WalkPlan
from tests.graphs import random_rows

PLANS = [WalkPlan(600, 1), WalkPlan(300, 2, holdout=True), WalkPlan(50, 3, shares=[0, 0, 1], starts=[2, 1, 5])]


@pytest.mark.parametrize("edges", [40, 400])
def test_both_ways_give_the_same_walks(place, edges):
    graph = place.load_rows(random_rows(edges, edges=edges))
    for plan in PLANS:
        assert list(graph.index_walks(plan)) == list(graph.walks(plan))


def test_the_lists_of_steps_are_cached_and_made_again_if_damaged(embedded):
    wanted = list(embedded.load_rows(random_rows(0)).index_walks(PLANS[0]))
    [file] = embedded.home.glob("steps/*.arrow")
    whole = file.read_bytes()
    assert list(embedded.graph().index_walks(PLANS[0])) == wanted
    file.write_bytes(whole[:-100] + bytes(100))
    assert list(embedded.graph().index_walks(PLANS[0])) == wanted and file.read_bytes() == whole
