"""A question's knowledge, fetched in batches and cached. It is complete, or the run stops."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson
from pydantic import BaseModel
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from conceptpath.base.errors import (
    GeneratorUnavailable,
    InvalidRequest,
    NoGraph,
    QueueFull,
    ServiceUnreachable,
    StoreUnavailable,
    UnknownConcept,
)
from conceptpath.base.hashing import text_hash
from conceptpath.base.progress import progress
from conceptpath.base.questions import Question
from conceptpath.client import Failure, Hop, Knowledge, Stats, tasks
from conceptpath.client.requests import PathKeywords
from conceptpath.tasks.qa.cache import Cache
from conceptpath.tasks.qa.settings import PATH_SOURCES

LAYOUT = 3
ATTEMPTS = 7
BATCH = {"evidence": 500, "static": 4000, "generated": 1000}
# Each search's own best path, unjudged: that is what saved models were trained on.
OPTIONS: dict[str, PathKeywords] = {
    "static": {"source": "static", "limit": 1, "order": "score"},
    "generated": {"source": "generated", "limit": 1, "vectors": True, "order": "score"},
}
PASSING = (ServiceUnreachable, StoreUnavailable, QueueFull, GeneratorUnavailable)


class FoundPath(NamedTuple):
    text: str
    relatedness: float
    in_graph: bool
    steps: list[str]
    vector: str | None


class ChoiceFacts(NamedTuple):
    evidence: tasks.ChoiceEvidence | None
    paths: dict[str, dict[int, FoundPath]]
    """By source, then by the place of the question concept that the path starts at."""


NO_FACTS = ChoiceFacts(None, {})


class Fetched(NamedTuple):
    facts: list[list[ChoiceFacts]]
    graph: str | None = None
    generator: str | None = None


class _Changed(Exception):
    """The service moved on to another graph or generator."""


class Fetcher:
    def __init__(
        self, knowledge: Knowledge, folder: Path | None = None, report: Callable[[str], None] | None = None
    ) -> None:
        """`folder` holds the cache. Without `report` nobody is watching, so there is no progress and no retry."""
        self._knowledge, self._folder, self._report = knowledge, folder, report

    def fetch(self, questions: Sequence[Question], sources: Sequence[str], generator: str | None = None) -> Fetched:
        """All from one graph. `generator` is the one that the service has to have."""
        if not sources:
            return Fetched([[NO_FACTS] * len(question.choices) for question in questions])
        while True:
            with suppress(_Changed):
                return self._fetch(questions, sources, self._checked_stats(sources, generator))

    def lacks_graph(self) -> bool:
        """Only where none was ever loaded. A store or a service that is down is an error for `fetch` to raise."""
        try:
            self._knowledge.stats()
        except NoGraph:
            if self._report:
                self._report("No graph is stored, so the questions are answered with no evidence.")
            return True
        except PASSING:
            pass
        return False

    def _checked_stats(self, sources: Sequence[str], generator: str | None) -> Stats:
        stats = self._patiently(self._knowledge.stats)
        if "gloss" in sources and not stats.glosses:
            raise InvalidRequest("The service has no glosses. Load them with `conceptpath ingest --wiktionary`.")
        if "generated" in sources:
            if stats.generator.state == "loading":
                # A request for a generated path is answered once the generator has loaded.
                self._patiently(lambda: self._knowledge.paths("rain", "umbrella", **OPTIONS["generated"]))
                stats = self._patiently(self._knowledge.stats)
            if stats.generator.state != "ready":
                raise GeneratorUnavailable(f"Generated paths are needed. {stats.generator.reason}")
            if generator not in (None, stats.generator.weights):
                raise GeneratorUnavailable(
                    "The model was trained with another generator. Serve that one, or the model with --qa-model."
                )
        return stats

    def _fetch(self, questions: Sequence[Question], sources: Sequence[str], stats: Stats) -> Fetched:
        asked = [_key(question.stem, question.concept, question.choices) for question in questions]
        answers = self._cached("evidence", stats, asked)
        found = [tasks.Evidence.model_validate_json(answers[key]) for key in asked]
        facts = [[ChoiceFacts(_only(sources, choice), {}) for choice in evidence.choices] for evidence in found]
        for source in (source for source in sources if source in PATH_SOURCES):
            slots = [
                (choice_facts.paths.setdefault(source, {}), place, _key(concept, choice.answer_concept))
                for evidence, question_facts in zip(found, facts, strict=True)
                for choice, choice_facts in zip(evidence.choices, question_facts, strict=True)
                for place, concept in enumerate(evidence.concepts)
                if choice.answer_concept
            ]
            answers = self._cached(source, stats, [key for *_, key in slots])
            paths = {key: FoundPath(*orjson.loads(answer)) for key, answer in answers.items() if answer}
            for choice_paths, place, key in slots:
                if key in paths:
                    choice_paths[place] = paths[key]
        return Fetched(facts, stats.graph, stats.generator.weights if "generated" in sources else None)

    def _cached(self, kind: str, stats: Stats, keys: Sequence[str]) -> dict[str, str]:
        generator = stats.generator.fingerprint if kind == "generated" else None
        cache = Cache(self._folder, kind, f"{text_hash(_key(LAYOUT, stats.graph, generator)):016x}")
        answers = cache.get(keys := list(dict.fromkeys(keys)))
        missing = [key for key in keys if key not in answers]
        if missing and self._report:
            self._report(f"Fetching {kind}: {len(missing):,} requests; {len(answers):,} more are cached.")
        with progress(f"Fetching {kind}", len(missing), shown=bool(self._report)) as advance:
            for start in range(0, len(missing), BATCH[kind]):
                some = missing[start : start + BATCH[kind]]
                new = dict(zip(some, self._patiently(self._ask, kind, some, stats.graph, generator), strict=True))
                cache.put(new)
                answers |= new
                advance(len(some))
        return answers

    def _ask(self, kind: str, keys: Sequence[str], graph: str, generator: str | None) -> list[str]:
        asked = list(map(orjson.loads, keys))
        if kind == "evidence":
            questions = [tasks.Question(question=q, question_concept=c, choices=choices) for q, c, choices in asked]
            evidence = self._knowledge.evidence(questions)
            if any(result.graph != graph for result in evidence):
                raise _Changed
            return list(map(BaseModel.model_dump_json, evidence))
        answers, lacking = [], False
        for result in self._knowledge.paths_batch(asked, **OPTIONS[kind]):
            if isinstance(result, Failure):
                if result.error.code != UnknownConcept.code:
                    raise result.exception()
                lacking = True
            elif result.graph != graph or result.generator not in (None, generator):
                raise _Changed
            elif result.paths:
                path = result.paths[0]
                steps = [_step(place, hop) for place, hop in enumerate(path.hops)]
                answers.append(
                    _key(path.text, result.relatedness, all(h.in_graph for h in path.hops), steps, path.vector)
                )
                continue
            answers.append("")
        # A failure does not say which graph lacked the concept.
        if lacking and self._knowledge.stats().graph != graph:
            raise _Changed
        return answers

    def _patiently[Result](self, call: Callable[..., Result], *arguments: object) -> Result:
        if not (report := self._report):
            return call(*arguments)
        retrying = Retrying(
            retry=retry_if_exception_type(PASSING),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(0.5),
            before_sleep=lambda state: report(f"The service did not answer. Retrying in {state.upcoming_sleep:g} s."),
            reraise=True,
        )
        try:
            return retrying(call, *arguments)
        except PASSING as error:
            raise type(error)(f"{error.message} What was fetched is kept: run the same command to go on.") from error


def _key(*parts: object) -> str:
    return orjson.dumps(parts).decode()


def _step(place: int, hop: Hop) -> str:
    return f"{place} {'_' * hop.inverse}{hop.relation}"


def _only(sources: Sequence[str], evidence: tasks.ChoiceEvidence) -> tasks.ChoiceEvidence:
    if "triple" not in sources:
        evidence.triple = None
    if "gloss" not in sources:
        evidence.question_gloss = evidence.answer_gloss = None
    return evidence
