"""A GPU's routes and probabilities against the CPU's, and its speed against `transformers` in bfloat16.

It needs no graph and no data: pairs, walks and statements come from the judge's labelled paths. Both sides are timed
from text to text or numbers, and each peer at the best of several batch sizes. It fails if the GPU's answers differ.
"""

import argparse
import random
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import batched
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, GPT2LMHeadModel

from benchmarks.peers import GPT2, paper_prompt
from conceptpath.generator import jobs
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.train import Recipe, parameter_groups, prepare, train_generator
from conceptpath.judge import saved, yardstick
from conceptpath.judge.model import JudgeModel
from conceptpath.judge.statements import chain_explains
from conceptpath.models import loop
from conceptpath.models.devices import choose_device
from conceptpath.models.encoder import Encoder
from conceptpath.models.pretrained import load_pretrained
from tests.random_models import write_deberta, write_gpt2

# The least share of the CPU's routes that each precision has to find, and the most that scores may typically differ.
TOLERANCES = {"float32": (0.99, 0.001), "bfloat16": (0.85, 0.05)}
MOST_PROBABILITY_GAP = 0.05
WARM_UP_STEPS = 3
# The tokens that a typical path takes after its prompt, with one for each relation.
BEAM_STEPS = 8


def show(label, text):
    print(f"{label:<52}{text}", flush=True)


def rate(work, items, repeats=3):
    """Items a second: the median, after one run to warm up. `work` ends with its results on the host."""
    seconds = []
    for _ in range(1 + repeats):
        began = time.perf_counter()
        work(items)
        seconds.append(time.perf_counter() - began)
    return len(items) / median(seconds[1:])


def best(rate_at, sizes):
    """The highest rate, and its batch size. Sizes that do not fit in memory are left out."""
    rates = []
    for size in sizes:
        with suppress(torch.OutOfMemoryError):
            rates.append((rate_at(size), size))
        torch.cuda.empty_cache()
    return max(rates)


def compare(label, unit, ours, peer):
    show(label, f"{ours:,.0f} {unit}/s; {ours / peer[0]:.2f}x transformers ({peer[0]:,.0f}, at batch size {peer[1]})")


def gpt2_tokenizer(base, side):
    return AutoTokenizer.from_pretrained(base, padding_side=side, pad_token="<|endoftext|>")


def check_routes(file, concepts, pairs, device):
    def scores(where, precision):
        (generator := PathGenerator.load(file, where, precision)).know(concepts)
        outcomes = generator.run([jobs.Job(*pair, limit=10) for pair in pairs])
        return {path.route: path.score for outcome in outcomes for path in outcome.paths}

    wanted, agrees = scores("cpu", "float32"), True
    for precision, (least, most) in TOLERANCES.items():
        found = scores(device, precision)
        gaps = [abs(found[route] / wanted[route] - 1) for route in found.keys() & wanted.keys()]
        share = len(gaps) / len(wanted)
        show(
            f"routes in {precision}, of the CPU's {len(wanted):,}",
            f"{share:.1%} the same; scores differ by {median(gaps):.3%} (median), {max(gaps):.3%} (most)",
        )
        agrees &= share >= least and median(gaps) <= most
    return agrees


