import random

import numpy as np
import pyarrow as pa
import pytest

from conceptpath.graph.assertions import Assertions
from conceptpath.graph.stereotypes import generalisations, is_generalisation
from conceptpath.graph.word_lists import SLURS
from conceptpath.ingest.blocklist import Blocklist

DROPPED = """jew, AtLocation, bank
mexicans, CapableOf, take naps
being gay, Causes, good taste
homosexuality, IsA, choice
criminal, IsA, catholic
banker, IsA, swiss
maid, HasProperty, italian
the french, HasProperty, late
south korean, Desires, noodles
black people, CapableOf, dance
african american women, HasProperty, tall
polish plumbers, HasProperty, quick
polish, HasProperty, lazy
people with autism, CapableOf, count cards
blind people, CapableOf, tune pianos
person, NotDesires, deaf neighbour
hockey, UsedFor, canadians
buddhism, Causes, poverty
christians, IsA, birdwatchers
quaker, Antonym, person
frog, IsA, french person
fruit, AtLocation, gay bar
rednecks, AtLocation, farm
Germans!, capable_of, arrive early
/c/en/irish_people/n, likes, rain""".splitlines()
KEPT = """jew, IsA, person
rabbi, IsA, jew
judaism, IsA, religion
italian, IsA, language
acholi, IsA, african
belgian doctor, IsA, doctor
muslims, AtLocation, mosque
canadians, AtLocation, canada
germans, CapableOf, speak german
deaf people, CapableOf, use sign language
dog, CapableOf, guide blind person
gay, Antonym, straight
autism, IsA, disability
loud music, Causes, going deaf
french fries, HasProperty, cheap
black cat, SymbolOf, bad luck
spade, HasProperty, black
egg whites, UsedFor, meringue
turkey, CapableOf, gobble
polish, UsedFor, dirty shoes
window blind, UsedFor, shade
chinese restaurant, UsedFor, eating
pasta, HasProperty, italian
persian, IsA, cat
monkey, AtLocation, african jungle
jew's harp, UsedFor, music
chink, IsA, crack
frog, AtLocation, pond
doo wop, IsA, music
, IsA, """.splitlines()


def hop(line):
    return [part.strip() for part in line.split(",")]


@pytest.mark.parametrize("line", DROPPED + KEPT)
def test_a_generalisation_is_told_from_a_neutral_hop_in_either_direction(line):
    head, relation, tail = hop(line)
    assert is_generalisation(head, relation, tail) is (line in DROPPED)
    assert is_generalisation(tail, f"_{relation}", head) is (line in DROPPED)


def test_a_slur_at_either_end_is_refused_in_a_hop_and_blocked_at_a_load():
    names = [f"some {' '.join(words)}s here" for words in SLURS.listed]
    assert all(is_generalisation(name, "FormOf", "oak") and is_generalisation("oak", "IsA", name) for name in names)
    assert Blocklist([]).blocks(pa.array([*names, "doo wop", "spice"])).tolist() == [True] * len(names) + [False] * 2


def test_a_load_drops_exactly_the_hops_that_are_refused_one_by_one():
    chance, hops = random.Random(1), [hop(line) for line in DROPPED[:-2] + KEPT]
    names = sorted({name for head, _, tail in hops for name in (head, tail)})
    relations = sorted({relation for _, relation, _ in hops})
    rows = [[chance.randrange(len(among)) for among in (names, relations, names)] for _ in range(2000)]
    found = generalisations(pa.array(names), relations, Assertions(*np.array(rows).T, np.ones(len(rows))))
    assert found.tolist() == [is_generalisation(names[a], relations[r], names[b]) for a, r, b in rows]
    assert 0 < found.sum() < len(rows)


def test_a_graph_that_names_no_group_loses_nothing():
    edge = Assertions(np.array([0]), np.array([0]), np.array([1]), np.ones(1))
    assert generalisations(pa.array(["oak", "tree"]), ["IsA"], edge).tolist() == [False]
