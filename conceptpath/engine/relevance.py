"""How much each lead bears on its text. One ranker has concept vectors among its features, and one only the graph.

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

FILE = Path(__file__).with_name("relevance.json")
# For an open question: how much it counts that a lead may reach the answer, against its being useful background.
ANSWERING = {"thing": 3.0, "explanation": 0.5}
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


class Ranker:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._weights, self._answering = weights, Answering(weights["answering"])

    def logits(self, graph: Graph, leads: Leads) -> Matrix:
        """That each lead is useful."""
        weights = self._weights
        logits: Matrix = np.hstack([leads.features, leads.hints]) @ weights["features"] + weights["bias"]
        logits += _by_label(graph, weights["relations"])[leads.label]
        if not leads.sought:
            return logits
        offset, slope = weights["open"][leads.sought]
        return np.asarray(offset + slope * (logits + pull(leads, self._answering.shares(graph, leads))), np.float32)


def pull(leads: Leads, shares: Matrix) -> Matrix:
    """What an open question adds to each lead's logit."""
    pulled: Matrix = ANSWERING.get(leads.sought or "", 0) * (shares + NAMED * leads.hints[:, IS_WANTED])
    return pulled


@cache
def ranker(kind: Literal["graph", "vectors"]) -> Ranker:
    return Ranker(orjson.loads(FILE.read_bytes())[kind])


def _by_label(graph: Graph, table: dict[str, Any]) -> Matrix:
    """A relation that was never seen, such as a user's own, counts as a typical one."""
    typical = np.zeros_like(table["IsA"])
    rows = [table.get(STAND_INS.get(parse_written(label)[0], label), typical) for label in graph.labels]
    return np.array(rows, np.float32)
