"""Constrained decoding: one beam search over a whole batch of jobs, as tensor operations on the model's device.

The beams of all jobs are rows of the same tensors, and each row names its job. The trie of concepts and the rules of
a walk are masks. Between passes the host learns only how many rows are left, and it reads the paths once, at the end.

The model's likelihood only proposes concepts. Paths of every length are then ranked by the product
of the chances that their hops hold, and a path is not extended once it cannot reach the top.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import exp, inf, log
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import logsigmoid

from conceptpath.generator.calibration import Calibration, log_sigmoid
from conceptpath.generator.jobs import Generated, Job, Outcome
from conceptpath.generator.lexicon import COLUMNS, CONCEPT, FORKS, KEY, LEMMA, TOKENS, Lexicon, lemma_key
from conceptpath.generator.network import NOTHING, Forest
from conceptpath.generator.roles import Roles, sharpen
from conceptpath.generator.spelling import Spelling

# The model judges its own proposals kindly, and `holds` does not ask whether the relation is the best one,
# as the last hop's score does. So each hop before the last counts for less.
EXTRA_HOP = 0.6
# Words tried beyond those that are wanted, since the likeliest is often the head or the tail itself.
SPARE_WORDS = 4


class Decoder(NamedTuple):
    """What a search needs of the generator, besides its network and a lexicon."""

    spelling: Spelling
    roles: Roles
    calibration: Calibration
    chainable: Tensor  # (labels,)
    may_follow: Tensor  # (labels, labels): whether a chain that has the first may have the second

    @classmethod
    def of(cls, spelling: Spelling, roles: Roles, calibration: Calibration, device: torch.device) -> Self:
        after = {name: spelling.may_follow([name]) for name in set(spelling.relations.tolist())}
        masks = spelling.may_follow([]), [after[name] for name in spelling.relations]
        return cls(spelling, roles, calibration, *(torch.as_tensor(np.array(mask), device=device) for mask in masks))


class _Partials(NamedTuple):
    """Paths from the head that have yet to arrive. All have the same number of hops."""

    job: Tensor
    node: Tensor
    holds: Tensor
    """The log of the chance that all its hops hold."""
    steps: Tensor  # (rows, 2 * hops): a label and a concept, in turn
    lemmas: Tensor  # (rows, hops): of those concepts
    allowed: Tensor  # (rows, labels): for the next hop
    arrival: Tensor  # (rows, labels): the log of the chance that each leads to the tail
    onward: Tensor  # (rows, labels)


class _Drafts(NamedTuple):
    """A partial path, a relation out of it, and the start of the next concept."""

    origin: Tensor
    label: Tensor
    likelihood: Tensor
    node: Tensor
    twig: Tensor  # (rows, COLUMNS)


class _Paths(NamedTuple):
    """Those that have arrived: for each job in turn, the best first, and at most one more than its limit."""

    job: Tensor
    score: Tensor
    steps: Tensor  # (rows, 2 * most hops - 1): labels and the concepts between them, padded with NOTHING


def _take[Rows: tuple[Any, ...]](table: Rows, rows: Tensor) -> Rows:
    return type(table)(*(column.index_select(0, rows) for column in table))


def _join[Rows: tuple[Any, ...]](tables: Sequence[Rows]) -> Rows:
    return type(tables[0])(*map(torch.cat, zip(*tables, strict=True)))


def _where(mask: Tensor) -> Tensor:
    return mask.nonzero().view(-1)


def _leading(jobs: Tensor, scores: Tensor, quotas: Tensor) -> Tensor:
    """The places of each job's highest finite scores, as many as its quota, by job and then falling.

    Ties keep their order, so that they fall the same way in any batch.
    """
    places = _where(scores > -inf)
    places = places[scores[places].argsort(descending=True, stable=True)]
    jobs, order = jobs[places].sort(stable=True)
    ranks = torch.arange(len(jobs), device=jobs.device) - torch.searchsorted(jobs, jobs)
    return places[order[ranks < quotas[jobs]]]


def _leading_cells(jobs: Tensor, scores: Tensor, quotas: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The same where each of `jobs` has a row of scores. Gives rows, columns and scores."""
    width = scores.shape[1]
    places = _leading(jobs[:, None].expand_as(scores).flatten(), scores.flatten(), quotas)
    return places // width, places % width, scores.flatten()[places]


