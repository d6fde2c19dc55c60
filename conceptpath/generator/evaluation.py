"""A generator's quality on the test pairs that its training left out."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.logistic import area_under_curve
from conceptpath.generator import baselines
from conceptpath.generator.calibration import true_and_false_pairs
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import Job, Route
from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.holdout import SCHEME, Split, split_of
from conceptpath.graph.walk_files import Walk
from conceptpath.graph.walk_rules import keeps_rules


class Decoded(BaseModel):
    """Shares of pairs, and then shares of the hops of their best paths."""

    arrives: float
    keeps_rules: float
    training_hops: float
    held_out_hops: float
    new_hops: float


class Evaluation(BaseModel):
    pairs: int
    engine: str
    accuracy: float
    """Of the one-hop relation and its direction."""
    network_accuracy: float
    """The same from the fine-tuned network alone, without the generator's role counts."""
    roles_accuracy: float
    """The same from the role counts alone, without the network."""
    most_frequent_accuracy: float
    untuned_pairs: int
    untuned_accuracy: float | None
    auc: float
    """Of the confidence, between true pairs and pairs with tails swapped within a relation."""
    embedding_auc: float
    constrained: Decoded
    unconstrained: Decoded


def evaluate(generator: PathGenerator, graph: Graph, count: int, untuned_count: int) -> Evaluation:
    if generator.record.training.holdout != SCHEME:
        raise InvalidRequest("This generator may have seen the test pairs. Train one on `walks --holdout`.")
    test = graph.held_out(Split.TEST)
    true, false = true_and_false_test_pairs(graph, test, count)
    if not false:
        raise InvalidRequest(f"The stored graph has only {len(test)} test assertions, too few to evaluate on.")
    generator.know(graph.intermediates())

    (of_true, named), (of_false, _) = (confidences_and_labels(generator, pairs) for pairs in (true, false))
    _, named_alone = confidences_and_labels(generator, true, sharpened=False)
    priors = _training_shares(graph, generator.spelling.labels)
    few = true[:untuned_count]
    untuned = few and baselines.untuned_relations(generator.record.base, few, priors, generator.network.device)

    outcomes = generator.run([Job(head, tail) for head, _, tail in true])
    ranked = [
        outcome.paths[0].route if outcome.paths else (pair[0],) for pair, outcome in zip(true, outcomes, strict=True)
    ]
    ends = [(head, tail) for head, _, tail in true]
    greedy = generator.in_batches(partial(baselines.unconstrained, generator), ends)
    return Evaluation(
        pairs=len(true),
        engine=generator.description.engine,
        accuracy=accuracy_of(named, true),
        network_accuracy=accuracy_of(named_alone, true),
        roles_accuracy=accuracy_of(generator.roles.likeliest(ends), true),
        most_frequent_accuracy=accuracy_of([max(priors, key=priors.__getitem__)] * len(true), true),
        untuned_pairs=len(few),
        untuned_accuracy=accuracy_of(untuned, few) if untuned else None,
        auc=area_under_curve(of_true, of_false),
        embedding_auc=area_under_curve(*baselines.similarities(true, false)),
        constrained=_judge(graph, ranked, true),
        unconstrained=_judge(graph, greedy, true),
    )


def true_and_false_test_pairs(graph: Graph, test: Sequence[Walk], count: int) -> tuple[list[Walk], list[Walk]]:
    true, false = true_and_false_pairs(test, [], count)
    return true, [pair for pair in false if not _joined(graph, pair[0], pair[2])]


def confidences_and_labels(
    generator: PathGenerator, pairs: Sequence[Walk], sharpened: bool = True
) -> tuple[list[float], list[str]]:
    """For each pair, the chance that it belongs together, and the likeliest single hop."""
    readings = generator.read_pairs([(head, tail) for head, _, tail in pairs], sharpened)
    labels = [generator.spelling.labels[reading.arrival.argmax()] for reading in readings]
    return [generator.record.calibration.confidence(*reading.features) for reading in readings], labels


def accuracy_of(named: Sequence[str], pairs: Sequence[Walk]) -> float:
    """Strict: where two relations join a pair, only the sampled assertion's counts as right."""
    return fmean(label == pair[1] for label, pair in zip(named, pairs, strict=True))


def _joined(graph: Graph, head: str, tail: str) -> bool:
    source, target = graph.lookup.exact(head), graph.lookup.exact(tail)
    return source is not None and target is not None and graph.index.joins(source, target)


def _training_shares(graph: Graph, labels: Sequence[str]) -> dict[str, float]:
    source, label, target = graph.index.edges()
    training = split_of(graph.index.lemmas[source], graph.index.lemmas[target]) == Split.TRAIN
    counts = dict(zip(graph.labels, np.bincount(label[training], minlength=len(graph.labels)).tolist(), strict=True))
    return {name: (counts.get(name, 0) + 1) / int(training.sum()) for name in labels}


def _judge(graph: Graph, routes: Sequence[Route], pairs: Sequence[Walk]) -> Decoded:
    kinds: Counter[str] = Counter()
    arrived, lawful = [], []
    for route, (_, _, tail) in zip(routes, pairs, strict=True):
        steps = [relations.parse_written(label) for label in route[1::2]]
        for here, (name, inverse), there in zip(route[::2], steps, route[2::2], strict=False):
            ends = [match and graph.index.lemmas[[match.concept]] for match in map(graph.lookup.match, (here, there))]
            if ends[0] is None or ends[1] is None or graph.weight(here, name, inverse, there) is None:
                kinds["new"] += 1
            else:
                kinds["training" if split_of(ends[0], ends[1])[0] == Split.TRAIN else "held_out"] += 1
        middle = route[2:-1:2]
        arrived.append(len(route) > 1 and route[-1] == tail)
        lawful.append(arrived[-1] and keeps_rules(route) and all(graph.lookup.exact(m) is not None for m in middle))
    shares = {f"{kind}_hops": kinds[kind] / max(kinds.total(), 1) for kind in ("training", "held_out", "new")}
    return Decoded(arrives=fmean(arrived), keeps_rules=fmean(lawful), **shares)
