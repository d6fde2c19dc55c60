"""The peers of static search: its top paths within three hops, by its score, from two ways to find them.

Each is made from edges and names alone. A path is (minus its score, hops, concepts, labels), so the best sorts first.
"""

from bisect import bisect_left
from itertools import chain as chained
from itertools import pairwise, product

import numpy as np
from scipy import sparse

from conceptpath.graph.relations import denies

OTHER_FORM, SLACK = 0.5, 1.000001


def arrays_of(graph):
    """All that a peer is given: each edge from both its ends, the names, and which are forms of one word."""
    from conceptpath.graph.paths import VAGUE, VAGUE_TRUST

    index = graph.index
    trust = [0 if name in graph.record.one_hop else VAGUE_TRUST if name in VAGUE else 1 for name in graph.relations]
    return {
        **{name: np.array(getattr(index, name)) for name in ("offsets", "neighbours", "labels", "weights", "families")},
        "names": graph.lookup.names.to_pylist(),
        "relations": graph.relations,
        "trust": trust,
    }


def plainly(answer):
    """ConceptPath's paths as a peer gives them. A default answer lists them by confidence, so they are sorted again."""
    found = ((path.score, path.concepts, path.as_walk()[1::2]) for path in answer.paths)
    return sorted(found, reverse=True)


