"""The first stage: candidate paths, from the graph, from the generator, and from bridges between the two."""

from collections.abc import Sequence
from heapq import nlargest

from conceptpath.engine.bridges import Pier
from conceptpath.engine.contexts import weigh_by_graph
from conceptpath.engine.inquiries import WEIGHED, WEIGHED_IN_CONTEXT, Claim, Inquiry
from conceptpath.generator.jobs import Generated, Job, Outcome
from conceptpath.graph import relations, soundness
from conceptpath.graph.candidates import Candidate, Found, Hop
from conceptpath.graph.graph import Graph
from conceptpath.graph.stereotypes import is_generalisation

# Judging takes most of a request's time, so `auto` has only this many of each kind judged.
SINGLE_HOPS, BRIDGES, STATIC = 6, 4, 4
# The beam's chains are seldom sound where a bridge is not, so `auto` asks for them only where piers are few.
BEAM, FEW_PIERS = 3, 4


def search(graph: Graph, asked: Inquiry) -> Found:
    """Wider than a small `limit`, since the best path by score is not always the likeliest."""
    if not asked.head.forms or not asked.tail.forms or asked.source == "generated":
        return Found([])
    width = (
        asked.limit if asked.order == "score" else max(asked.limit, WEIGHED_IN_CONTEXT if asked.context else WEIGHED)
    )
    heads, tails = list(asked.head.forms), list(asked.tail.forms)
    found = graph.finder.find(heads, tails, width, asked.max_hops, asked.relations, asked.direction)
    if asked.context:
        weigh_by_graph(graph, asked, found.paths)
    # A graph of a later format was rid of such edges as it was loaded, but a chain can say what none of its hops does.
    if graph.record.format == 1 or links_a_group(asked.head.name, asked.tail.name):
        paths = [path for path in found.paths if is_fair(graph, path)]
        return found._replace(paths=paths, relatedness=found.relatedness if paths else 0.0)
    return found


def jobs_for(graph: Graph, asked: Inquiry, piers: Sequence[Pier]) -> list[Job]:
    """The beam's, the single hops', and one for each pier."""
    beam = Job(asked.head.name, asked.tail.name, asked.limit, asked.max_hops, asked.relations, asked.new_concepts)
    beam = beam._replace(direction=asked.direction)
    if not asked.is_judged:
        return [beam._replace(limit=asked.limit if asked.generates else 0)]
    if asked.source == "auto":
        beam = beam._replace(limit=BEAM if len(piers) <= FEW_PIERS else 0, max_hops=min(asked.max_hops, 2))
    single = beam._replace(limit=SINGLE_HOPS, max_hops=1)
    chained = frozenset(name for name in asked.relations or graph.known_relations if not relations.denies(name))
    gaps = (pier.gap(asked) for pier in piers)
    return [beam, single, *(single._replace(head=head, tail=tail, limit=1, relations=chained) for head, tail in gaps)]


def generated(graph: Graph, piers: Sequence[Pier], outcomes: Sequence[Outcome]) -> list[Candidate]:
    """From the outcomes of `jobs_for`, with no path twice."""
    paths = [_candidate(graph, path) for outcome in outcomes[:2] for path in outcome.paths]
    spans = [
        (pier, _candidate(graph, path)) for pier, out in zip(piers, outcomes[2:], strict=True) for path in out.paths
    ]
    paths += [pier.joined(span) for pier, span in nlargest(BRIDGES, spans, key=lambda each: each[0].promise(each[1]))]
    return list({path.route: path for path in paths if is_fair(graph, path)}.values())


def claimed(graph: Graph, claim: Claim) -> Candidate:
    concepts = [end.name for end in claim.concepts]
    hops = [graph.hop(concepts[at], *step, concepts[at + 1]) for at, step in enumerate(claim.steps)]
    return Candidate("given", 0.0, concepts, hops)


def is_fair(graph: Graph, path: Candidate) -> bool:
    is_kept = all(hop.trusted or (hop.weight is not None and graph.record.keeps_stereotypes) for hop in path.hops)
    if not is_kept and len(path.hops) > 1 and links_a_group(path.concepts[0], path.concepts[-1]):
        return False
    return not any(generalises(graph, path, at) for at in range(len(path.hops)))


def links_a_group(head: str, tail: str) -> bool:
    return is_generalisation(head, "RelatedTo", tail)


def generalises(graph: Graph, path: Candidate, at: int) -> bool:
    """About a group of people, unless the user stated it, or asked at the load to keep what ConceptNet says."""
    hop = path.hops[at]
    if hop.trusted or (hop.weight is not None and graph.record.keeps_stereotypes):
        return False
    return is_generalisation(path.concepts[at], relations.written(hop.relation, hop.inverse), path.concepts[at + 1])


def _candidate(graph: Graph, path: Generated) -> Candidate:
    """With the chances that the generator's own score suggests, until the judge has read it."""
    concepts, steps = list(path.route[::2]), list(map(relations.parse_written, path.route[1::2]))
    guess = soundness.unjudged_confidence(path.score, len(steps))

    def hop(at: int) -> Hop:
        found = graph.hop(concepts[at], *steps[at], concepts[at + 1])
        return found._replace(probability=round(guess ** (1 / len(steps)), 4)) if found.weight is None else found

    hops = list(map(hop, range(len(steps))))
    weakest = min(each.probability for each in hops)
    return Candidate("generated", path.score, concepts, hops, weakest if len(hops) == 1 else min(weakest, guess))
