"""Generated paths through the service, against the paper's recipe and CTranslate2.

Every request is for pairs that the service has not seen, so nothing comes from its cache. The peers run
pretrained GPT-2 for a fixed number of steps, which takes as long as fine-tuned weights would.
"""

import threading
from itertools import islice

import ctranslate2
import numpy as np
import torch

from benchmarks.harness import WORK, arguments, latencies, loaded_place, question_pairs, show, timed
from benchmarks.peers import GPT2, PAPER_BATCH, Transformers, paper_prompt
from conceptpath.client import Client

# The tokens of a typical path in the paper's format, after its prompt.
CTRANSLATE_STEPS = 12


def peers(pairs, paper_pairs):
    """Paths per second of each peer, and the paper's latency for one pair."""
    models = Transformers()
    tokenizer, paper = models.gpt2_tokenizer, models.generate
    if not (folder := WORK / "gpt2-ctranslate2").exists():
        ctranslate2.converters.TransformersConverter(GPT2).convert(str(folder), quantization="int8")
    # A worker per core is its fastest setting.
    engine = ctranslate2.Generator(
        str(folder), compute_type="int8", inter_threads=torch.get_num_threads(), intra_threads=1
    )

    def ctranslate(some):
        lengths = {"min_length": CTRANSLATE_STEPS, "max_length": CTRANSLATE_STEPS, "include_prompt_in_result": False}
        engine.generate_batch(
            [tokenizer.tokenize(paper_prompt(*pair)) for pair in some], max_batch_size=PAPER_BATCH, **lengths
        )

    paper(pairs[:1])
    ctranslate(pairs[:8])
    one = np.median(latencies(paper, [([pair],) for pair in pairs[:5]]))
    return paper_pairs / timed(paper, pairs[:paper_pairs]), len(pairs) / timed(ctranslate, pairs), one


def static_p99(client, pairs):
    return np.percentile(latencies(lambda *pair: client.paths(*pair, source="static"), pairs), 99) * 1000


def main():
    options = arguments(__doc__, pairs=512, paper=128, generator="")
    with loaded_place(options) as place:
        every = question_pairs(options, place.graph(), 10_000)
        pairs, fresh = every[: options.pairs], iter(every[options.pairs :])
        paper, ctranslate, paper_latency = peers(pairs, options.paper)
        show(
            "the paper's recipe on transformers.generate",
            f"{paper:.1f} pairs/s; one pair {paper_latency * 1000:.0f} ms",
        )
        show("CTranslate2 int8", f"{ctranslate:.1f} pairs/s")

        with (
            place.serve(*(["--generator", options.generator] if options.generator else [])) as url,
            Client(url) as client,
        ):

            def rate(some, **more):
                return len(some) / timed(lambda: client.paths_batch(some, source="generated", order="score", **more))

            rate(list(islice(fresh, 32)), limit=1)
            ours = rate(pairs, limit=1)
            ratios = f"{ours / paper:.1f}x the paper, {ours / ctranslate:.2f}x CTranslate2"
            show(f"/paths/batch, limit=1, {client.stats().generator.engine}", f"{ours:.1f} pairs/s ({ratios})")
            show("with vectors", f"{rate(pairs, limit=1, vectors=True):.1f} pairs/s")
            show("limit=10", f"{rate(pairs[:128], limit=10):.1f} pairs/s")
            show("limit=10 with vectors", f"{rate(pairs[:128], limit=10, vectors=True):.1f} pairs/s")
            one = np.median(
                latencies(
                    lambda *pair: client.paths(*pair, source="generated", order="score", limit=1), islice(fresh, 60)
                )
            )
            show("/paths, one pair", f"{one * 1000:.0f} ms (1/{paper_latency / one:.1f} of the paper's)")

            quiet, done = static_p99(client, every[:3000]), threading.Event()

            def saturate():
                with Client(url) as other:
                    while not done.is_set() and (some := list(islice(fresh, 50))):
                        other.paths_batch(some, source="generated", order="score")

            (load := threading.Thread(target=saturate)).start()
            busy = static_p99(client, every[:3000])
            done.set()
            load.join()
            show("static p99, quiet and while generating", f"{quiet:.2f} ms, {busy:.2f} ms ({busy / quiet:.1f}x)")


if __name__ == "__main__":
    main()
