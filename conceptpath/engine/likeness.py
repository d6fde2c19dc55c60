"""What concept vectors say: which concepts a text implies, and how near to it each lead lies."""

from weakref import WeakKeyDictionary

import numpy as np

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.leads import Leads, Matrix, find_leads, others
from conceptpath.engine.passages import gist
from conceptpath.graph.assertions import Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.relations import sentence
from conceptpath.graph.tagging import FUNCTION_WORDS

# A text may imply this many concepts, of those whose cosine with it is at least this.
MOST_NEARBY, NEARBY = 24, 0.4
# Each sentence is compared with this many of the best, whatever the limit.
CHORUS = 20
_TABLES: WeakKeyDictionary[ConceptVectors, tuple[Ints, Matrix]] = WeakKeyDictionary()


def leads_with_likeness(graph: Graph, vectors: ConceptVectors, text: str, read: Matrix) -> Leads | None:
    """More leads than the graph alone gives, with more features. `read` has the vectors of the text's passages."""
    if not (leads := find_leads(graph, text, _nearby(graph, vectors, gist(read)))):
        return None
    seeds, far = vectors.of([seed.name for seed in leads.seeds]), rough_vectors(graph, vectors, leads.far)
    return leads._replace(features=np.hstack([leads.features, _features(leads, far, seeds, read)]))


def with_sentences(graph: Graph, vectors: ConceptVectors, leads: Leads, read: Matrix) -> Leads:
    """With features from each lead's whole sentence, the last being its vector. Give only the best few, in order."""
    paths = [leads.path(graph, row) for row in range(len(leads.far))]
    said = vectors.of([sentence(path.concepts, path.hops) for path in paths])
    text, seeds = gist(read), vectors.of([seed.name for seed in leads.seeds])[leads.seed]
    to_text = said @ text
    # What many of the best leads say in other words is seldom a stray fact.
    echoes = (said @ said[:CHORUS].T) * (1 - np.eye(len(said), min(len(said), CHORUS)))
    columns = (
        to_text,
        to_text - to_text[:CHORUS].max(),
        (said * _rest(text, seeds)).sum(1),
        (said * seeds).sum(1),
        np.sort(echoes, 1)[:, -3:].mean(1),
        echoes.mean(1),
    )
    return leads._replace(features=np.hstack([leads.features, np.stack(columns, 1, dtype=np.float32), said]))


def rough_vectors(graph: Graph, vectors: ConceptVectors, concepts: Ints) -> Matrix:
    """A concept with no vector of its own gets the sum of its words': embedding hundreds would take seconds."""
    lookup, (known, table) = graph.lookup, _table(graph, vectors)
    rows, parts = [], []
    for row, (concept, has_own) in enumerate(zip(concepts.tolist(), vectors.has(concepts).tolist(), strict=True)):
        words = () if has_own else (word for word in lookup.name(concept).split() if word not in FUNCTION_WORDS)
        for part in [concept] if has_own else map(lookup.exact, words):
            if part is not None:
                rows.append(row)
                parts.append(part)
    found = vectors.has(np.array(parts, np.int32))
    owners, firsts = np.unique(np.array(rows, np.int32)[found], return_index=True)
    sums = np.zeros((len(concepts), table.shape[1]), np.float32)
    if len(owners):
        sums[owners] = np.add.reduceat(table[known.searchsorted(np.array(parts, np.int32)[found])], firsts)
    return _unit(sums)


def _nearby(graph: Graph, vectors: ConceptVectors, text: Matrix) -> list[int]:
    concepts, table = _table(graph, vectors)
    cosines = table @ text
    rows = np.flatnonzero(cosines >= NEARBY)
    return list(map(int, concepts[rows[np.argsort(-cosines[rows], kind="stable")[:MOST_NEARBY]]]))


def _table(graph: Graph, vectors: ConceptVectors) -> tuple[Ints, Matrix]:
    """The concepts that have a vector, and those. Widening them for each text would take longer than the search."""
    if vectors not in _TABLES:
        concepts = np.flatnonzero(vectors.has(np.arange(graph.record.concepts))).astype(np.int32)
        _TABLES[vectors] = concepts, vectors.of(graph.lookup.names.take(concepts).to_pylist())
    return _TABLES[vectors]


def _features(leads: Leads, far: Matrix, seeds: Matrix, read: Matrix) -> Matrix:
    """From the vectors of each lead's far end, of the seeds, and of the text's passages."""
    text, seed, rows = gist(read), leads.seed, np.arange(len(far))
    to_seeds, seed_to_text, far_to_text = far @ seeds.T, seeds @ text, far @ text
    to_rest = (far @ _rest(text, seeds).T)[rows, seed]
    apart = others(leads.seeds)[seed]
    mean_to_rest = np.bincount(seed, to_rest, len(seeds)) / np.maximum(np.bincount(seed, minlength=len(seeds)), 1)
    whole = _unit(far + seeds[seed]) @ text
    saliences = np.array([each.salience for each in leads.seeds])
    covered = np.maximum(to_seeds, (seeds @ seeds.T)[seed]) @ saliences / (saliences.sum() + 0.1)
    columns = (
        whole,
        whole - whole.max(),
        covered,
        far.any(1),
        seed_to_text[seed],
        seed_to_text[seed] - seed_to_text.max(),
        far_to_text,
        far_to_text - far_to_text.max(),
        (far @ read.T).max(1),
        to_seeds[rows, seed],
        to_rest,
        to_rest - mean_to_rest[seed],
        (to_seeds * (apart > 0)).max(1),
        (to_seeds * apart).max(1),
        (to_seeds * apart).sum(1) / (apart.sum(1) + 0.1),
    )
    return np.stack(columns, 1, dtype=np.float32)


def _rest(text: Matrix, seeds: Matrix) -> Matrix:
    """The text without each seed, which says which of that seed's edges is meant."""
    return _unit(text - (seeds @ text)[:, None] * seeds)


def _unit(vectors: Matrix) -> Matrix:
    lengths: Matrix = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return vectors / lengths
