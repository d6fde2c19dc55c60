"""Constrained decoding for one pair.

A search is a coroutine: it yields the nodes that it needs read and is sent the model's readings. So
it is written for one pair, while any number of pairs share each forward pass and leave when done.

The model's likelihood only proposes concepts. Paths of every length are then ranked by the product
of the chances that their hops hold, and a path is not extended once it cannot reach the top.
"""

from collections.abc import Generator, Iterator, Sequence
from heapq import nlargest
from math import exp, inf, log
from typing import NamedTuple

import numpy as np

from conceptpath.generator.calibration import Calibration, log_sigmoid
from conceptpath.generator.jobs import Generated, Job, Outcome, Route
from conceptpath.generator.lexicon import Lexicon, Prefix
from conceptpath.generator.network import BEGIN, Forest, Reading
from conceptpath.generator.roles import Roles
from conceptpath.generator.spelling import Spelling
from conceptpath.graph.walk_rules import is_new

# The model judges its own proposals kindly, and `holds` does not ask whether the relation is the best one,
# as the last hop's score does. So each hop before the last counts for less.
EXTRA_HOP = 0.6

type Search[Result] = Generator[list[int], list[Reading], Result]


def run_together[Result](forest: Forest, searches: Sequence[Search[Result]]) -> list[Result]:
    results: dict[int, Result] = {}
    answers: dict[int, list[Reading] | None] = dict.fromkeys(range(len(searches)))
    while answers:
        asked = {}
        for number, answer in answers.items():
            try:
                asked[number] = searches[number].send(answer)  # type: ignore[arg-type]
            except StopIteration as done:
                results[number] = done.value
        forest.run()
        readings = iter(forest.read([node for nodes in asked.values() for node in nodes]) if asked else ())
        answers = {number: [next(readings) for _ in nodes] for number, nodes in asked.items()}
    return [results[number] for number in range(len(searches))]


class Decoder(NamedTuple):
    """What a search needs of the generator, besides its network."""

    spelling: Spelling
    vocabulary: Sequence[int]
    lexicon: Lexicon
    roles: Roles
    calibration: Calibration


class _Partial(NamedTuple):
    """A path from the head that has yet to arrive."""

    route: Route
    labels: tuple[int, ...]
    node: int
    holds: float
    """The log of the chance that all its hops hold."""
    reading: Reading


class _Draft(NamedTuple):
    """A partial path, a relation out of it, and the start of the next concept."""

    likelihood: float
    origin: _Partial
    label: int
    prefix: Prefix
    node: int
    unfed: tuple[int, ...]
    """Tokens that follow `node`. None are left when the concept is complete."""


