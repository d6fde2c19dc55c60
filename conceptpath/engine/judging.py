"""The second stage: each hop's probability, and each path's confidence."""

from collections.abc import Sequence
from heapq import nlargest
from math import prod

from conceptpath.engine.ranking import least_shown
from conceptpath.graph.candidates import Candidate
from conceptpath.judge.assessor import Assessor, slots_of

# Reading a chain takes as long as four single hops. Fewer are read where a single hop already answers.
FINALISTS, FINALISTS_BESIDE_A_HOP, SURE = 4, 2, 0.85


def judge(assessor: Assessor, every: Sequence[Candidate], contests: Sequence[list[Candidate]]) -> None:
    """All of `every`, and the single hops of each contest. Of its chains only the most promising stay, and are judged.

    Hops that are not on record are read first, since most chains end there.
    """
    singles = [path for paths in contests for path in paths if len(path.hops) == 1]
    chains = [path for paths in contests for path in paths if len(path.hops) > 1]
    doubtful = [(path, at) for path, at in slots_of(chains) if path.hops[at].weight is None]
    assessor.judge([*every, *singles], doubtful)
    for paths in contests:
        paths[:] = _finalists(paths)
    assessor.judge([path for paths in contests for path in paths if len(path.hops) > 1])


def _finalists(paths: list[Candidate]) -> list[Candidate]:
    def most(path: Candidate) -> float:
        return min((hop.probability for hop in path.hops if hop.weight is None), default=1)

    def promise(path: Candidate) -> float:
        """Hops on record still have the probabilities that the graph alone gives."""
        chance = path.confidence if path.source == "static" else prod(hop.probability for hop in path.hops)
        return chance * (path.relevance or 1)

    singles = [path for path in paths if len(path.hops) == 1]
    best = max((path.worth for path in singles), default=0)
    hopeful = [path for path in paths if len(path.hops) > 1 and most(path) >= least_shown(best)]
    return singles + nlargest(FINALISTS_BESIDE_A_HOP if best >= SURE else FINALISTS, hopeful, key=promise)
