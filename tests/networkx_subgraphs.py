"""Subgraphs by NetworkX: what the tests check against, and the benchmark's peers. Grounding and scores are given."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np

KINDS = ["question", "choice", "other"]


class PairByPair:
    """The usual way, as in the preprocessing of QA-GNN: intersect each two neighbourhoods, then try each two nodes."""

    def __init__(self, graph):
        self.names, self.forms = graph.lookup.names.to_pylist(), graph.lookup.forms
        rows = graph.reader.run("adjacency").to_pydict()
        self.directed = nx.MultiDiGraph()
        self.directed.add_edges_from(
            (*edge, {}) for edge in zip(rows["head"], rows["tail"], rows["relation"], strict=True)
        )
        self.plain = nx.Graph(zip(rows["head"], rows["tail"], strict=True))
        self.degrees = dict(self.directed.degree)

    def subgraphs(self, question, score, most):
        for nodes, kinds, scores, edges in self.extract(question, score, most):
            heads, relations, tails = list(zip(*edges, strict=True)) or ((), (), ())
            yield {
                "nodes": [self.names[node] for node in nodes],
                "kinds": [KINDS[kinds[node]] for node in nodes],
                "scores": [scores[node] for node in nodes],
                "heads": heads,
                "relations": relations,
                "tails": tails,
            }

    def extract(self, question, score, most):
        candidates = [self.candidates(question.words, choice) for choice in question.choices]
        concepts = sorted(set().union(*candidates))
        scores = dict(zip(concepts, score(question, np.array(concepts, np.int32)).round(4).tolist(), strict=True))
        for kinds in candidates:
            ranked = sorted(kinds, key=lambda node: (kinds[node], -scores[node], -self.degrees[node], node))
            nodes = sorted(sorted(ranked, key=lambda node: kinds[node] != 1)[:most], key=kinds.get)
            yield nodes, kinds, scores, list(self.edges(nodes))

    def candidates(self, asked, choice):
        asked, choice = ([tuple(self.forms(word)) for word in words] for words in (asked, choice))
        chosen = {form for word in choice for form in word}
        words = [*choice, *(word for word in asked if word[0] not in chosen)]
        others, linked = self.paths(words)
        kinds = dict.fromkeys(others, 2)
        kinds.update(
            (form, int(form in chosen)) for word in words for form in word if form == word[0] or form in linked
        )
        return kinds

    def paths(self, words):
        """The middles and the ends of the paths of up to two hops from one word to another."""
        middles, ends = set(), set()
        for word, other in combinations(words, 2):
            for start in word:
                for end in other:
                    common = set(self.plain[start]) & set(self.plain[end])
                    middles |= common
                    if common or self.plain.has_edge(start, end):
                        ends |= {start, end}
        return middles, ends

    def edges(self, nodes):
        for head, start in enumerate(nodes):
            for tail, end in enumerate(nodes):
                if self.directed.has_edge(start, end):
                    yield from ((head, relation, tail) for relation in self.directed[start][end])


class Tuned(PairByPair):
    """The fastest way that was found. It reads NetworkX's inner dicts, and never looks at a pair."""

    def __init__(self, graph):
        super().__init__(graph)
        self.around = {}

    def paths(self, words):
        seen, middles = set(), set()
        for word in words:
            if word not in self.around:
                self.around[word] = set().union(*(self.plain._adj[form] for form in word))
            middles |= seen & self.around[word]
            seen |= self.around[word]
        ends = set()
        for word in words:
            for form in word[1:]:
                is_next_to_another = form in middles or (form in seen and form not in self.around[word])
                if is_next_to_another or not self.plain._adj[form].keys().isdisjoint(middles):
                    ends.add(form)
        return middles, ends

    def edges(self, nodes):
        places = {node: place for place, node in enumerate(nodes)}
        return [
            (head, relation, places[end])
            for head, out in enumerate(map(self.directed._succ.get, nodes))
            for end in out.keys() & places.keys()
            for relation in out[end]
        ]


def comparable(record):
    """A subgraph, whatever the order of its edges."""
    edges = Counter(zip(record["heads"], record["relations"], record["tails"], strict=True))
    return record["nodes"], record["kinds"], record["scores"], edges
