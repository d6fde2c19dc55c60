"""Fits the confidence that needs no judge to the labelled paths of the training and calibration pairs.

With --write yes, the coefficients replace those in conceptpath/graph/soundness.json.
"""

from collections import Counter

import numpy as np
import orjson

from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.logistic import fit_logistic
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import READY, Job
from conceptpath.graph import relations, soundness
from conceptpath.judge import yardstick

# A relation or a turn gets an offset of its own once it has been labelled this often.
FEWEST = 12


def fit(features, names, truths):
    """The coefficients of `features`, and an offset for each name. Offsets are drawn towards zero."""
    common = sorted(name for name, count in Counter(name for row in names for name in row).items() if count >= FEWEST)
    offsets = np.array([[row.count(name) for name in common] for row in names]).reshape(len(names), -1)
    columns = np.hstack([np.array(features, float) * 4, offsets])
    fitted, plain = fit_logistic(columns, truths, [0] * columns.shape[1], firmness=4), len(features[0])
    return [round(4 * value, 4) for value in fitted[:plain]], dict(zip(common, fitted[plain:], strict=True))


def hops_of(graph, route):
    return [
        graph.hop(route[at - 1], *relations.parse_written(route[at]), route[at + 1]) for at in range(1, len(route), 2)
    ]


def fit_hops(graph, labelled):
    truths = {
        path.route[2 * at : 2 * at + 3]: (hop, path.truths[at])
        for path in labelled
        for at, hop in enumerate(hops_of(graph, path.route))
        if hop.weight is not None
    }.values()
    hops = [hop for hop, _ in truths]
    features = [soundness.hop_features(hop.weight) for hop in hops]
    return fit(features, [[hop.relation] for hop in hops], [truth for _, truth in truths])


def fit_chains(graph, labelled):
    features, names, truths = [], [], []
    for path in labelled:
        hops, concepts = hops_of(graph, path.route), [graph.lookup.match(name) for name in path.route[::2]]
        if len(hops) > 1 and all(hop.weight is not None for hop in hops):
            ends = [graph.lookup.match(name) or concepts[at] for name, at in zip(path.pair[:2], (0, -1), strict=True)]
            shared = graph.finder.shared_neighbours(*(end.concept for end in ends))
            degrees = (sum(map(graph.lookup.degree, end.forms)) for end in ends)
            middles = sum(soundness.breadth(graph.lookup.degree(match.concept)) for match in concepts[1:-1])
            features.append([*soundness.chain_features(hops), middles, *soundness.pair_features(shared, *degrees)])
            names.append(soundness.turns(hops))
            truths.append(path.verdict == "sound")
    return fit(features, names, truths)


def fit_unjudged(graph, labelled):
    generator, verdicts = PathGenerator.load(READY), {path.route: path.verdict for path in labelled}
    generator.know(graph.intermediates())
    outcomes = generator.run([Job(pair.head, pair.tail, 4) for pair in yardstick.pairs("calibration")])
    paths = [path for outcome in outcomes for path in outcome.paths if path.route in verdicts]
    features = [soundness.unjudged_features(path.score, len(path.route) // 2) for path in paths]
    return fit(features, [[]] * len(paths), [verdicts[path.route] == "sound" for path in paths])[0]


def main():
    options = arguments(__doc__, write="no")
    with loaded_place(options) as place:
        graph, fitted = place.graph(), soundness.FITTED
        labelled = [path for part in ("train", "calibration") for path in yardstick.paths(part) if not path.written]
        fitted["hop"], fitted["hop offsets"] = fit_hops(graph, labelled)
        soundness.recorded_hop.cache_clear()
        coefficients, fitted["chain offsets"] = fit_chains(graph, labelled)
        *fitted["chain"], fitted["middles"] = coefficients[:-2]
        fitted["pair"], fitted["unjudged"] = coefficients[-2:], fit_unjudged(graph, labelled)
        for name, values in fitted.items():
            show(name, values)
        if options.write == "yes":
            soundness.FILE.write_bytes(orjson.dumps(fitted, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