class PairSearch:
    def __init__(self, job: Job, forest: Forest, decoder: Decoder) -> None:
        self._job, self._forest = job, forest
        self._spelling, self._vocabulary, self._lexicon, self._roles, self._calibration = decoder
        self._allowed = np.array([job.relations is None or name in job.relations for name in self._spelling.relations])
        self._allowed &= self._spelling.directions[job.direction]
        self._found: dict[Route, float] = {}

    def run(self) -> Search[Outcome]:
        job = self._job
        if not job.limit:
            return Outcome([], False, {})
        node = self._forest.add(BEGIN, self._spelling.opening(job.head, job.tail))
        [reading] = yield [node]
        reading = self._roles.sharpen(reading, job.head, job.tail)
        confidence = self._calibration.confidence(reading)

        frontier = [_Partial((job.head,), (), node, 0.0, reading)]
        for hops in range(1, job.max_hops + 1):
            for partial in frontier:
                self._arrive(partial)
            bar = nlargest(job.limit, self._found.values())[-1] if len(self._found) >= job.limit else -inf
            frontier = [partial for partial in frontier if hops < job.max_hops and partial.holds + log(EXTRA_HOP) > bar]
            frontier = yield from self._extend(frontier)

        ranked = sorted(self._found.items(), key=lambda found: -found[1])
        # The best path has the pair's confidence, unless a filter has ruled out a better single hop.
        best = max([log_sigmoid(reading.linked) + float(reading.arrival.max()), *self._found.values()])
        paths = [Generated(route, exp(score), round(confidence * exp(score - best), 4)) for route, score in ranked]
        return Outcome(paths[: job.limit], len(paths) > job.limit, {})

    def _choices(self, partial: _Partial, chances: np.ndarray, chained: bool) -> Iterator[tuple[float, int]]:
        """The likeliest relations that the rules of a walk leave open."""
        labels = np.flatnonzero(self._allowed & self._spelling.may_follow(partial.labels, chained))
        for label in labels[np.argsort(-chances[labels], kind="stable")[: self._job.limit + 1]].tolist():
            yield float(chances[label]), label

    def _arrive(self, partial: _Partial) -> None:
        linked = partial.holds + log_sigmoid(partial.reading.linked)
        for chance, label in self._choices(partial, partial.reading.arrival, chained=bool(partial.labels)):
            self._found[*partial.route, self._spelling.labels[label], self._job.tail] = linked + chance

    def _extend(self, frontier: list[_Partial]) -> Search[list[_Partial]]:
        """Beam search for one more relation and concept."""
        drafts = [
            _Draft(partial.holds + chance, partial, label, (), partial.node, (self._spelling.relation(label),))
            for partial in frontier
            for chance, label in self._choices(partial, partial.reading.onward, chained=True)
        ]
        extended: list[_Partial] = []
        drafts = nlargest(self._job.limit, drafts, key=lambda draft: draft.likelihood)
        while drafts:
            nodes = [self._forest.add(draft.node, draft.unfed) for draft in drafts]
            readings = dict(zip(nodes, (yield nodes), strict=True))
            width = self._job.limit - len(extended)
            options = [
                option
                for draft, node in zip(drafts, nodes, strict=True)
                for option in self._continue(draft._replace(node=node, unfed=()), readings[node], width)
            ]
            drafts = []
            for draft in nlargest(width, options, key=lambda option: option.likelihood):
                if draft.unfed:
                    drafts.append(draft)
                    continue
                origin, name = draft.origin, self._lexicon.after(draft.prefix).name or ""
                reading = self._roles.sharpen(readings[draft.node], name, self._job.tail)
                route = (*origin.route, self._spelling.labels[draft.label], name)
                holds = origin.holds + log_sigmoid(reading.holds) + log(EXTRA_HOP)
                extended.append(_Partial(route, (*origin.labels, draft.label), draft.node, holds, reading))
        return extended

    def _continue(self, draft: _Draft, reading: Reading, width: int) -> Iterator[_Draft]:
        """The draft ended here, if it may, and its likeliest continuations."""
        name, words = self._lexicon.after(draft.prefix)
        if name and self._is_new(name, draft.origin):
            yield draft._replace(likelihood=draft.likelihood + log_sigmoid(reading.ends))
        goes_on = draft.likelihood + (log_sigmoid(-reading.ends) if draft.prefix else 0)
        chances = reading.words[words]
        # A few more than are wanted, since the likeliest word is often the head or the tail itself.
        count = min(width + 4, len(words))
        top = np.argpartition(-chances, count - 1)[:count] if count else words
        for place in top[np.argsort(-chances[top], kind="stable")].tolist():
            prefix = (*draft.prefix, int(words[place]))
            # Tokens that have no alternative are fed together.
            while (next_up := self._lexicon.after(prefix)).name is None and len(next_up.words) == 1:
                prefix += (int(next_up.words[0]),)
            if width and (next_up.name is None or self._is_new(next_up.name, draft.origin)):
                unfed = tuple(self._vocabulary[word] for word in prefix[len(draft.prefix) :])
                yield draft._replace(likelihood=goes_on + float(chances[place]), prefix=prefix, unfed=unfed)
                width -= 1
            if not width:
                return

    def _is_new(self, name: str, origin: _Partial) -> bool:
        return is_new(name, (self._job.tail, *origin.route[::2]))
