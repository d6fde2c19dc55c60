"""The last stage: a candidate as an answer shows it."""

from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache

from conceptpath.base.memo import Memo
from conceptpath.client import models
from conceptpath.client.assembly import assembler
from conceptpath.graph.candidates import Candidate, Hop
from conceptpath.graph.graph import Graph
from conceptpath.graph.wording import clause

_path = assembler(models.Path)


class Wording:
    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._phrases = phrases
        # Paths share their hops: wording each and making a model of it would take longer than the search.
        self._hops = Memo(self._hop, 1 << 16)

    @staticmethod
    def of(graph: Graph) -> "Wording":
        return _wording(tuple(graph.record.wordings.items()))

    def path(self, path: Candidate) -> models.Path:
        concepts, relevance = path.concepts, path.relevance
        clauses, hops = [], []
        for at, hop in enumerate(path.hops):
            said, shown = self._hops[concepts[at], hop, concepts[at + 1]]
            clauses.append(said)
            hops.append(shown)
        return _path(
            {
                "source": path.source,
                "score": float(path.score),
                "confidence": float(path.confidence),
                "text": "; ".join(clauses),
                # A copy, as the models' queue remembers its candidates.
                "concepts": concepts.copy(),
                "hops": hops,
                "vector": b64encode(path.vector).decode() if path.vector else None,
                "relevance": None if relevance is None else float(relevance),
            }
        )

    def clause(self, here: str, relation: str, inverse: bool, there: str) -> str:
        head, tail = (there, here) if inverse else (here, there)
        return clause(head, relation, tail, self._phrases)

    def _hop(self, step: tuple[str, Hop, str]) -> tuple[str, models.Hop]:
        here, hop, there = step
        return self.clause(here, hop.relation, hop.inverse, there), _shown(hop)


@lru_cache(4)
def _wording(phrases: tuple[tuple[str, str], ...]) -> Wording:
    return Wording(dict(phrases))


@lru_cache(1 << 14)
def _shown(hop: Hop) -> models.Hop:
    return models.Hop(**hop._asdict(), in_graph=hop.weight is not None)
