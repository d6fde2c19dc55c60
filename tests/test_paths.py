import math
import random
from itertools import combinations, permutations

import networkx
import pytest

from tests.graphs import RELATIONS, random_rows
from tests.oracle import cypher_paths
from tests.places import stored_edges

SYMMETRIC = {"RelatedTo", "Synonym", "Antonym"}


def find(graph, head, tail, **options):
    return graph.finder.find(graph.lookup.match(head).forms, graph.lookup.match(tail).forms, **options)


def routes(found):
    return [(path.score, path.concepts, [hop[:2] for hop in path.hops]) for path in found.paths]


def networkx_paths(edges, head, tail, max_hops, allowed):
    """Every simple path, scored as docs/paths.md describes. Shares no code with the product."""
    graph = networkx.MultiGraph()
    for start, relation, end, weight in edges:
        graph.add_edge(start, end, start=start, relation=relation, weight=weight)
    heads, tails = ({name for name in graph if name.removesuffix("s") == end.removesuffix("s")} for end in (head, tail))
    ends = heads | tails
    if heads == tails:
        heads, tails = {head}, {tail}
    for source in heads:
        for path in networkx.all_simple_edge_paths(graph, source, tails, max_hops):
            concepts = [source, *(edge[1] for edge in path)]
            steps = [graph.edges[edge] for edge in path]
            hops = [
                (step["relation"], step["start"] != here and step["relation"] not in SYMMETRIC)
                for step, here in zip(steps, concepts, strict=False)
            ]
            used = {relation for relation, _ in hops}
            if ends & set(concepts[1:-1]) or not used <= allowed or (len(hops) > 1 and "Synonym" in used):
                continue
            forms = 0.5 ** ((source != head) + (concepts[-1] != tail))
            score = forms * math.prod(
                (0.5 if step["relation"] == "RelatedTo" else 1) * step["weight"] / (step["weight"] + 1)
                for step in steps
            )
            score *= math.prod((graph.degree[name] + 20) ** -0.5 for name in concepts[1:-1])
            back = any(one[0] == other[0] and one[1] != other[1] for one, other in combinations(hops, 2))
            weak = back or bool(used & {"NotDesires", "Antonym"})
            yield 1 + forms * steps[0]["weight"] / 2 if len(hops) == 1 else score - weak, concepts, hops


def random_requests(graph, seed, count):
    chance = random.Random(seed)
    for head, tail in chance.sample(list(permutations(graph.lookup.names.to_pylist(), 2)), count):
        allowed = frozenset(chance.sample(RELATIONS, chance.choice([3, 6, 8, 8])))
        yield (
            head,
            tail,
            {"limit": chance.choice([1, 3, 10, 100]), "max_hops": chance.randint(1, 4), "allowed": allowed},
        )


@pytest.mark.parametrize("seed", range(8))
def test_the_search_gives_the_true_top_paths(embedded, seed):
    graph = embedded.load_rows(random_rows(seed, edges=20 + 6 * seed))
    edges = stored_edges(graph)
    for head, tail, options in random_requests(graph, seed, 40):
        every = list(networkx_paths(edges, head, tail, options["max_hops"], options["allowed"]))
        found = find(graph, head, tail, **options)
        best = sorted((score for score, *_ in every), reverse=True)[: options["limit"]]
        assert [path.score for path in found.paths] == pytest.approx(best, rel=1e-12)
        scores = {str(route): score for score, *route in every}
        for score, *route in routes(found):
            assert scores.pop(str(route)) == pytest.approx(score, rel=1e-12)
        assert found.truncated == (len(every) > options["limit"])
        assert found.exact


@pytest.mark.parametrize("seed", range(2))
def test_the_search_agrees_with_its_cypher_statement_ties_included(place, seed):
    graph = place.load_rows(random_rows(seed))
    for head, tail, options in random_requests(graph, seed, 20):
        found = find(graph, head, tail, **options)
        ends = graph.lookup.match(head).forms, graph.lookup.match(tail).forms
        assert (routes(found), found.truncated) == cypher_paths(graph, *ends, **options)


def test_direct_edges_come_first_and_weak_shapes_last(embedded):
    graph = embedded.load_rows(
        [
            ("bee", "HasA", "honey", 0.1),
            ("bee", "AtLocation", "jar", 9),
            ("honey", "AtLocation", "jar", 9),
            ("bee", "NotDesires", "bear", 8),
            ("bear", "Desires", "honey", 8),
            ("bee", "AtLocation", "hive", 1),
            ("hive", "HasA", "comb", 1),
            ("comb", "UsedFor", "honey", 1),
            ("bee", "Synonym", "honeybee", 9),
            ("honeybee", "Causes", "honey", 9),
        ]
    )
    paths = find(graph, "bee", "honey").paths
    assert [path.concepts[1:-1] for path in paths] == [[], ["hive", "comb"], ["jar"], ["bear"]]
    assert paths[0].confidence == 1 > max(path.confidence for path in paths[1:])
    assert find(graph, "honeybee", "bee").paths[0].hops == [("Synonym", False, 9, 1, True)]


def test_a_hub_is_discounted(embedded):
    crowd = [(f"thing {number}", "IsA", "hub", 1) for number in range(50)]
    through = [row for middle in ("hub", "niche") for row in (("a", "IsA", middle, 1), (middle, "HasA", "b", 1))]
    assert [path.concepts[1] for path in find(embedded.load_rows(crowd + through), "a", "b").paths] == ["niche", "hub"]


def test_a_search_starts_from_every_form_and_shows_the_one_it_used(embedded):
    graph = embedded.load_rows([("bird", "CapableOf", "fly", 2), ("birds", "HasA", "wings", 2)])
    assert find(graph, "birds", "fly").paths[0].concepts == ["bird", "fly"]
    assert find(graph, "bird", "wing").paths[0].concepts == ["birds", "wings"]


def test_a_search_that_hits_its_bound_says_so(starter):
    graph = starter.graph()
    cut = find(graph, "dog", "kitchen", max_hops=4, limit=100, budget=200)
    assert not cut.exact
    assert len(cut.paths) < len(find(graph, "dog", "kitchen", max_hops=4, limit=100).paths)
