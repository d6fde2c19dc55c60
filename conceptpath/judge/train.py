"""Training and calibrating a judge."""

import random
from collections import defaultdict
from pathlib import Path

from conceptpath.base.errors import BadFile, InvalidRequest
from conceptpath.base.logistic import fit_logistic
from conceptpath.judge import yardstick
from conceptpath.judge.assessor import Assessor, Reader, slots_of
from conceptpath.judge.examples import Truths, training_statements
from conceptpath.judge.model import SAMPLE_INPUTS, Example, Judge, JudgeModel
from conceptpath.judge.saved import JUDGE, Calibration, JudgeRecord
from conceptpath.models.prepared import sample_tokens
from conceptpath.models.tuning import Tuning

FIRMNESS = 1.0


def train_judge(tuning: Tuning, from_graph: Truths, start: Path | None, out: Path) -> None:
    """On `from_graph`, and on the recipe's fraction of the labelled paths. `start` is a judge to go on from."""
    if out.is_dir():
        raise BadFile(out, "this is a folder, and a judge is one file, such as judge.safetensors.")
    adapter = JUDGE.load(start)[1] if start else None
    labelled = _share(list(training_statements().items()), tuning.recipe.fraction)
    if not (truths := from_graph | dict(labelled)):
        raise InvalidRequest("There is nothing to learn from. Raise --assertions or --fraction.")
    model = JudgeModel(tuning.new_encoder(), adapter)
    tuning.report(f"Training on {len(from_graph):,} statements from the graph and {len(labelled):,} labelled ones.")
    examples = [Example(model.tokens(statement), holds) for statement, holds in truths.items()]
    tuning.tune(model, examples, None)
    if tuning.leads:
        tuning.report("Calibrating on the labelled pairs that were set aside.")
        counts = {"graph": len(from_graph), "labelled": len(labelled)}
        record = JudgeRecord(encoder=tuning.recipe.encoder, examples=counts)
        model.encoder.freeze(sample_tokens(model.encoder.joiner, SAMPLE_INPUTS))
        record.calibration = calibrate(Judge(record, model), tuning.recipe.fraction)
        JUDGE.save(out, record, model.adapter)
    tuning.forget()
    tuning.report(f"Saved the judge as {out}. Use it with --judge {out}.")


def calibrate(reader: Reader, fraction: float = 1.0) -> Calibration:
    """Hops first, since a chain's features rest on them, and a pair's on its best path."""
    pairs = _share(yardstick.pairs("calibration"), max(fraction, 0.1))
    chosen = set(pairs)
    labelled = [path for path in yardstick.paths("calibration") if path.pair in chosen]
    paths, fitted = [path.candidate() for path in labelled], Calibration()
    assessor = Assessor(reader, fitted, paths)

    truths = [truth for path in labelled for truth in path.truths]
    fitted.hop = fit_logistic(assessor.hop_features(slots_of(paths)), truths, fitted.hop, FIRMNESS)
    assessor.judge_hops(slots_of(paths))

    chains = [at for at, path in enumerate(paths) if len(path.hops) > 1]
    sound = [labelled[at].verdict == "sound" for at in chains]
    fitted.chain = fit_logistic(assessor.chain_features([paths[at] for at in chains]), sound, fitted.chain, FIRMNESS)
    assessor.judge_paths(paths)

    best: defaultdict[yardstick.Pair, float] = defaultdict(float)
    for label, path in zip(labelled, paths, strict=True):
        best[label.pair] = max(best[label.pair], path.confidence)
    pairs = [pair for pair in pairs if pair.is_related is not None]
    features = assessor.pair_features([(pair.head, pair.tail) for pair in pairs], [best[pair] for pair in pairs])
    fitted.pair = fit_logistic(features, [bool(pair.is_related) for pair in pairs], fitted.pair, FIRMNESS)
    return fitted


def _share[Item](items: list[Item], fraction: float) -> list[Item]:
    return random.Random(0).sample(items, round(len(items) * fraction))
