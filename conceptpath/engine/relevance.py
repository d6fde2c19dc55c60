"""How much each lead bears on its text. Each ranker has more features than the one before it in `Kind`.

Their weights are in relevance.json. `python -m benchmarks.relevance` fits them.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import orjson

from conceptpath.engine.leads import IS_WANTED, Leads, Matrix
from conceptpath.graph.graph import Graph
from conceptpath.graph.relations import parse_written

Kind = Literal["graph", "vectors", "sentences"]

FILE = Path(__file__).with_name("relevance.json")
# For an open question: how much it counts that a lead may reach the answer, against its being useful background.
ANSWERING = {"thing": 3.0, "explanation": 0.5}
# An answer must not be missed, so a pull counts in full for which leads are taken, and this much for their relevance.
USEFUL_PULL = 0.15
# The network has seen few questions such as `What is it made of?`, so the relation that one names gets this more.
NAMED = 2.0
# The graph that they were fitted on has none of these, so each counts as the nearest that it has.
STAND_INS = dict.fromkeys(("HasContext", "RelatedTo", "SimilarTo"), "Synonym")


class Answering:
    """A network with one hidden layer, and a table of the relations that a question's words call for."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._inputs, self._bias, self._output, self._asked = (
            np.array(weights[name], np.float32) for name in ("inputs", "bias", "output", "asked")
        )
        self._cues, self._relations, self._answers = weights["cues"], weights["relations"], weights["answers"]

    def shares(self, graph: Graph, leads: Leads) -> Matrix:
        """The logarithm of each lead's chance of being the one that reaches the answer."""
        relations = _by_label(graph, self._relations)[leads.label]
        hidden = np.maximum(leads.features @ self._inputs + self._bias + relations, 0)  # (leads, units)
        asked = self._asked + np.sum([self._cues[cue] for cue in leads.cues if cue in self._cues], 0)
        logits = hidden @ self._output + (_by_label(graph, self._answers) @ asked)[leads.label]
        shares: Matrix = logits - np.logaddexp.reduce(logits)
        return shares

    def pulls(self, graph: Graph, leads: Leads) -> Matrix:
        """What an open question adds to each lead's logit."""
        if not leads.sought:
            return np.zeros(len(leads.far), np.float32)
        pulls = ANSWERING[leads.sought] * (self.shares(graph, leads) + NAMED * leads.hints[:, IS_WANTED])
        return np.asarray(pulls, np.float32)


class Ranker:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._weights = weights
        self._answering = Answering(weights["answering"]) if "answering" in weights else None

    def rank(self, graph: Graph, leads: Leads) -> tuple[Leads, Matrix]:
        """The most promising first, and the logit of each one's being useful."""
        weights = self._weights
        # The ranker of sentences sees only the best few, so it has no network, and keeps the pulls that they have.
        if self._answering:
            leads = leads._replace(pulls=self._answering.pulls(graph, leads))
        logits = np.hstack([leads.features, leads.hints]) @ weights["features"] + weights["bias"]
        logits += _by_label(graph, weights["relations"])[leads.label]
        order = np.argsort(-(logits + leads.pulls), kind="stable")
        offset, slope = weights["open"].get(leads.sought, (0, 1))
        return leads.only(order), np.asarray(offset + slope * (logits + USEFUL_PULL * leads.pulls), np.float32)[order]


@cache
def ranker(kind: Kind) -> Ranker:
    return Ranker(orjson.loads(FILE.read_bytes())[kind])


def _by_label(graph: Graph, table: dict[str, Any]) -> Matrix:
    """A relation that was never seen, such as a user's own, counts as a typical one."""
    typical = np.zeros_like(table["IsA"])
    rows = [table.get(STAND_INS.get(parse_written(label)[0], label), typical) for label in graph.labels]
    return np.array(rows, np.float32)
