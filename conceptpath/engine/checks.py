"""The answers to one request to check paths."""

from conceptpath.base.errors import ConceptPathError, InvalidRequest, ModelUnavailable
from conceptpath.client import models, requests
from conceptpath.engine.inquiries import Claim, End
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.terms import look_up
from conceptpath.engine.wording import Wording
from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.terms import checked_term


class Checks:
    """Call `finish` once `pending` are done, or let it wait."""

    def __init__(self, graph: Graph, queue: ModelQueue | ConceptPathError, query: requests.CheckQuery) -> None:
        claims = [_claim(graph, walk, f"path {number:,}") for number, walk in enumerate(query.paths, 1)]
        if isinstance(queue, ConceptPathError):
            raise ModelUnavailable(f"Checking needs the judge. {queue.message}")
        self._graph, self._queue = graph, queue
        self.pending = queue.submit(graph, claims)

    def finish(self) -> models.Checked:
        for future in self.pending:
            if error := future.exception():
                raise ModelUnavailable(str(error))
        results = [Wording.of(self._graph).path(future.result().paths[0]) for future in self.pending]
        return models.Checked(
            results=results, graph=self._graph.fingerprint, judge=self._queue.loaded.result().judge_fingerprint
        )


def _claim(graph: Graph, walk: list[str], place: str) -> Claim:
    def end(text: str) -> End:
        # As it was written: the judge should read `bees`, not the `bee` that this matches.
        role = f"concept in {place}"
        return look_up(graph, text, role)[1]._replace(name=checked_term(text, role))

    def step(label: str) -> tuple[str, bool]:
        spelt, inverse = relations.parse_written(label.strip())
        try:
            [name] = relations.choose(graph.relations, [spelt], None)
        except InvalidRequest as error:
            raise InvalidRequest(f"In {place}, {error.message}", error.suggestions) from None
        return name, inverse and name not in relations.SYMMETRIC

    if len(walk) % 2 == 0:
        raise InvalidRequest(f"In {place}, expected concept, relation, concept and so on, ending with a concept.")
    return Claim(tuple(map(end, walk[::2])), tuple(map(step, walk[1::2])))
