"""The last stage: a candidate as an answer shows it."""

from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache

from conceptpath.client import models
from conceptpath.client.assembly import assembler
from conceptpath.graph.candidates import Candidate, Hop
from conceptpath.graph.graph import Graph
from conceptpath.graph.wording import clause

_path = assembler(models.Path)


class Wording:
    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._phrases = phrases
        self.clause = lru_cache(1 << 16)(self._clause)

    @staticmethod
    def of(graph: Graph) -> "Wording":
        return _wording(tuple(graph.record.wordings.items()))

    def path(self, path: Candidate) -> models.Path:
        concepts, relevance = path.concepts, path.relevance
        clauses = []
        for at, hop in enumerate(path.hops):
            clauses.append(self.clause(concepts[at], hop[0], hop[1], concepts[at + 1]))
        return _path(
            {
                "source": path.source,
                "score": float(path.score),
                "confidence": float(path.confidence),
                "text": "; ".join(clauses),
                # A copy, as the models' queue remembers its candidates.
                "concepts": concepts.copy(),
                "hops": list(map(_shown, path.hops)),
                "vector": b64encode(path.vector).decode() if path.vector else None,
                "relevance": None if relevance is None else float(relevance),
            }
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
