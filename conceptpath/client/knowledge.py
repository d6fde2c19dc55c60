"""All that can be asked, whether the answer comes over HTTP or from the same process."""

import json
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, Self, Unpack

from pydantic import BaseModel

from conceptpath.base.errors import ServiceUnreachable, StoreUnavailable
from conceptpath.base.validation import checked
from conceptpath.client import models, requests, tasks
from conceptpath.client.edges import EdgeKeywords, EdgesQuery
from conceptpath.client.facts import Fact, FactsQuery
from conceptpath.client.related import RelatedConcept, RelatednessQuery, RelatedQuery
from conceptpath.client.requests import Direction, PathKeywords, Query
from conceptpath.client.subgraphs import QUESTIONS_AT_ONCE, Scoring, Subgraph, SubgraphsQuery
from conceptpath.client.tails import Tail, TailsQuery

# So that one request ends well within a client's timeout, also on a slow processor.
JUDGED_AT_ONCE = 100


class Knowledge(Protocol):
    """Each method checks its arguments and makes a query of them. `Client` and `Engine` differ only in `respond`."""

    @abstractmethod
    def respond[Reply: BaseModel](self, query: Query[Reply]) -> Reply:
        """The reply to one query, as its HTTP route gives it."""

    @abstractmethod
    def close(self) -> None:
        """Let go of connections, models and processes."""

    def paths(self, head: str, tail: str, **options: Unpack[PathKeywords]) -> models.Paths:
        """How two concepts are connected."""
        return self.respond(checked(requests.PathsQuery, head=head, tail=tail, **options))

    def paths_batch(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[PathKeywords]
    ) -> list[models.Paths | models.Failure]:
        """The same for any number of pairs, in order. A pair that fails has its error in its place."""
        chosen = checked(requests.PathOptions, **options)
        is_judged = chosen.source != "static" and chosen.order != "score"
        most = min(JUDGED_AT_ONCE if is_judged else requests.MAX_PAIRS, requests.MAX_PATHS // chosen.most_paths)
        parts = _in_parts(({"head": head, "tail": tail} for head, tail in pairs), most)
        replies = (self.respond(checked(requests.BatchQuery, pairs=part, **options)) for part in parts)
        return [result for reply in replies for result in reply.results]

    def check(self, paths: Iterable[Sequence[str]]) -> list[models.Path]:
        """How likely each path is to be sound, and each hop to be true. Spell them as walks, on record or not."""
        replies = (
            self.respond(checked(requests.CheckQuery, paths=part)) for part in _in_parts(paths, requests.MAX_CHECKS)
        )
        return [result for reply in replies for result in reply.results]

    def facts(self, text: str, *, limit: int = 10) -> list[Fact]:
        """True facts that bear on a text, the most relevant first."""
        return self.respond(checked(FactsQuery, text=text, limit=limit)).facts

    def tails(self, head: str, relation: str | None = None, *, limit: int = 10) -> list[Tail]:
        """What `head` has `relation` to, on record or predicted, best first. `_Relation` asks for heads."""
        return self.respond(checked(TailsQuery, head=head, relation=relation, limit=limit)).tails

    def related(self, concepts: str | Iterable[str] | Mapping[str, float], *, limit: int = 50) -> list[RelatedConcept]:
        """The concepts closest to one, or to several, which may have weights."""
        concepts = [concepts] if isinstance(concepts, str) else concepts
        weights = concepts if isinstance(concepts, Mapping) else dict.fromkeys(concepts, 1.0)
        return self.respond(checked(RelatedQuery, concepts=weights, limit=limit)).related

    def relatedness(self, one: str, other: str) -> float:
        """How close two concepts are, up to 1."""
        return self.respond(checked(RelatednessQuery, node1=one, node2=other)).value

    def subgraphs(
        self, questions: Iterable[tasks.Question], *, max_nodes: int = 200, scoring: Scoring = "auto"
    ) -> Iterator[Subgraph]:
        """One for each choice of each question, in order, as they are made."""
        for part in _in_parts((question.model_dump() for question in questions), QUESTIONS_AT_ONCE):
            yield from self.respond(
                checked(SubgraphsQuery, questions=part, max_nodes=max_nodes, scoring=scoring)
            ).results

    def concept(
        self,
        text: str,
        *,
        offset: int = 0,
        limit: int = 50,
        relations: Sequence[str] = (),
        exclude: Sequence[str] = (),
        direction: Direction = "both",
    ) -> models.Concept:
        """A concept's gloss, and a page of the edges of all its forms, heaviest first."""
        choice = {"relations": relations, "exclude": exclude, "direction": direction}
        return self.respond(checked(requests.ConceptQuery, text=text, offset=offset, limit=limit, **choice))

    def edges(self, **criteria: Unpack[EdgeKeywords]) -> list[dict[str, Any]]:
        """A page of the edges whose URIs meet every criterion, as ConceptNet's `/query` gives them."""
        return self.respond(checked(EdgesQuery, **criteria)).edges

    def complete(self, prefix: str, *, limit: int = 10) -> list[str]:
        """The best-connected concepts that start with `prefix`."""
        return self.respond(checked(requests.CompletionQuery, prefix=prefix, limit=limit)).concepts

    def ground(self, text: str, *, nested: bool = False) -> list[models.Mention]:
        """The concepts in free text."""
        return self.respond(checked(requests.GroundQuery, text=text, nested=nested)).concepts

    def walks(
        self,
        count: int = 10,
        *,
        seed: int = 0,
        shares: Sequence[float] | None = None,
        holdout: bool = False,
        starts: Sequence[str] | None = None,
    ) -> list[models.Walk]:
        """Seeded random walks, from anywhere or from `starts`."""
        query = checked(requests.WalksQuery, count=count, seed=seed, shares=shares, holdout=holdout, starts=starts)
        return self.respond(query).walks

    def evidence(self, questions: Iterable[tasks.Question]) -> list[tasks.Evidence]:
        """For each choice of each question, the two glosses and the triple."""
        parts = _in_parts((question.model_dump() for question in questions), tasks.MAX_QUESTIONS)
        replies = (self.respond(checked(tasks.EvidenceQuery, questions=part)) for part in parts)
        return [result for reply in replies for result in reply.results]

    def answer(self, question: str, choices: Sequence[str], *, question_concept: str | None = None) -> tasks.Answer:
        """Each choice's probability and evidence, from the named QA model or the ready one."""
        query = checked(tasks.AnswerQuery, question=question, choices=choices, question_concept=question_concept)
        return self.respond(query)

    def entailment(self, dialogue: str | Sequence[tasks.Turn], hypothesis: str) -> tasks.Entailment:
        """Whether a dialogue, as turns or as `Name: text` lines, entails the hypothesis."""
        return self.respond(checked(tasks.EntailmentQuery, dialogue=dialogue, hypothesis=hypothesis))

    def plausibility(self, story: str | Sequence[str]) -> tasks.Plausibility:
        """Whether a story, as sentences or as plain text, is plausible, and if not where it breaks."""
        return self.respond(checked(tasks.PlausibilityQuery, story=story))

    def stats(self) -> models.Stats:
        """What is loaded, with the fingerprints to key a cache on."""
        return self.respond(requests.StatsQuery())

    def ready(self) -> bool:
        """Whether there is a graph to answer from, in a store that answers."""
        try:
            self.respond(requests.ReadyQuery())
        except (ServiceUnreachable, StoreUnavailable):
            return False
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _in_parts[Item](items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """Lists that are within the limits on items and bytes, with room for options."""
    part: list[Any] = []
    used = 0
    for item in items:
        used += (size := len(json.dumps(item, default=str)))
        if part and (len(part) == most or used > requests.MAX_BODY_BYTES // 2):
            yield part
            part, used = [], size
        part.append(item)
    if part:
        yield part
