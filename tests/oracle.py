"""Runs cypher/paths.cypher, the statement of the path search that the index is checked against."""

from itertools import product

from conceptpath.graph import paths, relations, search


def cypher_paths(graph, heads, tails, limit=10, max_hops=3, allowed=None, direction="both"):
    """The best paths as (score, concepts, [(relation, inverse)]), and whether more exist."""
    heads, tails = paths.separate(heads, tails)
    direct = {
        relations.written(name, inverse): name
        for name, inverse in product(graph.relations, (False, True))
        if allowed is None or name in allowed
        if direction == "both" or name in relations.SYMMETRIC or inverse == (direction == "in")
    }
    lists = {
        "direct": direct,
        "chained": [label for label, name in direct.items() if name not in graph.record.one_hop],
        "symmetric": relations.SYMMETRIC,
        "vague": paths.VAGUE,
        "denying": filter(paths.denies, graph.relations),
    }
    constants = {
        "limit": limit + 1,
        "avoid": heads + tails,
        "weight_softening": search.WEIGHT_SOFTENING,
        "degree_softening": search.DEGREE_SOFTENING,
        "vague_trust": paths.VAGUE_TRUST,
        # LadybugDB refuses an empty list.
        **{name: ["", *values] for name, values in lists.items()},
    }
    found = []
    for head, tail, statement in product(heads, tails, range(max_hops)):
        forms = search.OTHER_FORM ** ((head != heads[0]) + (tail != tails[0]))
        for row in graph.reader.run("paths", statement, head=head, tail=tail, forms=forms, **constants).to_pylist():
            found.append((row["score"], row["concepts"], list(zip(row["relations"], row["inverses"], strict=True))))
    found.sort(key=lambda path: (-path[0], len(path[1]), path[1], path[2]))
    best = [(score, list(map(graph.lookup.name, concepts)), hops) for score, concepts, hops in found[:limit]]
    return best, len(found) > limit
