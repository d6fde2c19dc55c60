"""The answers to one request for tails."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Any

from conceptpath.base.errors import ConceptPathError, InvalidRequest, ModelUnavailable
from conceptpath.client.models import Term
from conceptpath.client.tails import FEW, Tail, Tails, TailsQuery
from conceptpath.engine import proposing
from conceptpath.engine.inquiries import CONVINCING, WEIGHED, End
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.ranking import FLOOR
from conceptpath.engine.tail_prediction import Judged, Prediction, Step, is_group, is_predictable, is_vacuous
from conceptpath.engine.terms import look_up, unknown
from conceptpath.engine.wording import Wording
from conceptpath.graph import relations
from conceptpath.graph.candidates import Candidate
from conceptpath.graph.graph import Graph

# The judge reads this many more than are asked for, since it turns some down.
SPARE = 6
# With no relation, it reads only the most promising of all that were borrowed.
BORROWED_FOR_ALL = 30
# These suit few heads, and the judge passes too much by them. They are predicted only when asked for.
NARROW = frozenset({"CreatedBy", "Entails", "InstanceOf", "LocatedNear", "MannerOf"})
# Enough for the longest list, once what is vacuous or unfair is left out.
MOST_EDGES = 200


class TailAnswers:
    """Call `finish` once `pending` are done, or let it wait."""

    def __init__(self, graph: Graph, queue: ModelQueue | ConceptPathError, query: TailsQuery) -> None:
        self._graph, self._queue = graph, queue
        self._term, head = look_up(graph, query.head, "head")
        if relation := (query.relation or "").strip():
            steps = [_step(graph, relation)]
            each = most = max(query.limit, WEIGHED) + SPARE
            self._limit, self._least, self._least_on_record = query.limit, FLOOR, 0.0
        else:
            steps, each, most = [(name, False) for name in graph.relations], FEW + 1, BORROWED_FOR_ALL
            self._limit, self._least, self._least_on_record = min(query.limit, FEW), CONVINCING, FLOOR
        if not head.is_real:
            raise unknown(graph, self._term)
        self._recorded = tuple(tail for step in steps for tail in islice(on_record(graph, head, step), each))
        self._refusal = _refusal(head, steps)
        self.pending: list[Future[list[Judged]]] = []
        if isinstance(queue, ModelQueue) and not self._refusal:
            # The judge has not learnt the other relations, so their edges keep the graph's own probabilities.
            judged = tuple(tail for tail in self._recorded if is_predictable(tail.hop.relation))
            predicted = tuple(step for step in steps if is_predictable(step[0]) and (relation or step[0] not in NARROW))
            [gloss] = graph.glosses([head.name])
            self.pending = queue.submit(graph, [Prediction(head, gloss, judged, predicted, each, most)])

    def finish(self) -> Tails:
        tails = list(self._recorded)
        if not (unpredicted := self._refusal or self._why_unjudged()):
            tails = [tail for tail in tails if not is_predictable(tail.hop.relation)] + self.pending[0].result()
        elif not self._refusal and self._term.match == "none":
            raise ModelUnavailable(f"{self._term.query!r} is not a concept of this graph. {unpredicted}")
        clause, counts, shown = Wording.of(self._graph).clause, Counter[str](), []
        for head, hop, tail in sorted(tails, key=lambda each: -each.hop.probability):
            in_graph = hop.weight is not None
            counts[hop.relation] += 1
            least = self._least_on_record if in_graph else self._least
            if hop.probability >= least and counts[hop.relation] <= self._limit:
                fields: dict[str, Any] = {
                    "relation": hop.relation,
                    "inverse": hop.inverse,
                    "probability": hop.probability,
                }
                shown.append(Tail(concept=tail, in_graph=in_graph, text=clause(head, *hop[:2], tail), **fields))
        return Tails(head=Term(**dict(self._term)), tails=shown, unpredicted=unpredicted, graph=self._graph.fingerprint)

    def _why_unjudged(self) -> str | None:
        if isinstance(self._queue, ConceptPathError):
            return f"Predicting tails needs the judge. {self._queue.message}"
        if not (error := self.pending[0].exception()):
            return None
        if self._queue.is_default and self._queue.loaded.exception():
            return f"Predicting tails needs the judge. {error}"
        raise ModelUnavailable(str(error))


begin = TailAnswers


def on_record(graph: Graph, head: End, step: Step) -> Iterator[Judged]:
    """Heaviest first."""
    if not head.forms:
        return
    edges, _ = graph.edges(head.forms, [step[0]], 0, MOST_EDGES, "in" if step[1] else "out")
    for edge in edges:
        hop = graph.hop(edge.form, *step, edge.concept)
        path = Candidate("static", 0.0, [edge.form, edge.concept], [hop])
        if proposing.is_fair(graph, path) and (hop.trusted or not is_vacuous(edge.concept)):
            yield Judged(edge.form, hop, edge.concept)


def _refusal(head: End, steps: list[Step]) -> str | None:
    if is_group(head.name):
        return "Tails are not predicted for a group of people."
    if not any(is_predictable(relation) for relation, _ in steps):
        return "Tails are not predicted for a relation that denies, or that is about words."
    return None


def _step(graph: Graph, label: str) -> Step:
    spelt, inverse = relations.parse_written(label)
    [name] = relations.choose(graph.relations, [spelt], None)
    if name not in graph.relations:
        raise InvalidRequest(f"This graph has no {name} edges to give or to borrow from.", sorted(graph.relations))
    return name, inverse and name not in relations.SYMMETRIC
