"""The stages that need the networks, run over a batch of inquiries about one graph."""

from collections.abc import Sequence

from conceptpath.engine import proposing
from conceptpath.engine.inquiries import Inquiry
from conceptpath.engine.path_models import PathModels
from conceptpath.engine.workers import Worker
from conceptpath.graph.candidates import Found
from conceptpath.graph.graph import Graph


class Pipeline:
    def __init__(self, graph: Graph, worker: Worker) -> None:
        self.graph, self._worker = graph, worker
        worker.call(PathModels.know, graph.intermediates())

    def run(self, inquiries: Sequence[Inquiry]) -> list[Found]:
        searched = [proposing.search(self.graph, asked) for asked in inquiries]
        outcomes = self._worker.call(PathModels.generate, list(map(proposing.job_for, inquiries, searched)))
        results = []
        for static, outcome in zip(searched, outcomes, strict=True):
            paths = static.paths + [proposing.generated_candidate(self.graph, path) for path in outcome.paths]
            for path in paths if outcome.vectors else ():
                path.vector = outcome.vectors[path.route]
            results.append(Found(paths, static.truncated or outcome.truncated, static.exact))
        return results
