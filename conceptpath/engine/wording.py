"""The last stage: a candidate as an answer shows it."""

from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache

from conceptpath.client import models
from conceptpath.graph.candidates import Candidate, Hop
from conceptpath.graph.graph import Graph
from conceptpath.graph.wording import clause


class Wording:
    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._phrases = phrases
        self.clause = lru_cache(1 << 16)(self._clause)

    @staticmethod
    def of(graph: Graph) -> "Wording":
        return _wording(tuple(graph.record.wordings.items()))

    def path(self, path: Candidate) -> models.Path:
        concepts, said = path.concepts, self.clause
        clauses = [said(concepts[at], hop[0], hop[1], concepts[at + 1]) for at, hop in enumerate(path.hops)]
        return models.Path(
            source=path.source,
            score=path.score,
            confidence=path.confidence,
            text="; ".join(clauses),
            concepts=concepts,
            hops=list(map(_shown, path.hops)),
            vector=b64encode(path.vector).decode() if path.vector else None,
            relevance=path.relevance,
        )

    def _clause(self, here: str, relation: str, inverse: bool, there: str) -> str:
        head, tail = (there, here) if inverse else (here, there)
        return clause(head, relation, tail, self._phrases)


@lru_cache(4)
def _wording(phrases: tuple[tuple[str, str], ...]) -> Wording:
    return Wording(dict(phrases))


# Answers share their hops: making a model of each would take longer than the search.
@lru_cache(1 << 14)
def _shown(hop: Hop) -> models.Hop:
    return models.Hop(**hop._asdict(), in_graph=hop.weight is not None)
