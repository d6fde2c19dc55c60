"""How often confidence prefers the path that crowd workers found more natural (Zhou, Schockaert and Shah 2019).

One coefficient was chosen on the paths of 700 choices, so no choice that holds one of those paths is measured.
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
    every = [(tuple(row["preferred"]), tuple(row["other"])) for row in rows]
    tuned_on = {path for choice in random.Random(0).sample(every, 700) for path in choice}
    choices = random.Random(options.seed).sample(list(filter(tuned_on.isdisjoint, every)), options.choices)
    paths = sorted({path for choice in choices for path in choice})
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        confidences = [result.confidence for result in engine.check(paths)]
    # Paths recur, so the choices among those that were judged are more than were drawn.
    choices = list(filter(set(paths).issuperset, every))
    names = sorted({name for path in paths for name in path[::2]})
    vectors = dict(zip(names, Embedder()(names), strict=True))
    cosines = [fmean(vectors[one] @ vectors[other] for one, other in pairwise(path[::2])) for path in paths]
    for name, values in (("confidence", confidences), ("mean MiniLM cosine of neighbouring concepts", cosines)):
        score = dict(zip(paths, values, strict=True))
        agreement = fmean((score[one] > score[other]) + (score[one] == score[other]) / 2 for one, other in choices)
        show(name, f"{agreement:.1%} of {len(choices):,} choices")


if __name__ == "__main__":
    main()
