"""How often confidence prefers the path that crowd workers found more natural (Zhou, Schockaert and Shah 2019).

No model was trained or calibrated on these choices.
"""

import random
from itertools import pairwise
from statistics import fmean

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.records import read_jsonl
from conceptpath.models.embedder import Embedder


def main():
    options = arguments(__doc__, choices=1000, seed=0)
    rows = [row for _, row in read_jsonl(options.data / "path-naturalness/science.jsonl.gz")]
    rows = random.Random(options.seed).sample(rows, options.choices)
    choices = [(tuple(row["preferred"]), tuple(row["other"])) for row in rows]
    paths = sorted({path for choice in choices for path in choice})
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        confidences = [result.confidence for result in engine.check(paths)]
    names = sorted({name for path in paths for name in path[::2]})
    vectors = dict(zip(names, Embedder()(names), strict=True))
    cosines = [fmean(vectors[one] @ vectors[other] for one, other in pairwise(path[::2])) for path in paths]
    for name, values in (("confidence", confidences), ("mean MiniLM cosine of neighbouring concepts", cosines)):
        score = dict(zip(paths, values, strict=True))
        agreement = fmean((score[one] > score[other]) + (score[one] == score[other]) / 2 for one, other in choices)
        show(name, f"{agreement:.1%} of {len(choices):,} choices")


if __name__ == "__main__":
    main()
