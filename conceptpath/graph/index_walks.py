"""The steps of random walks, taken in memory. The step queries in cypher/ state the same, and give the same walks.

A query takes milliseconds however few the walks are, and a request for them should not.
"""

from pathlib import Path

import numpy as np

from conceptpath.base.hashing import Hashes, mix
from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.compiling import compiled, phase
from conceptpath.graph.index import Index, cache_arrays, cached_arrays, mapped, read_only
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.steps import build_steps
from conceptpath.graph.walks import CHANCE_BITS, NOTHING, TRIES

LAYOUT = 1
# Where the fields of a step start, as graph/steps.py packs them. A label and a count of relations are as wide.
NEIGHBOUR, LABEL, PARALLEL, FIELD = 30, 16, 2, (1 << 14) - 1


class IndexWalker:
    def __init__(self, index: Index, record: GraphRecord, folder: Path) -> None:
        entry = folder / f"{record.digest}-{LAYOUT}.arrow"
        if not (lists := cached_arrays(entry)):
            cache_arrays(entry, lists := _lists(index, list(record.relations)))
        self._lists = [read_only(lists[name]) for name in ("offsets", "runs", "steps")]

    def attempt(self, keys: Hashes, origins: Ints, hops: int, refused: int) -> Ints:
        """Try one walk per key, and return those that arrive."""
        offsets, runs, steps = self._lists
        random = mix(np.add.outer(keys, np.arange(hops * sum(TRIES), dtype=np.uint64)))
        walks = np.full((len(keys), 7), NOTHING, np.int32)
        walks[:, 0] = origins
        _walk(offsets, runs, steps, walks, random.reshape(len(keys), hops, -1), CHANCE_BITS, refused)
        return walks.compress(walks[:, 2 * hops] != NOTHING, 0)


def _lists(index: Index, relations: list[str]) -> dict[str, Ints]:
    source, label, target = index.edges()
    assertions = Assertions(source, label // 2, target, index.weights).take(index.are_forwards(relations))
    runs, steps = build_steps(assertions, relations, index.lemmas)
    return {"offsets": mapped(runs.offsets), "runs": mapped(runs.values), "steps": steps}


@compiled
def _walk(offsets: Ints, runs: Ints, steps: Ints, walks: Ints, random: Hashes, chance_bits: int, refused: int) -> None:
    """`random` has a number for each walk, hop and try. A walk that is given up keeps NOTHING at its end."""
    for walker in range(len(walks)):
        walk = walks[walker]
        for hop in range(random.shape[1]):
            own = runs[offsets[walk[2 * hop]] : offsets[walk[2 * hop] + 1]]
            step = _draw(own, steps, walk, random[walker, hop], chance_bits, refused)
            if step == NOTHING:
                break
            walk[2 * hop + 1], walk[2 * hop + 2] = step >> LABEL & FIELD, step >> NEIGHBOUR


@phase
def _draw(runs: Ints, steps: Ints, walk: Ints, tries: Hashes, chance_bits: int, refused: int) -> int:
    """The first step drawn that the rules allow, among those of the relations that `walk` has not used."""
    early_gap, early_width = _run_of(runs, min(walk[1], walk[3]) // 2)
    late_gap, late_width = _run_of(runs, max(walk[1], walk[3]) // 2)
    choices = runs[-1] - runs[0] - early_width - late_width
    for number in range(len(tries) if choices else 0):
        draw = np.int64(tries[number] >> np.uint64(chance_bits))
        chance = np.int64(tries[number] & np.uint64((1 << chance_bits) - 1))
        place = runs[0] + draw % choices
        place += early_width * (place >= early_gap)
        place += late_width * (place >= late_gap)
        step: int = steps[place]
        is_new = step >> NEIGHBOUR != walk[0] and step >> NEIGHBOUR != walk[2]
        if is_new and chance % (step >> PARALLEL & FIELD) == 0 and not step & refused:
            return step
    return NOTHING


@phase
def _run_of(runs: Ints, relation: int) -> tuple[int, int]:
    """Where a concept's steps of that relation start, and how many they are."""
    for at in range(1, len(runs), 2):
        if runs[at] == -2 - relation:
            return runs[at - 1], runs[at + 1] - runs[at - 1]
    return 0, 0
