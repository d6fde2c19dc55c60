"""A default request against the generator alone, and /check against a float32 pipeline on the same batches.

Each request is for a pair, and each batch for facts, that the service has not seen.
"""

from itertools import batched

import numpy as np
import torch
from transformers import pipeline

from benchmarks.harness import arguments, latencies, loaded_place, show, timed
from conceptpath import Client, UnknownConcept
from conceptpath.graph.relations import parse_written
from conceptpath.judge import yardstick
from conceptpath.judge.saved import JUDGE, READY
from conceptpath.judge.statements import hop_holds


def main():
    options = arguments(__doc__, pairs=60, facts=512, batch=64)
    pairs = [pair[:2] for pair in yardstick.pairs("test") if pair.kind == "related"][: options.pairs]
    batches = list(batched(yardstick.written_facts()[::7][: options.facts], options.batch))
    with loaded_place(options) as place, place.serve() as url, Client(url) as client:

        def ask(pair, chosen):
            try:
                client.paths(*pair, **chosen)
            except UnknownConcept:
                return

        def median(**chosen):
            return np.median(latencies(ask, [(pair, chosen) for pair in pairs])) * 1000

        client.paths("goat", "cheese", source="both")
        alone, default = median(source="generated", order="score"), median()
        show("ten generated paths, unjudged", f"{alone:.0f} ms")
        show("a default request", f"{default:.0f} ms ({default / alone:.1f}x that)")
        show("the same again, cached", f"{median():.1f} ms")
        show("ten generated paths, judged", f"{median(source='generated'):.0f} ms")
        ours = options.facts / timed(lambda: list(map(client.check, batches)))

    peer = pipeline("text-classification", JUDGE.header(READY)[0].encoder, dtype=torch.float32, device="cpu")

    def classify(facts):
        peer([hop_holds(head, *parse_written(relation), tail) for head, relation, tail in facts], batch_size=len(facts))

    classify(batches[0][:2])
    theirs = options.facts / timed(lambda: list(map(classify, batches)))
    show("transformers pipeline, float32", f"{theirs:.1f} facts/s")
    show("/check", f"{ours:.1f} facts/s ({ours / theirs:.1f}x)")


if __name__ == "__main__":
    main()
