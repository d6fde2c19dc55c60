"""Random walks. Cypher takes each step; this module draws the random numbers and counts the walks.

Every random number is a hash of the seed, the attempt, the hop and the try. An attempt therefore
ends the same way on either store and in any batch, and the walks are the first attempts that arrive.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import numpy as np
import pyarrow as pa

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.hashing import Hashes, mix, text_hash
from conceptpath.base.progress import Advance
from conceptpath.graph.assertions import Ints
from conceptpath.graph.steps import HELD_OUT, NEGATIVE, mark
from conceptpath.graph.store import Reader

# The paper's 10, 8 and 6 walks per concept of one, two and three hops.
SHARES = (10.0, 8.0, 6.0)
BATCH = 50_000
# A refused step is drawn again, in rounds of this many tries, and then the attempt is given up.
TRIES = (1, 2, 9)
# A query costs about as much as this many draws, so up to that many are made at once in case they are needed.
SPARE_DRAWS = 2000
NOTHING = -1


@dataclass(frozen=True)
class WalkPlan:
    count: int
    seed: int = 0
    shares: Sequence[float] = SHARES
    holdout: bool = False
    starts: Sequence[int] | None = None
    """The concepts that local walks start from. Global walks start anywhere."""

    def counts(self) -> list[int]:
        """How many walks of each length."""
        shares = np.array(self.shares, float)
        if not 1 <= len(shares) <= 3 or not np.isfinite(shares).all() or shares.min() < 0 or not shares.any():
            raise InvalidRequest("Shares are up to three numbers, for walks of 1, 2 and 3 hops, such as 10,8,6.")
        ends = np.round(np.cumsum(shares / shares.max()) / (shares / shares.max()).sum() * self.count)
        return [int(count) for count in np.diff(ends, prepend=0)]


def sample_walks(
    reader: Reader, concepts: int, plan: WalkPlan, batch: int = BATCH, advance: Advance | None = None
) -> Ints:
    """A row per walk: concept, label, concept and so on, padded with NOTHING. Lengths are mixed."""
    starts = np.arange(concepts) if plan.starts is None else np.unique(plan.starts)
    stopped = Event()

    def of_length(hops: int, wanted: int) -> Ints:
        walks = [np.empty((0, 7), np.int32)]
        stream = np.uint64(text_hash(f"{plan.seed} {hops}"))
        refused = HELD_OUT * plan.holdout | NEGATIVE * (hops > 1)
        attempted = accepted = 0
        while accepted < wanted and not stopped.is_set():
            if attempted > 20_000 + 200 * accepted:
                raise InvalidRequest(
                    f"Hardly any walk of {hops} hops obeys the rules from these concepts. "
                    "Give that length a share of 0."
                )
            rate = (accepted + 1) / (attempted + 1) if attempted else 1.4 ** (1 - hops)
            needed = (wanted - accepted) / rate
            size = min(batch, int(needed * 1.02 + min(needed, SPARE_DRAWS / 4)) + 64)
            keys = mix(stream + np.arange(attempted, attempted + size, dtype=np.uint64))
            walks.append(_attempt(reader, keys, starts, hops, refused)[: wanted - accepted])
            attempted += size
            accepted += len(walks[-1])
            if advance:
                advance(len(walks[-1]))
        return np.concatenate(walks)

    # A thread per length, so that the store has a query to run while the others' results are sorted out.
    with ThreadPoolExecutor() as threads:
        try:
            walks = np.concatenate(list(threads.map(of_length, (1, 2, 3), plan.counts())))
        finally:
            stopped.set()
    return walks[np.argsort(mix(np.uint64(text_hash(str(plan.seed))) + np.arange(plan.count, dtype=np.uint64)))]


def _attempt(reader: Reader, keys: Hashes, starts: Ints, hops: int, refused: int) -> Ints:
    """Try one walk per key, and return those that arrive."""
    walks = np.full((len(keys), 7), NOTHING, np.int32)
    walks[:, 0] = starts[keys % np.uint64(len(starts))]
    for hop in range(hops):
        here = 2 * hop
        waiting = np.arange(len(walks))
        tried, last = hop * sum(TRIES), (hop + 1) * sum(TRIES)
        for tries in TRIES:
            if not len(waiting) or tried == last:
                break
            tries = min(max(tries, SPARE_DRAWS // len(waiting)), last - tried)
            owners = np.repeat(waiting, tries)
            numbers = np.tile(np.arange(tried, tried + tries, dtype=np.uint64), len(waiting))
            walkers = _walkers(walks[owners], hop, mix(keys[owners] + numbers))
            steps = reader.run("step" if hop else "first_step", walkers=walkers, refused=refused)
            if not len(steps):
                break
            walker, concept, label, taken = (column.to_numpy() for column in steps.columns)
            good = np.flatnonzero(taken)
            good = good[np.argsort(walker[good])]
            moved, first = np.unique(owners[walker[good]], return_index=True)
            walks[moved, here + 1], walks[moved, here + 2] = label[good[first]], concept[good[first]]
            drew = owners[walker]
            waiting = np.unique(drew[walks[drew, here + 2] == NOTHING])
            tried += tries
        alive = walks[:, here + 2] != NOTHING
        walks, keys = walks[alive], keys[alive]
    return walks


def _walkers(walks: Ints, hop: int, random: Hashes) -> pa.Table:
    columns = {
        "walker": np.arange(len(walks)),
        "at": walks[:, 2 * hop],
        "draw": random >> np.uint64(24),
        "chance": random & np.uint64(0xFFFFFF),
    }
    if hop:
        used = mark(np.sort(walks[:, [1, 3]] // 2))
        columns |= {"seen1": walks[:, 0], "seen2": walks[:, 2], "used1": used[:, 0], "used2": used[:, 1]}
    # In order of concept, the store reads neighbouring pages, which is a quarter faster.
    order = np.argsort(columns["at"])
    return pa.table({name: column[order].astype(np.int64) for name, column in columns.items()})
