"""The first stage: candidate paths, from the graph and from the generator."""

from conceptpath.engine.inquiries import CONVINCING, Inquiry
from conceptpath.generator.jobs import Generated, Job
from conceptpath.graph import relations
from conceptpath.graph.candidates import Candidate, Found, Hop
from conceptpath.graph.graph import Graph


def search(graph: Graph, asked: Inquiry) -> Found:
    if not asked.head.forms or not asked.tail.forms or asked.source == "generated":
        return Found([])
    heads, tails = list(asked.head.forms), list(asked.tail.forms)
    return graph.finder.find(heads, tails, asked.limit, asked.max_hops, asked.relations, asked.direction)


def job_for(asked: Inquiry, static: Found) -> Job:
    generates = asked.source in ("generated", "both") or (asked.source == "auto" and not is_connected(static))
    return Job(
        head=asked.head.name,
        tail=asked.tail.name,
        limit=asked.limit
        if generates and asked.head.is_real and asked.tail.is_real and asked.head.name != asked.tail.name
        else 0,
        max_hops=asked.max_hops,
        relations=asked.relations,
        direction=asked.direction,
        new_concepts=asked.new_concepts,
        min_confidence=CONVINCING if asked.source == "auto" else 0.0,
        vectors=asked.vectors,
        given=tuple(path.route for path in static.paths) if asked.vectors else (),
    )


def generated_candidate(graph: Graph, path: Generated) -> Candidate:
    concepts, steps = list(path.route[::2]), map(relations.parse_written, path.route[1::2])
    hops = [
        Hop(relation, inverse, graph.weight(here, relation, inverse, there))
        for here, (relation, inverse), there in zip(concepts, steps, concepts[1:], strict=False)
    ]
    return Candidate("generated", path.score, concepts, hops, path.confidence)


def is_connected(found: Found) -> bool:
    return any(path.confidence >= CONVINCING for path in found.paths)