class BeamSearch:
    def __init__(self, jobs: Sequence[Job], forest: Forest, decoder: Decoder, lexicon: Lexicon) -> None:
        """Each job has a limit of at least one."""
        self._jobs, self._forest, self._decoder, self._lexicon = jobs, forest, decoder, lexicon
        self._pairs = [(job.head, job.tail) for job in jobs]
        limits, max_hops = [job.limit for job in jobs], [job.max_hops for job in jobs]
        self._limits, self._max_hops = forest.tensor(limits), forest.tensor(max_hops)
        self._widest, self._most_hops = max(limits), max(max_hops)
        self._leaving, self._entering = decoder.roles.of_pairs(self._pairs)

    def run(self) -> list[Outcome]:
        partials, features = self._open()
        paths = self._arrive(partials, [])
        for hops in range(1, self._most_hops):
            promising = (self._max_hops[partials.job] > hops) & (
                partials.holds + log(EXTRA_HOP) > self._bars(paths)[partials.job]
            )
            if not (extended := self._extend(_take(partials, _where(promising)))):
                break
            partials = extended
            paths = self._arrive(_take(partials, self._distinct(partials)), [paths])
        return self._outcomes(paths, features)

    def _open(self) -> tuple[_Partials, Tensor]:
        """Each job's path of no hops, and the features of its confidence."""
        forest, spelling = self._forest, self._decoder.spelling
        nodes = forest.tensor([trail[-1] for trail in forest.add(spelling.openings(self._pairs))])
        said = sharpen(forest.read(nodes), self._leaving, self._entering)
        filters = np.array([spelling.allowed(job.relations, job.direction) for job in self._jobs])
        partials = _Partials(
            job=torch.arange(len(nodes), device=forest.device),
            node=nodes,
            holds=torch.zeros_like(said.linked),
            steps=nodes.new_empty(len(nodes), 0),
            lemmas=nodes.new_empty(len(nodes), 0),
            allowed=torch.as_tensor(filters, device=forest.device),
            arrival=logsigmoid(said.linked)[:, None] + said.arrival,
            onward=said.onward,
        )
        return partials, torch.stack([said.linked, said.near, said.arrival.amax(1)], 1)

    def _arrive(self, partials: _Partials, earlier: list[_Paths]) -> _Paths:
        scores = (partials.holds[:, None] + partials.arrival).masked_fill_(~partials.allowed, -inf)
        rows, labels, scores = _leading_cells(partials.job, scores, self._limits + 1)
        steps = torch.cat([partials.steps[rows], labels[:, None]], 1)
        padding = 0, 2 * self._most_hops - 1 - steps.shape[1]
        paths = _Paths(partials.job[rows], scores, functional.pad(steps, padding, value=NOTHING))
        if not earlier:
            return paths
        paths = _join([*earlier, paths])
        return _take(paths, _leading(paths.job, paths.score, self._limits + 1))

    def _bars(self, paths: _Paths) -> Tensor:
        """For each job, the score that a path has to beat to be listed."""
        jobs = torch.arange(len(self._jobs), device=self._forest.device)
        lasts = torch.searchsorted(paths.job, jobs) + self._limits - 1
        is_full = lasts < torch.searchsorted(paths.job, jobs, right=True)
        return functional.pad(paths.score, (0, 1), value=-inf)[torch.where(is_full, lasts, len(paths.job))]

    def _distinct(self, partials: _Partials) -> Tensor:
        """New concepts can be spelt in several ways. Of the rows with one route, the last stands for all."""
        rows = torch.arange(len(partials.job), device=self._forest.device)
        routes, numbers = torch.cat([partials.job[:, None], partials.steps], 1).unique(dim=0, return_inverse=True)
        return _where(rows.new_zeros(len(routes)).scatter_reduce_(0, numbers, rows, "amax")[numbers] == rows)

    def _extend(self, origins: _Partials) -> _Partials | None:
        """Beam search for one more relation and concept."""
        forest, decoder = self._forest, self._decoder
        scores = (origins.holds[:, None] + origins.onward).masked_fill_(~(origins.allowed & decoder.chainable), -inf)
        rows, labels, likelihoods = _leading_cells(origins.job, scores, self._limits)
        if not len(rows):
            return None
        nodes = forest.extend(origins.node[rows], labels[:, None] + decoder.spelling.first_label)
        drafts = _Drafts(rows, labels, likelihoods, nodes, nodes.new_empty(len(nodes), COLUMNS))
        seen = torch.cat([self._end_lemmas[origins.job], origins.lemmas], 1)

        # A concept that ends keeps its place in the beam, which is then narrower for the rest.
        widths, complete = self._limits.clone(), []
        options = self._continue(drafts, None, origins.job, seen, widths)
        drafts = _take(options, _leading(origins.job[options.origin], options.likelihood, widths))
        while len(drafts.node):
            drafts = drafts._replace(node=forest.extend(drafts.node, drafts.twig[:, TOKENS]))
            options = self._options(drafts, origins.job, seen, widths)
            chosen = _leading(origins.job[options.origin], options.likelihood, widths)
            has_ended = chosen < len(drafts.node)
            complete.append(ended := _take(options, chosen[has_ended]))
            widths.index_add_(0, origins.job[ended.origin], torch.ones_like(ended.origin), alpha=-1)
            drafts = _take(options, chosen[~has_ended])
        return self._hopped(origins, _join(complete)) if complete else None

    def _options(self, drafts: _Drafts, jobs: Tensor, seen: Tensor, widths: Tensor) -> _Drafts:
        """Each draft ended here, and after those, their continuations. `jobs` and `seen` are by origin."""
        ends = self._forest.read(drafts.node).ends
        likelihoods = (drafts.likelihood + logsigmoid(ends)).masked_fill_(drafts.twig[:, CONCEPT] == NOTHING, -inf)
        ended = drafts._replace(likelihood=likelihoods)
        drafts = drafts._replace(likelihood=drafts.likelihood + logsigmoid(-ends))
        # Scoring the words takes a tenth of a pass, so it is left out where none can follow.
        drafts = _take(drafts, _where(drafts.twig[:, FORKS]))
        return _join([ended, self._continue(drafts, drafts.twig, jobs, seen, widths)]) if len(drafts.node) else ended

    def _continue(self, drafts: _Drafts, twigs: Tensor | None, jobs: Tensor, seen: Tensor, widths: Tensor) -> _Drafts:
        """The likeliest words after each draft, but for those that spell a form of a concept that its path has."""
        words = self._forest.words(drafts.node)
        chances, twigs = self._lexicon.likeliest(twigs, words, self._widest + SPARE_WORDS)  # (rows, ways), and more
        is_new = (twigs[..., LEMMA, None] != seen[drafts.origin, None]).all(2)
        ways = torch.arange(chances.shape[1], device=self._forest.device)
        is_tried = ways < widths[jobs[drafts.origin], None] + SPARE_WORDS
        rows, ways = (is_new & is_tried & (chances > -inf)).nonzero().unbind(1)
        likelihoods = drafts.likelihood[rows] + chances[rows, ways]
        return _Drafts(drafts.origin[rows], drafts.label[rows], likelihoods, drafts.node[rows], twigs[rows, ways])

    def _hopped(self, origins: _Partials, complete: _Drafts) -> _Partials:
        before, twigs = _take(origins, complete.origin), complete.twig
        leaving = self._decoder.roles.leaving(twigs[:, KEY])
        said = sharpen(self._forest.read(complete.node), leaving, self._entering[before.job])
        return _Partials(
            job=before.job,
            node=complete.node,
            holds=before.holds + logsigmoid(said.holds) + log(EXTRA_HOP),
            steps=torch.cat([before.steps, complete.label[:, None], twigs[:, CONCEPT, None]], 1),
            lemmas=torch.cat([before.lemmas, twigs[:, LEMMA, None]], 1),
            allowed=before.allowed & self._decoder.may_follow[complete.label],
            arrival=logsigmoid(said.linked)[:, None] + said.arrival,
            onward=said.onward,
        )

    @cached_property
    def _end_lemmas(self) -> Tensor:
        """(jobs, 2). Single hops do without them, and so without loading the lemmatiser."""
        keys = {name: lemma_key(name) for name in {name for pair in self._pairs for name in pair}}
        return self._forest.tensor([keys[name] for pair in self._pairs for name in pair]).view(-1, 2)

    def _outcomes(self, paths: _Paths, features: Tensor) -> list[Outcome]:
        counts = np.bincount(paths.job.cpu().numpy(), minlength=len(self._jobs)).tolist()
        scored = zip(paths.score.tolist(), self._written(paths.steps.cpu().numpy()), strict=True)
        outcomes = []
        for job, count, (linked, near, likeliest) in zip(self._jobs, counts, features.tolist(), strict=True):
            ranked = list(islice(scored, count))
            confidence = self._decoder.calibration.confidence(linked, near, likeliest)
            # The best path has the pair's confidence, unless a filter has ruled out a better single hop.
            best = max(log_sigmoid(linked) + likeliest, ranked[0][0] if ranked else -inf)
            found = [
                Generated((job.head, *middle, job.tail), exp(score), round(confidence * exp(score - best), 4))
                for score, middle in ranked[: job.limit]
            ]
            outcomes.append(Outcome(found, count > job.limit, {}))
        return outcomes

    def _written(self, steps: np.ndarray) -> list[tuple[str, ...]]:
        """Column by column, which is several times as fast as path by path."""
        labels, names = self._decoder.spelling.labels, self._lexicon.names
        sizes, written = (steps != NOTHING).sum(1), list[tuple[str, ...]]([()] * len(steps))
        for size in set(sizes.tolist()):
            rows = np.flatnonzero(sizes == size)
            columns = [map((labels, names)[at % 2].__getitem__, steps[rows, at].tolist()) for at in range(size)]
            for row, middle in zip(rows.tolist(), zip(*columns, strict=True), strict=True):
                written[row] = middle
        return written
