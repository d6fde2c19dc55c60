"""Generated paths through the service, judged and not, against `transformers.generate` and CTranslate2.

The pairs have no direct edge, and none is asked twice, so no answer comes from a cache. The peers run pretrained GPT-2
for a fixed number of steps, which takes as long as fine-tuned weights would. They judge nothing.
"""

import threading
from itertools import batched, islice

import ctranslate2
import numpy as np
import torch

from benchmarks.harness import WORK, arguments, latencies, loaded_place, question_pairs, show, timed
from benchmarks.peers import GPT2, PAPER_BATCH, Transformers, paper_prompt
from conceptpath.client import Client

# The tokens of a typical prompt, and of a path after it: in the paper's format, and with one for each relation.
PROMPT, PAPER_FORMAT_STEPS, STEPS = 6, 12, 8
BEAMS, BEAM_BATCH = 10, 16
UNJUDGED = {"source": "generated", "order": "score"}


def rate(work, pairs):
    return len(pairs) / timed(work, pairs)


def peers(pairs, count):
    """Pairs per second by peer, for one path and for ten, and the paper's latency for one pair."""
    models = Transformers()
    tokenizer, paper = models.gpt2_tokenizer, models.generate
    if not (folder := WORK / "gpt2-ctranslate2").exists():
        ctranslate2.converters.TransformersConverter(GPT2).convert(str(folder), quantization="int8")
    # A worker per core is its fastest setting.
    workers = torch.get_num_threads()
    engine = ctranslate2.Generator(str(folder), compute_type="int8", inter_threads=workers, intra_threads=1)

    def ctranslate(some, beams=1, steps=PAPER_FORMAT_STEPS, batch=PAPER_BATCH):
        options = {"min_length": steps, "max_length": steps, "include_prompt_in_result": False}
        prompts, batch = [tokenizer.tokenize(paper_prompt(*pair)) for pair in some], min(batch, len(some) // workers)
        engine.generate_batch(prompts, max_batch_size=batch, beam_size=beams, num_hypotheses=beams, **options)

    def beam_search(some):
        options = {"num_beams": BEAMS, "num_return_sequences": BEAMS, "min_new_tokens": STEPS, "max_new_tokens": STEPS}
        for batch in batched((paper_prompt(*pair) for pair in some), BEAM_BATCH):
            inputs = tokenizer(
                list(batch), return_tensors="pt", padding="max_length", max_length=PROMPT, truncation=True
            )
            models.gpt2.generate(**inputs, pad_token_id=0, **options)

    paper(pairs[:1])
    ctranslate(pairs[:workers])
    one = {"the paper's recipe": rate(paper, pairs[: 2 * count]), "CTranslate2": rate(ctranslate, pairs[: 8 * count])}
    ten = {
        "ten-beam generate": rate(beam_search, pairs[:count]),
        "ten-beam CTranslate2": rate(lambda some: ctranslate(some, BEAMS, STEPS, BEAM_BATCH), pairs[: 2 * count]),
    }
    return one, ten, np.median(latencies(paper, [([pair],) for pair in pairs[:3]]))


def static_p99(client, pairs):
    return np.percentile(latencies(lambda *pair: client.paths(*pair, source="static"), pairs), 99) * 1000


def show_static_latency(url, client, pairs, unseen):
    quiet, done = static_p99(client, pairs), threading.Event()

    def saturate():
        with Client(url) as other:
            while not done.is_set() and (some := list(islice(unseen, 16))):
                other.paths_batch(some, **UNJUDGED)

    (load := threading.Thread(target=saturate)).start()
    busy = static_p99(client, pairs)
    done.set()
    load.join()
    show("static p99, quiet and while generating", f"{quiet:.2f} ms, {busy:.2f} ms ({busy / quiet:.1f}x)")


def main():
    options = arguments(__doc__, pairs=16, generator="")
    with loaded_place(options) as place:
        graph, count = place.graph(), options.pairs
        every = question_pairs(options, graph, 10_000)
        joined = {pair for pair in every if graph.index.joins(*map(graph.lookup.exact, pair))}
        apart = [pair for pair in every if pair not in joined]
        if 20 * count + 20 > len(apart):
            raise SystemExit(f"Only {len(apart)} pairs have no direct edge: lower --pairs.")
        one, ten, paper_latency = peers(apart, count)
        for name, theirs in (one | ten).items():
            show(name, f"{theirs:.1f} pairs/s")

        with (
            place.serve(*(["--generator", options.generator] if options.generator else [])) as url,
            Client(url) as client,
        ):
            fresh = iter(apart)

            def compare(label, theirs, size, **chosen):
                ours = rate(lambda some: client.paths_batch(some, **chosen), list(islice(fresh, size)))
                ratios = ", ".join(f"{ours / each:.2f}x {name}" for name, each in theirs.items())
                show(label, f"{ours:.1f} pairs/s ({ratios})")

            client.paths_batch(list(islice(fresh, 2)), source="generated")
            show("/paths/batch", client.stats().generator.engine)
            compare("ten paths, unjudged", ten, 4 * count, **UNJUDGED)
            compare("  with vectors", ten, 2 * count, vectors=True, **UNJUDGED)
            compare("ten paths, judged", ten, count, source="generated")
            compare("default options", ten, count)
            compare("limit=1, unjudged", one, 8 * count, limit=1, **UNJUDGED)
            compare("limit=1, judged", one, count, source="generated", limit=1)
            alone = np.median(latencies(lambda *pair: client.paths(*pair, limit=1, **UNJUDGED), islice(fresh, 15)))
            show("/paths, one pair, unjudged", f"{alone * 1000:.0f} ms (1/{paper_latency / alone:.1f} of the paper's)")
            show_static_latency(url, client, every[: 100 * count], iter(sorted(joined)))


if __name__ == "__main__":
    main()
