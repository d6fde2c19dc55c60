"""The one object that answers requests, whether they come over HTTP or from the command line."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable
from conceptpath.base.settings import Settings
from conceptpath.client import models, requests, tasks
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.requests import PathKeywords, checked
from conceptpath.engine.evidence import gather_evidence
from conceptpath.engine.generation import Generation
from conceptpath.engine.live_graph import LiveGraph
from conceptpath.engine.path_answers import Json, PathAnswers, look_up, unknown
from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.grounding import ground
from conceptpath.graph.lookup import Match
from conceptpath.graph.store import open_store
from conceptpath.graph.walks import WalkPlan

SWITCHED_OFF = GeneratorUnavailable("This service was started without a generator.")


class Service(Knowledge):
    def __init__(self, settings: Settings, generation: Generation | ConceptPathError = SWITCHED_OFF) -> None:
        """`generation` is the generator, or the reason why there is none."""
        self.generation = generation
        self.live = LiveGraph(open_store(settings), settings.home)

    def begin_paths(self, pairs: Iterable[tuple[str, str]], options: requests.PathOptions) -> PathAnswers:
        return PathAnswers(self.live.current(), self.generation, pairs, options)

    def paths(self, head: str, tail: str, **options: Unpack[PathKeywords]) -> models.Paths:
        answers = self.begin_paths([(head, tail)], checked(requests.PathOptions, **options))
        return models.Paths.model_validate(answers.only())

    def paths_batch(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[PathKeywords]
    ) -> list[models.Paths | models.Failure]:
        answers = self.begin_paths(pairs, checked(requests.PathOptions, **options))
        return models.Batch.model_validate({"results": answers.finish()}).results

    def concept(
        self, text: str, *, offset: int = 0, limit: int = 50, relations: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> models.Concept:
        query = checked(requests.EdgesQuery, offset=offset, limit=limit, relations=relations, exclude=exclude)
        return self.describe(text, query)

    def describe(self, text: str, query: requests.EdgesQuery) -> models.Concept:
        return self.live.query(lambda graph: _describe(graph, text, query))

    def complete(self, query: requests.CompletionQuery) -> models.Completions:
        lookup = self.live.current().lookup
        return models.Completions(concepts=list(map(lookup.name, lookup.complete(query.prefix, query.limit))))

    def ground(self, text: str, *, nested: bool = False) -> list[models.Mention]:
        return self.grounding(checked(requests.GroundQuery, text=text, nested=nested)).concepts

    def grounding(self, query: requests.GroundQuery) -> models.Grounding:
        graph = self.live.current()
        mentions = [
            models.Mention(
                query=query.text[start:end],
                concept=graph.lookup.name(match.concept),
                match=match.kind,
                start=start,
                end=end,
            )
            for start, end, match in ground(graph.lookup, query.text, query.nested)
        ]
        return models.Grounding(concepts=mentions, graph=graph.fingerprint)

    def evidence(self, questions: Iterable[tasks.Question]) -> list[tasks.Evidence]:
        return tasks.EvidenceBatch.model_validate(self.gather(list(questions))).results

    def gather(self, questions: Sequence[tasks.Question]) -> Json:
        return self.live.query(lambda graph: gather_evidence(graph, questions))

    def walks(self, query: requests.WalksQuery) -> Json:
        return self.live.query(lambda graph: _walks(graph, query))

    def stats(self) -> models.Stats:
        record = self.live.current().record
        return models.Stats(
            **record.model_dump(include={"format", "loaded_at", "filter", "concepts", "relations"}),
            store=self.live.store.engine,
            graph=record.fingerprint,
            sources={source.name: source.sha256 for source in record.sources},
            assertions=record.assertions,
            glosses=record.glossary.glosses if record.glossary else 0,
            generator=self._generator_stats(),
        )

    def close(self) -> None:
        if isinstance(self.generation, Generation):
            self.generation.close()
        self.live.close()

    def _generator_stats(self) -> models.GeneratorStats:
        if isinstance(self.generation, ConceptPathError):
            return models.GeneratorStats(state="absent", reason=self.generation.message)
        if not self.generation.loaded.done():
            return models.GeneratorStats(state="loading")
        if error := self.generation.loaded.exception():
            return models.GeneratorStats(state="absent", reason=str(error))
        return models.GeneratorStats(state="ready", **self.generation.loaded.result()._asdict())


def _describe(graph: Graph, text: str, query: requests.EdgesQuery) -> models.Concept:
    term, match = _known(graph, text, "concept")
    name, allowed = term["concept"], relations.choose(graph.relations, query.relations, query.exclude)
    page, total = graph.edges(match.forms, allowed, query.offset, query.limit)
    edges = [models.Edge(**e._asdict(), text=relations.sentence([e.form, e.concept], [e])) for e in page]
    return models.Concept(
        **term,
        forms=list(map(graph.lookup.name, match.forms[1:])),
        gloss=graph.glosses([name])[0],
        edges=edges,
        total=total,
        graph=graph.fingerprint,
    )


def _walks(graph: Graph, query: requests.WalksQuery) -> Json:
    starts = [form for text in query.starts or () for form in _known(graph, text, "start")[1].forms]
    steps = {
        label: dict(zip(models.Step.model_fields, relations.parse_written(label), strict=True))
        for label in graph.labels
    }
    walks = [
        {"concepts": walk[::2], "hops": [steps[label] for label in walk[1::2]]}
        for walk in graph.walks(WalkPlan(query.count, query.seed, query.shares, query.holdout, starts or None))
    ]
    return {"walks": walks, "graph": graph.fingerprint}


def _known(graph: Graph, text: str, role: str) -> tuple[Json, Match]:
    term, match = look_up(graph, text, role)
    if not match:
        raise unknown(graph, text)
    return term, match
