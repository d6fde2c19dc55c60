"""The stages that need the networks, run over a batch of inquiries and claims about one graph."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, groupby, islice
from math import ceil, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptpath.engine import judging, proposing, ranking
from conceptpath.engine.bridges import Pier, find_piers
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.contexts import weigh_by_vectors
from conceptpath.engine.errands import Errand
from conceptpath.engine.inquiries import WEIGHED, WEIGHED_IN_CONTEXT, Claim, Inquiry
from conceptpath.engine.path_models import PathModels
from conceptpath.engine.workers import Worker
from conceptpath.generator.jobs import Job, Outcome
from conceptpath.graph.candidates import Found
from conceptpath.graph.graph import Graph
from conceptpath.judge.assessor import Assessor
from conceptpath.judge.saved import Calibration
from conceptpath.judge.statements import Statement

# How many words are embedded in the time that the judge takes to read one.
EMBEDDING_SPEED = 2


class Pipeline:
    def __init__(self, graph: Graph, worker: Worker, give_way: Callable[[], None], most_words: int) -> None:
        """`give_way` is called before each pass of a network. In one, the judge reads about `most_words`."""
        self.graph, self._worker, self.give_way, self._most_words = graph, worker, give_way, most_words
        self._knows_concepts = False

    def run(self, batch: Sequence[Inquiry | Claim | Errand]) -> list[Any]:
        inquired = iter(self._inquire([each for each in batch if isinstance(each, Inquiry)]))
        checked = iter(self.check([each for each in batch if isinstance(each, Claim)]))

        def result(each: Inquiry | Claim | Errand) -> Any:
            if isinstance(each, Inquiry | Claim):
                return next(inquired if isinstance(each, Inquiry) else checked)
            return each.run(self)

        return list(map(result, batch))

    def propose(self, inquiries: Sequence[Inquiry]) -> list[Found]:
        piers = self._piers(inquiries)
        jobs = [proposing.jobs_for(self.graph, asked, own) for asked, own in zip(inquiries, piers, strict=True)]
        outcomes = iter(self.generate([job for some in jobs for job in some]))
        return [
            self._pooled(asked, own, list(islice(outcomes, len(some))))
            for asked, own, some in zip(inquiries, piers, jobs, strict=True)
        ]

    def read(self, statements: Sequence[Statement]) -> list[float]:
        return self._in_passes(PathModels.read, statements, self._most_words)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.vectors.of(texts)

    def _inquire(self, inquiries: Sequence[Inquiry]) -> list[Found]:
        if not inquiries:
            return []
        pools = self.propose(inquiries)
        self._judge(inquiries, pools)
        ranked = [ranking.rank(self.graph, a, pool, a.is_judged) for a, pool in zip(inquiries, pools, strict=True)]
        self._add_vectors([(asked, found) for asked, found in zip(inquiries, ranked, strict=True) if asked.vectors])
        return ranked

    def _piers(self, inquiries: Sequence[Inquiry]) -> list[list[Pier]]:
        bridged = [asked for asked in inquiries if asked.is_judged and asked.max_hops > 1]
        ends = self.embed([end.name for asked in bridged for end in asked[:2]]) if bridged else np.empty(0, np.float32)
        found = {
            asked: find_piers(self.graph, self.vectors, asked, ends[2 * at : 2 * at + 2])
            for at, asked in enumerate(bridged)
        }
        return [found.get(asked, []) for asked in inquiries]

    def _pooled(self, asked: Inquiry, piers: list[Pier], outcomes: list[Outcome]) -> Found:
        static, written = proposing.search(self.graph, asked), proposing.generated(self.graph, piers, outcomes)
        paths, truncated = static.paths, static.truncated
        if asked.source == "auto":
            paths = paths[: WEIGHED_IN_CONTEXT if asked.context else WEIGHED]
        if asked.context and asked.is_judged:
            weigh_by_vectors(self.embed, asked.context, paths + written)
            paths = ranking.likeliest(paths)[: max(asked.limit, WEIGHED)]
        if asked.source == "auto":
            paths = ranking.likeliest(paths)[: proposing.STATIC]
            routes = {path.route for path in paths}
            written = [path for path in written if path.route not in routes]
        else:
            truncated |= outcomes[0].truncated
        # Until the judge says, the generator's own confidence is in the pair.
        relatedness = max([static.relatedness, *(path.confidence for path in outcomes[0].paths)])
        return Found(paths + written, truncated or len(paths) < len(static.paths), static.exact, relatedness)

    def _judge(self, inquiries: Sequence[Inquiry], pools: list[Found]) -> None:
        judged = {at: asked for at, asked in enumerate(inquiries) if asked.is_judged}
        contests = [pools[at].paths for at, asked in judged.items() if asked.source == "auto"]
        every = [path for at, asked in judged.items() if asked.source != "auto" for path in pools[at].paths]
        assessor = Assessor(self, self.calibration, (path for at in judged for path in pools[at].paths))
        pairs = [(asked.head.name, asked.tail.name) for asked in judged.values()]
        assessor.expect(pairs)
        judging.judge(assessor, every, contests)
        best = [max((path.confidence for path in pools[at].paths), default=0) for at in judged]
        for at, pair, top, relatedness in zip(judged, pairs, best, assessor.relatedness(pairs, best), strict=True):
            # Of a group of people, the judge's own associations are not passed on.
            pools[at] = pools[at]._replace(relatedness=top if proposing.links_a_group(*pair) else relatedness)

    def _add_vectors(self, answers: Sequence[tuple[Inquiry, Found]]) -> None:
        jobs = [
            Job(asked.head.name, asked.tail.name, 0, vectors=True, given=tuple(path.route for path in found.paths))
            for asked, found in answers
        ]
        for (_, found), outcome in zip(answers, self.generate(jobs), strict=True):
            for path in found.paths:
                path.vector = outcome.vectors[path.route]

    def check(self, claims: Sequence[Claim]) -> list[Found]:
        if not claims:
            return []
        paths = [proposing.claimed(self.graph, claim) for claim in claims]
        Assessor(self, self.calibration, paths).judge(paths)
        for claim, path in zip(claims, paths, strict=True):
            for at, hop in enumerate(path.hops):
                is_real = claim.concepts[at].is_real and claim.concepts[at + 1].is_real
                if not is_real or proposing.generalises(self.graph, path, at):
                    path.hops[at], path.confidence = hop._replace(probability=0.0), 0.0
            if not proposing.is_fair(self.graph, path):
                path.confidence = 0.0
            path.score = prod(hop.probability for hop in path.hops)
        return [Found([path]) for path in paths]

    def generate(self, jobs: Sequence[Job]) -> list[Outcome]:
        if not jobs:
            return []
        self.give_way()
        if not self._knows_concepts and any(job.limit and job.max_hops > 1 for job in jobs):
            self._worker.call(PathModels.know, self.graph.intermediates())
            self._knows_concepts = True
        return self._worker.call(PathModels.generate, jobs)

    @cached_property
    def calibration(self) -> Calibration:
        return self._worker.call(PathModels.describe, False).judge.calibration

    @cached_property
    def vectors(self) -> ConceptVectors:
        def embed(texts: Sequence[str]) -> NDArray[np.float32]:
            return np.array(self._in_passes(PathModels.embed, texts, EMBEDDING_SPEED * self._most_words))

        return ConceptVectors(self.graph, embed, lambda texts: self._worker.call(PathModels.embed, texts))

    def _in_passes(
        self, method: Callable[[PathModels, Sequence[str]], Iterable[Any]], texts: Sequence[str], most_words: int
    ) -> list[Any]:
        """Passes of equal size, each with texts of like length."""
        ordered = sorted(texts, key=lambda text: (len(text), text))
        words = list(accumulate(len(text.split()) or 1 for text in ordered))
        passes, results = ceil(max(words, default=0) / most_words), dict[str, Any]()
        for _, run in groupby(zip(ordered, words, strict=True), lambda each: (each[1] - 1) * passes // words[-1]):
            self.give_way()
            some = [text for text, _ in run]
            results.update(zip(some, self._worker.call(method, some), strict=True))
        return [results[text] for text in texts]