def time_decoding(file, concepts, pairs, device):
    (generator := PathGenerator.load(file, device)).know(concepts)
    tokenizer = gpt2_tokenizer(generator.record.base, "left")
    peer = GPT2LMHeadModel.from_pretrained(generator.record.base, dtype=torch.bfloat16).to(device).eval()

    def ours(limit, some):
        return generator.run([jobs.Job(*pair, limit=limit) for pair in some])

    def theirs(limit, size, some):
        prompts = sorted((paper_prompt(*pair) for pair in some), key=len)
        steps = {"min_new_tokens": BEAM_STEPS, "max_new_tokens": BEAM_STEPS}
        for batch in batched(prompts, size):
            inputs = tokenizer(list(batch), padding=True, return_tensors="pt").to(device)
            written = peer.generate(**inputs, num_beams=limit, num_return_sequences=limit, pad_token_id=0, **steps)
            tokenizer.backend_tokenizer.decode_batch(written[:, -BEAM_STEPS:].tolist())

    for limit, sizes in ((10, (256, 512, 1024, 2048)), (1, (1024, 2048, 4096, 8192))):
        their_best = best(lambda size, limit=limit: rate(partial(theirs, limit, size), pairs), sizes)
        compare(f"decoding, limit={limit}", "pairs", rate(partial(ours, limit), pairs), their_best)
        alone = [
            1000 / median(rate(work, [pair], 1) for pair in pairs[:15])
            for work in (partial(ours, limit), partial(theirs, limit, 1))
        ]
        show("  one pair", f"{alone[0]:.1f} ms; {alone[1] / alone[0]:.2f}x transformers ({alone[1]:.1f} ms)")
    hops = fmean(len(path.route) // 2 for outcome in ours(10, pairs[:256]) for path in outcome.paths)
    show("  hops in a path, at limit=10", f"{hops:.2f}")


def load_judge(name, adapter, device):
    """As `Judge` has it, but it remembers no answer, and needs no embedder."""
    model = JudgeModel(Encoder(name, device))
    model.encoder.merge_adapter(adapter)
    model.encoder.freeze()
    return torch.inference_mode()(lambda some: model.logits(list(map(model.tokens, some))).sigmoid().tolist())


def check_probabilities(judge, reference, statements):
    found, wanted = np.array(judge(statements)), np.array(reference(statements))
    gaps = np.abs(found - wanted)
    show(
        f"probabilities of {len(statements)} statements",
        f"differ from the CPU's by {gaps.mean():.4f} (mean), {gaps.max():.4f} (most); "
        f"their spread is {wanted.std():.3f}, and the correlation {np.corrcoef(found, wanted)[0, 1]:.3f}",
    )
    return gaps.mean() <= MOST_PROBABILITY_GAP / 5 and np.quantile(gaps, 0.95) <= MOST_PROBABILITY_GAP


def time_judging(judge, name, statements, device):
    tokenizer = load_pretrained(AutoTokenizer, name)
    peer = load_pretrained(AutoModelForSequenceClassification, name, dtype=torch.bfloat16).to(device).eval()

    @torch.inference_mode()
    def theirs(size, some):
        batches = (
            tokenizer(list(batch), padding=True, return_tensors="pt").to(device)
            for batch in batched(sorted(some, key=len), size)
        )
        return torch.cat([peer(**inputs).logits.softmax(1) for inputs in batches]).tolist()

    their_best = best(lambda size: rate(partial(theirs, size), statements), (128, 256, 512, 1024, 2048))
    compare("judging", "statements", rate(judge, statements), their_best)
    few = list(batched(statements[:300], 20))
    alone = [20_000 / median(rate(work, some, 1) for some in few) for work in (judge, partial(theirs, 20))]
    show("  20 statements", f"{alone[0]:.1f} ms; {alone[1] / alone[0]:.2f}x transformers ({alone[1]:.1f} ms)")


def time_training(base, walks, steps, device, folder):
    """Both tune a rank-16 adapter on the same matrices, under autocast."""

    def ours(size):
        model, _, examples, _ = prepare(walks, recipe := Recipe(base, batch_size=size))
        groups, checkpoint, seconds = parameter_groups(model, recipe), folder / f"checkpoint-{size}", []
        # The second run resumes the first, which warms up.
        for budget in (loop.Budget(WARM_UP_STEPS), loop.Budget(WARM_UP_STEPS + steps)):
            seconds.append(
                loop.train(loop.start(device), model, groups, examples.batch, budget, checkpoint, len).seconds
            )
        return steps * size / (seconds[1] - seconds[0])

    tokenizer = gpt2_tokenizer(base, "right")
    adapter = LoraConfig(r=16, target_modules=["c_attn", "c_proj", "c_fc"], fan_in_fan_out=True)
    quick = {"attn_pdrop": 0, "embd_pdrop": 0, "resid_pdrop": 0, "activation_function": "gelu_pytorch_tanh"}
    peer = get_peft_model(GPT2LMHeadModel.from_pretrained(base, dtype=torch.bfloat16, **quick), adapter).to(device)
    optimizer = torch.optim.AdamW([value for value in peer.parameters() if value.requires_grad], fused=True)

    def theirs(size, some):
        texts = sorted((paper_prompt(" ".join(walk), walk[-1]) for walk in some), key=len)
        for batch in batched(texts, size):
            inputs = tokenizer(list(batch), padding=True, return_tensors="pt").to(device)
            labels = inputs.input_ids.masked_fill(inputs.attention_mask == 0, -100)
            with torch.autocast(peer.device.type, torch.bfloat16):
                loss = peer(**inputs, labels=labels, use_cache=False).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(peer.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        loss.item()

    def their_rate(size):
        return rate(partial(theirs, size), random.Random(0).choices(walks, k=steps * size), 1)

    default, sizes = Recipe().batch_size, (256, 512, 1024, 2048)
    compare("training, at the default batch size", "walks", ours(default), (their_rate(default), default))
    our_best, size = best(ours, sizes)
    compare(f"training, at its best batch size ({size})", "walks", our_best, best(their_rate, sizes))


def random_models(walks, statements, device, folder):
    """A generator that has had a short training, as an untrained one would search unlike any in use, and a judge."""
    base = write_gpt2(folder / "gpt2", [" ".join(walk) for walk in walks], 8000)
    (file := folder / "walks.tsv").write_text("\n".join(map("\t".join, walks)), "utf-8")
    recipe, out = Recipe(base, batch_size=128), folder / "generator.safetensors"
    train_generator([file], recipe, loop.Budget(steps=300), out, folder, device)
    return base, out, write_deberta(folder / "deberta", statements, 16_000), {}


def inputs(count):
    """Walks to train on, their concepts, pairs of those, and statements of one to three hops."""
    walks = [list(route) for route in (*(path.route for path in yardstick.paths("train")), *yardstick.written_facts())]
    concepts, chance = sorted({name for walk in walks for name in walk[::2]}), random.Random(0)
    pairs = sorted({pair for walk in walks if len(walk) > 3 for pair in zip(walk[:-2:2], walk[2::2], strict=True)})
    statements = sorted({chain_explains(walk) for walk in walks})
    return walks, concepts, chance.sample(pairs, count), chance.sample(statements, count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", action="store_true", help="random weights of the real shapes: needs no network")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--count", type=int, default=8192, help="pairs and statements to time")
    parser.add_argument("--checked", type=int, default=128, help="pairs and statements to compare with the CPU")
    parser.add_argument("--steps", type=int, default=12, help="of training, at each batch size")
    options = parser.parse_args()
    began, device = time.perf_counter(), options.device
    card = torch.cuda.get_device_name(choose_device(device))
    print(f"# {card}, torch {torch.__version__}, {'random' if options.random else 'the ready'} models")
    walks, concepts, pairs, statements = inputs(options.count)
    with tempfile.TemporaryDirectory() as scratch:
        if options.random:
            base, generator, encoder, adapter = random_models(walks, statements, device, Path(scratch))
        else:
            record, adapter = saved.JUDGE.load(saved.READY)
            base, generator, encoder = GPT2, jobs.READY, record.encoder
        judge = load_judge(encoder, adapter, device)
        agrees = check_routes(generator, concepts, pairs[: options.checked], device)
        agrees &= check_probabilities(judge, load_judge(encoder, adapter, "cpu"), statements[: options.checked])
        time_decoding(generator, concepts, pairs, device)
        time_judging(judge, encoder, statements, device)
        time_training(base, walks, options.steps, device, Path(scratch))
    show("in all", f"{time.perf_counter() - began:.0f} s")
    sys.exit(0 if agrees else "The GPU's answers differ from the CPU's by more than rounding explains.")


if __name__ == "__main__":
    main()
