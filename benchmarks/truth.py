"""How often the answers for the labelled test pairs are sound, beside the simplest baselines.

A path that has no label counts as unsound. --unlabelled FILE lists those, and --plot FILE draws the reliability.
"""

from pathlib import Path
from statistics import fmean

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.logistic import area_under_curve
from conceptpath.judge import yardstick
from conceptpath.judge.evaluation import measured, reliability, separation

SETTINGS = {
    "default": {},
    "source=static": {"source": "static"},
    "static, by score": {"source": "static", "order": "score", "limit": 1},
    "generated, by score": {"source": "generated", "order": "score", "limit": 1},
}
GROUPS = ("related", "newer"), ("newer",), ("unrelated",), ("drawn unrelated",)


def route_of(path):
    return tuple(path.as_walk())


def share(truths):
    truths = list(truths)
    return f"{fmean(truths):.1%} of {len(truths):,}" if truths else "none"


def report(name, pairs, answers, verdicts):
    """Gives each path's confidence with whether it is sound."""
    scored = {
        pair: [
            (path.confidence, verdicts.get((pair, route_of(path))) == "sound") for path in getattr(answer, "paths", [])
        ]
        for pair, answer in zip(pairs, answers, strict=True)
    }
    every = [each for paths in scored.values() for each in paths]
    related, newer, unrelated, near = ([pair for pair in pairs if pair.kind in kinds] for kinds in GROUPS)
    print(f"\n{name}")
    for label, some in (("related", related), ("newer", newer)):
        show(f"first path is sound, {label}", share(bool(scored[pair]) and scored[pair][0][1] for pair in some))
    show("sound, of paths at 0.5 or more", share(sound for confidence, sound in every if confidence >= 0.5))
    for label, some in (("related", related), ("unrelated", unrelated), ("unrelated, but two hops apart", near)):
        show(f"connected, {label}", share(any(confidence >= 0.5 for confidence, _ in scored[pair]) for pair in some))
    relatedness = {pair: getattr(answer, "relatedness", 0) for pair, answer in zip(pairs, answers, strict=True)}
    for label, others in (("unrelated", unrelated), ("unrelated, but two hops apart", near)):
        auc = area_under_curve(*([relatedness[pair] for pair in some] for some in (related, others)))
        show(f"AUC of relatedness, {label}", f"{auc:.3f}")
    show("AUC of the paths shown", f"{separation(every).auc:.3f}")
    return every


def draw(curves, file):
    from matplotlib.figure import Figure

    axes = Figure(figsize=(5, 4.4), layout="constrained").subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for name, scored in curves.items():
        bins = [each for each in reliability(scored) if each.count >= 15]
        axes.plot([each.confidence for each in bins], [each.sound_share for each in bins], "o-", label=name)
    axes.set(
        xlabel="Confidence", ylabel="Share that is sound", title="Model-labelled test paths, in bins of 15 or more"
    )
    axes.legend()
    axes.figure.savefig(file, dpi=100)


def main():
    options = arguments(__doc__, split="test", unlabelled="", plot="")
    pairs, labelled = yardstick.pairs(options.split), yardstick.paths(options.split)
    verdicts, curves, missing = {(path.pair, path.route): path.verdict for path in labelled}, {}, set()
    sound = {path.pair for path in labelled if path.verdict == "sound"}
    show(
        "any labelled candidate is sound: the ceiling",
        share(pair in sound for pair in pairs if pair.kind in GROUPS[0]),
    )
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        for name, chosen in SETTINGS.items():
            answers = engine.paths_batch([pair[:2] for pair in pairs], **chosen)
            curves[name] = report(name, pairs, answers, verdicts)
            if not chosen:
                first = {(path.pair, path.route): path.first_verdict for path in labelled}
                report("default, by the first reading alone", pairs, answers, first)
            shown = {
                (pair, route_of(path))
                for pair, a in zip(pairs, answers, strict=True)
                for path in getattr(a, "paths", [])
            }
            show("paths with no label", len(shown - verdicts.keys()))
            missing |= shown - verdicts.keys()
        candidates = [path.candidate() for path in labelled]
        for path, result in zip(candidates, engine.check(path.route for path in labelled), strict=True):
            path.confidence = result.confidence
            path.hops = [hop._replace(probability=r.probability) for hop, r in zip(path.hops, result.hops, strict=True)]
    print("\nevery labelled candidate")
    for name, figures in measured(labelled, candidates):
        show(name, figures)
    if options.plot:
        every = [(path.confidence, label.verdict == "sound") for path, label in zip(candidates, labelled, strict=True)]
        draw({"every candidate, judged": every} | {name: curves[name] for name in list(SETTINGS)[:2]}, options.plot)
    if options.unlabelled:
        Path(options.unlabelled).write_text(
            "".join("\t".join((*pair, *route)) + "\n" for pair, route in sorted(missing))
        )


if __name__ == "__main__":
    main()
