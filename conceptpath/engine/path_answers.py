"""Answers to /paths. The static half is found at once; the generated half may have to be waited for.

Answers are built as plain dictionaries in the shape of `client.models.Paths`: over HTTP they go straight
to JSON, and making a model of every hop first would take longer than the search.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import Any

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable, InvalidRequest, UnknownConcept
from conceptpath.client.models import Failure
from conceptpath.client.requests import PathOptions
from conceptpath.engine.generation import Generation
from conceptpath.generator.jobs import Generated, Job, Outcome, Route
from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.lookup import Match
from conceptpath.graph.terms import MAX_LENGTH, literal

CONVINCING = 0.5
Json = dict[str, Any]


def look_up(graph: Graph, text: str, role: str) -> tuple[Json, Match | None]:
    """The term as an answer shows it, and its match if it has one."""
    if len(text) > MAX_LENGTH:
        raise InvalidRequest(f"The {role} is longer than {MAX_LENGTH} characters.")
    if match := graph.lookup.match(text):
        return {"query": text, "concept": graph.lookup.name(match.concept), "match": match.kind}, match
    if not (name := literal(text)):
        raise InvalidRequest(f"The {role} is empty.")
    return {"query": text, "concept": name, "match": "none"}, None


def unknown(graph: Graph, text: str) -> UnknownConcept:
    return UnknownConcept(f"{text!r} is not a concept of this graph.", graph.lookup.near_spellings(text))


class PathAnswers:
    """The answers to one request. Call `finish` once `pending` are done, or let it wait for them."""

    def __init__(
        self,
        graph: Graph,
        generation: Generation | ConceptPathError,
        pairs: Iterable[tuple[str, str]],
        options: PathOptions,
    ) -> None:
        self._graph, self._options, self._generation = graph, options, generation
        self._needs_generator = options.source in ("generated", "both") or options.vectors
        if self._needs_generator and isinstance(generation, ConceptPathError):
            raise GeneratorUnavailable(generation.message)
        self._allowed = None
        if options.relations or options.exclude:
            self._allowed = relations.choose(graph.relations, options.relations, options.exclude)

        self._answers: list[Json | ConceptPathError] = []
        self._jobs: dict[int, Job] = {}
        for head, tail in pairs:
            try:
                self._answers.append(self._begin(head, tail))
            except ConceptPathError as error:
                self._answers.append(error)
        self.pending: list[Future[Outcome]] = []
        if self._jobs and isinstance(generation, Generation):
            self.pending = generation.submit(graph, list(self._jobs.values()))

    def finish(self) -> list[Json]:
        """An answer or a failure for each pair."""
        answers = self._finished()
        return [Failure.of(a).model_dump() if isinstance(a, ConceptPathError) else a for a in answers]

    def only(self) -> Json:
        """The answer to a single pair, whose failure is raised."""
        [answer] = self._finished()
        if isinstance(answer, ConceptPathError):
            raise answer
        return answer

    def _begin(self, head_text: str, tail_text: str) -> Json:
        graph, options = self._graph, self._options
        (head, heads), (tail, tails) = look_up(graph, head_text, "head"), look_up(graph, tail_text, "tail")
        paths, truncated, exact = [], False, True
        if heads and tails and options.source != "generated":
            found, truncated, exact = graph.finder.find(
                heads.forms, tails.forms, options.limit, options.max_hops, self._allowed
            )
            paths = [_path("static", *path) for path in found]
        connected = bool(paths) and paths[0]["confidence"] >= CONVINCING

        generates = options.source in ("generated", "both") or (options.source == "auto" and not connected)
        limit = options.limit if generates and head["concept"] != tail["concept"] else 0
        if limit or (options.vectors and paths):
            self._jobs[len(self._answers)] = Job(
                head=head["concept"],
                tail=tail["concept"],
                limit=limit,
                max_hops=options.max_hops,
                relations=self._allowed,
                new_concepts=options.new_concepts,
                min_confidence=CONVINCING if options.source == "auto" else 0.0,
                vectors=options.vectors,
                given=tuple(map(_route, paths)) if options.vectors else (),
            )
        return {
            "head": head,
            "tail": tail,
            "paths": paths,
            "connected": connected,
            "truncated": truncated,
            "exact": exact,
            "graph": graph.fingerprint,
            "generator": None,
        }

    def _finished(self) -> list[Json | ConceptPathError]:
        for place, future in zip(self._jobs, self.pending, strict=False):
            answer = self._answers[place]
            assert isinstance(self._generation, Generation) and isinstance(answer, dict)
            if not self._needs_generator and self._generation.is_default and self._generation.loaded.exception():
                continue
            if error := future.exception():
                raise GeneratorUnavailable(str(error))
            answer["generator"] = self._generation.loaded.result().fingerprint
            self._add(answer, future.result())
        return [self._unless_unknown(a) if isinstance(a, dict) else a for a in self._answers]

    def _add(self, answer: Json, outcome: Outcome) -> None:
        answer["paths"] += map(self._generated, outcome.paths)
        answer["connected"] |= any(path.confidence >= CONVINCING for path in outcome.paths)
        answer["truncated"] |= outcome.truncated
        if self._options.vectors:
            for path in answer["paths"]:
                path["vector"] = b64encode(outcome.vectors[_route(path)]).decode()

    def _generated(self, path: Generated) -> Json:
        concepts, steps = list(path.route[::2]), map(relations.parse_written, path.route[1::2])
        hops = [
            (relation, inverse, self._graph.weight(here, relation, inverse, there))
            for here, (relation, inverse), there in zip(concepts, steps, concepts[1:], strict=False)
        ]
        return _path("generated", path.score, path.confidence, concepts, hops)

    def _unless_unknown(self, answer: Json) -> Json | ConceptPathError:
        if not answer["paths"] and self._options.source in ("static", "auto"):
            for term in (answer["head"], answer["tail"]):
                if term["match"] == "none":
                    return unknown(self._graph, term["query"])
        return answer


def _path(
    source: str, score: float, confidence: float, concepts: list[str], hops: Sequence[tuple[str, bool, float | None]]
) -> Json:
    return {
        "source": source,
        "score": score,
        "confidence": confidence,
        "text": relations.sentence(concepts, hops),
        "concepts": concepts,
        "hops": [
            {"relation": relation, "inverse": inverse, "weight": weight, "in_graph": weight is not None}
            for relation, inverse, weight in hops
        ],
    }


def _route(path: Json) -> Route:
    route = path["concepts"][:1]
    for hop, concept in zip(path["hops"], path["concepts"][1:], strict=True):
        route += [relations.written(hop["relation"], hop["inverse"]), concept]
    return tuple(route)
