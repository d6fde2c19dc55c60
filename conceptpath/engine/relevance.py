"""The two small networks that say how much a lead bears on its text: one has concept vectors, and one only the graph.

Their weights are in relevance.json. `python -m benchmarks.relevance` fits them.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import orjson

from conceptpath.engine.leads import Leads, Matrix
from conceptpath.graph.graph import Graph
from conceptpath.graph.relations import parse_written

FILE = Path(__file__).with_name("relevance.json")
# The graph that they were fitted on has none of these, so each counts as the nearest that it has.
STAND_INS = dict.fromkeys(("HasContext", "RelatedTo", "SimilarTo"), "Synonym")


class Ranker:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._inputs, self._bias, self._output, self._asked = (
            np.array(weights[name], np.float32) for name in ("inputs", "bias", "output", "asked")
        )
        self._offset: float = weights["offset"]
        self._cues, self._relations, self._answers = weights["cues"], weights["relations"], weights["answers"]

    def logits(self, graph: Graph, leads: Leads) -> Matrix:
        """A relation that it never saw, such as a user's own, counts as a typical one."""
        labels = [STAND_INS.get(parse_written(label)[0], label) for label in graph.labels]
        relations = np.array([self._relations.get(label, np.zeros_like(self._bias)) for label in labels])
        answers = np.array([self._answers.get(label, np.zeros_like(self._asked)) for label in labels])
        asked = self._asked + np.sum([self._cues[cue] for cue in leads.cues if cue in self._cues], 0)
        hidden = np.maximum(leads.features @ self._inputs + self._bias + relations[leads.label], 0)  # (leads, units)
        logits: Matrix = hidden @ self._output + self._offset + (answers @ asked)[leads.label]
        return logits


@cache
def ranker(kind: Literal["graph", "vectors"]) -> Ranker:
    return Ranker(orjson.loads(FILE.read_bytes())[kind])
