"""The answers to one request for paths: which pairs need the networks, and what happens when those fail."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import nullcontext
from typing import NamedTuple

from conceptpath.base.collector import uncollected
from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable, InvalidRequest
from conceptpath.client import models
from conceptpath.client.assembly import assembler
from conceptpath.client.requests import PathOptions
from conceptpath.engine import proposing, ranking
from conceptpath.engine.contexts import read_context
from conceptpath.engine.inquiries import CONVINCING, Inquiry
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.path_models import Loaded
from conceptpath.engine.terms import look_up, unknown
from conceptpath.engine.wording import Wording
from conceptpath.graph import relations
from conceptpath.graph.candidates import Found
from conceptpath.graph.graph import Graph

_paths = assembler(models.Paths)


class _Begun(NamedTuple):
    head: models.End
    tail: models.End
    inquiry: Inquiry
    static: Found


class PathAnswers:
    """Call `batch` or `only` once `pending` are done, or let them wait."""

    def __init__(
        self,
        graph: Graph,
        queue: ModelQueue | ConceptPathError,
        pairs: Iterable[tuple[str, str]],
        options: PathOptions,
    ) -> None:
        self._graph, self._options, self._queue = graph, options, queue
        self._needs_models = options.source in ("generated", "both") or options.vectors
        if self._needs_models and isinstance(queue, ConceptPathError):
            raise GeneratorUnavailable(queue.message)
        self._wording, self._allowed = Wording.of(graph), None
        if options.relations or options.exclude:
            self._allowed = relations.choose(graph.relations, options.relations, options.exclude)
        self._context = read_context(graph, options.context) if options.context else None
        self._begun = [self._begin(*pair) for pair in pairs]
        self.pending: dict[Inquiry, Future[Found]] = {}
        if isinstance(queue, ModelQueue):
            asked = [pair.inquiry for pair in self._begun if isinstance(pair, _Begun) and self._uses_models(pair)]
            self.pending = dict(zip(asked, queue.submit(graph, asked), strict=True)) if asked else {}

    def batch(self) -> models.Batch:
        answers = map(self._finish, self._begun)
        with nullcontext() if self.pending else uncollected():
            results = [models.Failure.of(each) if isinstance(each, ConceptPathError) else each for each in answers]
        return models.Batch(results=results)

    def only(self) -> models.Paths:
        if isinstance(answer := self._finish(self._begun[0]), ConceptPathError):
            raise answer
        return answer

    def _begin(self, head_text: str, tail_text: str) -> _Begun | ConceptPathError:
        graph, options = self._graph, self._options
        try:
            (head, heads), (tail, tails) = look_up(graph, head_text, "head"), look_up(graph, tail_text, "tail")
        except ConceptPathError as error:
            return error
        inquiry = Inquiry(
            heads,
            tails,
            options.source,
            options.limit,
            options.max_hops,
            self._allowed,
            options.direction,
            options.new_concepts,
            options.vectors,
            options.order,
            self._context,
        )
        return _Begun(head, tail, inquiry, proposing.search(graph, inquiry))

    def _uses_models(self, pair: _Begun) -> bool:
        asked, paths = pair.inquiry, pair.static.paths
        if asked.vectors and paths:
            return True
        # Nothing can be likelier than what the user has stated.
        is_stated = asked.source == "auto" and paths and len(paths[0].hops) == 1 and paths[0].hops[0].trusted
        return asked.generates and not is_stated

    def _finish(self, pair: _Begun | ConceptPathError) -> models.Paths | ConceptPathError:
        if isinstance(pair, ConceptPathError):
            return pair
        found, loaded = self._from_models(pair.inquiry) or (
            ranking.rank(self._graph, pair.inquiry, pair.static, False),
            None,
        )
        if not found.paths and self._options.source in ("static", "auto"):
            for term in (pair.head, pair.tail):
                if term.match == "none":
                    return unknown(self._graph, term)
        return _paths(
            {
                "head": pair.head,
                "tail": pair.tail,
                "paths": list(map(self._wording.path, found.paths)),
                "connected": any(path.confidence >= CONVINCING for path in found.paths),
                "relatedness": float(found.relatedness),
                "truncated": bool(found.truncated),
                "exact": bool(found.exact),
                "graph": self._graph.fingerprint,
                "generator": loaded.generator.fingerprint if loaded else None,
                "judge": loaded.judge_fingerprint if loaded and pair.inquiry.is_judged else None,
            }
        )

    def _from_models(self, inquiry: Inquiry) -> tuple[Found, Loaded] | None:
        if not self.pending or not (future := self.pending.get(inquiry)):
            return None
        assert isinstance(self._queue, ModelQueue)
        if not self._needs_models and self._queue.is_default and self._queue.loaded.exception():
            return None
        if error := future.exception():
            raise GeneratorUnavailable(str(error))
        if self._options.source in ("generated", "both"):
            self._require_learnt(self._queue.loaded.result().generator.relations)
        return future.result(), self._queue.loaded.result()

    def _require_learnt(self, learnt: frozenset[str]) -> None:
        """Otherwise an empty answer would read as "there is no such path"."""
        if self._options.relations and self._allowed and self._allowed.isdisjoint(learnt):
            raise InvalidRequest(
                f"The generator never learnt {', '.join(sorted(self._allowed))}. Ask with source=static, or train it.",
                sorted(learnt),
            )
