"""What concept vectors say about each lead."""

import numpy as np

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.leads import Leads, Matrix, others
from conceptpath.engine.passages import gist, passages
from conceptpath.graph.assertions import Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.tagging import FUNCTION_WORDS


def with_likeness(graph: Graph, vectors: ConceptVectors, leads: Leads, text: str) -> Leads:
    """With more features."""
    names = [seed.name for seed in leads.seeds]
    seeds, read = np.split(vectors.of([*names, *passages(text)]), [len(names)])
    far = rough_vectors(graph, vectors, leads.far, seeds.shape[1])
    return leads._replace(features=np.hstack([leads.features, _features(leads, far, seeds, read)]))


def rough_vectors(graph: Graph, vectors: ConceptVectors, concepts: Ints, width: int) -> Matrix:
    """A concept with no vector of its own gets the sum of its words': embedding hundreds would take seconds."""

    def have_vectors(concepts: Ints) -> list[bool]:
        return np.isfinite(vectors.likeness(concepts, np.zeros(width, np.float32))).tolist()  # type: ignore[no-any-return]

    lookup = graph.lookup
    rows, parts = [], []
    for row, (concept, has_own) in enumerate(zip(concepts.tolist(), have_vectors(concepts), strict=True)):
        words = () if has_own else (word for word in lookup.name(concept).split() if word not in FUNCTION_WORDS)
        for part in [concept] if has_own else map(lookup.exact, words):
            if part is not None:
                rows.append(row)
                parts.append(part)
    known = np.array(have_vectors(np.array(parts, np.int32)), bool)
    owners, firsts = np.unique(np.array(rows, np.int32)[known], return_index=True)
    sums = np.zeros((len(concepts), width), np.float32)
    if len(owners):
        sums[owners] = np.add.reduceat(vectors.of(lookup.names.take(np.array(parts)[known]).to_pylist()), firsts)
    return _unit(sums)


def _features(leads: Leads, far: Matrix, seeds: Matrix, read: Matrix) -> Matrix:
    """From the vectors of each lead's far end, of the seeds, and of the text's passages."""
    text, seed, rows = gist(read), leads.seed, np.arange(len(far))
    to_seeds, seed_to_text, far_to_text = far @ seeds.T, seeds @ text, far @ text
    # The text without a seed, which says which of that seed's edges is meant.
    rest = _unit(text - seed_to_text[:, None] * seeds)
    to_rest = (far @ rest.T)[rows, seed]
    apart = others(leads.seeds)[seed]
    mean_to_rest = np.bincount(seed, to_rest, len(seeds)) / np.maximum(np.bincount(seed, minlength=len(seeds)), 1)
    columns = (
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


def _unit(vectors: Matrix) -> Matrix:
    lengths: Matrix = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return vectors / lengths