class _Search:
    """A subclass gives the chains that might make the list, and this scores them exactly."""

    def __init__(self, offsets, neighbours, labels, weights, families, names, relations, trust):
        self.names, self.ids = names, {name: concept for concept, name in enumerate(names)}
        self.written = [f"{'_' * inverse}{name}" for name in relations for inverse in (False, True)]
        self.denies = [denies(name) for name in relations for _ in (False, True)]
        strengths = np.array(trust)[labels // 2] * (weights / (weights + 1))
        self.discounts = (1 / np.sqrt(np.diff(offsets) + 20)).tolist()
        # For each two neighbours, the strongest of their edges, and where those start.
        sources = np.repeat(np.arange(len(names)), np.diff(offsets))
        firsts = np.flatnonzero(np.diff(sources * len(names) + neighbours, prepend=-1))
        rows = np.maximum.reduceat(strengths, firsts), neighbours[firsts], firsts.searchsorted(offsets)
        self.strongest, self.bounds = sparse.csr_array(rows, (len(names), len(names))), np.append(firsts, len(labels))
        self.columns, self.families, self.members = (labels, strengths, weights), families.tolist(), {}
        for concept in np.flatnonzero(np.bincount(families)[families] > 1).tolist():
            self.members.setdefault(self.families[concept], []).append(concept)

    def paths(self, head, tail, limit=10):
        """As (score, concepts, relations)."""
        head, tail = self.ids[head], self.ids[tail]
        heads, tails = {head: 1.0}, {tail: 1.0}
        if self.families[head] != self.families[tail]:
            heads = dict.fromkeys(self.members.get(self.families[head], ()), OTHER_FORM) | heads
            tails = dict.fromkeys(self.members.get(self.families[tail], ()), OTHER_FORM) | tails
        best = [
            (-(1 + heads[start] * tails[end] * weight / 2), 1, (start, end), (label,))
            for start, end in product(heads, tails)
            for label, _, weight in self.edges(start, end)
        ]
        best.sort()
        self.search(heads, tails, best, limit)
        name, written = self.names.__getitem__, self.written.__getitem__
        return [(-cost, [*map(name, chain)], [*map(written, labels)]) for cost, _, chain, labels in best[:limit]]

    def offer(self, chain, forms, best, limit):
        """Add the paths through these concepts to `best`. Gives the score that another has to reach."""
        discounts, denies = self.discounts, self.denies
        if len(chain) == 3:
            start, middle, end = chain
            for (one, first, _), (two, second, _) in product(self.edges(start, middle), self.edges(middle, end)):
                if score := forms * first * discounts[middle] * second:
                    best.append(((denies[one] or denies[two] or one == two ^ 1) - score, 2, chain, (one, two)))
        else:
            start, near, far, end = chain
            hops = product(self.edges(start, near), self.edges(near, far), self.edges(far, end))
            for (one, first, _), (two, second, _), (three, third, _) in hops:
                if score := forms * first * discounts[near] * second * discounts[far] * third:
                    weak = denies[one] or denies[two] or denies[three] or one ^ 1 in (two, three) or two == three ^ 1
                    best.append((weak - score, 3, chain, (one, two, three)))
        best.sort()
        del best[limit:]
        return -best[-1][0] / SLACK if len(best) == limit and best[-1][0] < 0 else -2


class SciPySearch(_Search):
    """Bounds every chain at once on a sparse matrix, and scores them best first until none can make the list."""

    def __init__(self, **arrays):
        super().__init__(**arrays)
        self.offsets, self.neighbours = self.strongest.indptr, self.strongest.indices.astype(np.intp)
        self.values = self.strongest.data * np.array(self.discounts)[self.neighbours]
        self.degrees, self.endings = np.diff(self.offsets), np.zeros(len(self.names))
        self._offsets, self._neighbours = self.offsets.data, self.neighbours.data
        self._bounds, self._columns = self.bounds.data, [column.data for column in self.columns]

    def edges(self, one, other):
        place = bisect_left(self._neighbours, other, self._offsets[one], end := self._offsets[one + 1])
        if place == end or self._neighbours[place] != other:
            return ()
        labels, strengths, weights = self._columns
        return [(labels[at], strengths[at], weights[at]) for at in range(self._bounds[place], self._bounds[place + 1])]

    def search(self, heads, tails, best, limit):
        backwards = sum(map(self.degrees.item, heads)) > sum(map(self.degrees.item, tails))
        sources, targets = (tails, heads) if backwards else (heads, tails)
        endings, ends, bar = self.endings, {*heads, *tails}, -2
        rows = {end: slice(*self._offsets[end : end + 2]) for end in ends}
        for target, form in targets.items():
            around = self.neighbours[rows[target]]
            endings[around] = np.maximum(endings[around], self.values[rows[target]] * form)
        for source, form in sources.items():
            near, first = self.neighbours[rows[source]], self.values[rows[source]] * form
            sizes = self.degrees[near]
            stops = sizes.cumsum()
            places = np.repeat(self.offsets[near] - stops + sizes, sizes) + np.arange(stops[-1])
            last = endings[self.neighbours[places]]
            hits = (last > 0).nonzero()[0]
            owners, places = stops.searchsorted(hits, "right"), places[hits]
            bounds = first[owners] * self.strongest.data[places] * last[hits]
            order = np.argsort(-bounds)
            shared = ((np.inf, middle) for middle in near[endings[near] > 0].tolist())
            longer = zip(bounds[order].data, near[owners[order]].data, self.neighbours[places[order]].data, strict=True)
            for bound, *middles in chained(shared, longer):
                if bound < bar:
                    break
                for target in targets if ends.isdisjoint(middles) else ():
                    if self.edges(middles[-1], target):
                        chain = (source, *middles, target)
                        bar = self.offer(chain[::-1] if backwards else chain, form * targets[target], best, limit)
        for target in targets:
            endings[self.neighbours[rows[target]]] = 0


class SetSearch(_Search):
    """Intersects sets of neighbours, the most promising first, and stops once none can make the list."""

    def __init__(self, **arrays):
        super().__init__(**arrays)
        offsets, neighbours = self.strongest.indptr.tolist(), self.strongest.indices.tolist()
        edges, strongest = list(zip(*(c.tolist() for c in self.columns), strict=True)), self.strongest.data.tolist()
        parallel = [edges[start:end] for start, end in pairwise(self.bounds.tolist())]
        self.parallel, self.strength, self.around, self.ranked = [], [], [], []
        for row in map(slice, offsets, offsets[1:]):
            self.parallel.append(dict(zip(neighbours[row], parallel[row], strict=True)))
            self.strength.append(strengths := dict(zip(neighbours[row], strongest[row], strict=True)))
            # A concept with one neighbour is in the middle of no path.
            passed = [each for each in strengths if strengths[each] and offsets[each + 1] - offsets[each] > 1]
            self.around.append(set(passed))
            self.ranked.append(
                sorted(((strengths[each] * self.discounts[each], each) for each in passed), reverse=True)
            )

    def edges(self, one, other):
        return self.parallel[one].get(other, ())

    def search(self, heads, tails, best, limit):
        around, ranked, strength, discounts = self.around, self.ranked, self.strength, self.discounts
        ends, bar = {*heads, *tails}, -2
        for head, tail in product(heads, tails):
            forms = heads[head] * tails[tail]
            for middle in (around[head] & around[tail]) - ends:
                if forms * strength[head][middle] * discounts[middle] * strength[tail][middle] >= bar:
                    bar = self.offer((head, middle, tail), forms, best, limit)
        for head, tail in product(heads, tails):
            forms, backwards = heads[head] * tails[tail], len(around[head]) > len(around[tail])
            source, target = (tail, head) if backwards else (head, tail)
            if not ranked[target]:
                continue
            wanted, last, most = around[target], strength[target], forms * ranked[target][0][0]
            for first, near in ranked[source]:
                if first * most < bar:
                    break
                for far in () if near in ends else around[near] & wanted:
                    if forms * first * strength[near][far] * discounts[far] * last[far] >= bar and far not in ends:
                        chain = (head, far, near, tail) if backwards else (head, near, far, tail)
                        bar = self.offer(chain, forms, best, limit)
