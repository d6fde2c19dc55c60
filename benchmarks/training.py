"""Walks trained on per second, against the paper's recipe: all of GPT-2 in float32, padded to 47 tokens."""

import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

from benchmarks.harness import arguments, loaded_place, show, timed
from benchmarks.peers import GPT2, PAPER_PROMPT, PAPER_STEPS
from conceptpath.generator.saved import GENERATOR
from conceptpath.graph.walk_files import read_walks
from conceptpath.models.devices import has_bfloat16

BATCH = 32


def paper_rate(walks, steps):
    tokenizer = AutoTokenizer.from_pretrained(GPT2, pad_token="<|endoftext|>")
    model = GPT2LMHeadModel.from_pretrained(GPT2).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5)

    def step(number):
        texts = [f"{walk[-1]}<|endoftext|>{' '.join(walk)}" for walk in walks[number * BATCH :][:BATCH]]
        inputs = tokenizer(
            texts, padding="max_length", max_length=PAPER_PROMPT + PAPER_STEPS, truncation=True, return_tensors="pt"
        )
        model(**inputs, labels=inputs.input_ids.masked_fill(inputs.attention_mask == 0, -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    step(0)
    return steps * BATCH / sum(timed(step, number + 1) for number in range(steps))


def main():
    options = arguments(__doc__, steps=20, paper=2)
    with loaded_place(options) as place:
        place.run("walks", "--count", 20_000).check_returncode()
        paper = paper_rate(read_walks(place.folder / "walks.tsv"), options.paper)
        show("the paper's recipe", f"{paper:.1f} walks/s; this CPU has bfloat16: {has_bfloat16(torch.device('cpu'))}")
        for label, flags in (("adapter", ()), ("--full", ("--full",))):
            out = place.folder / "benchmark.safetensors"
            command = "generator", "train", "--walks", "walks.tsv", "--steps", options.steps, "--device", "cpu"
            place.run(*command, "--out", out, *flags).check_returncode()
            training = GENERATOR.load(out)[0].training
            out.unlink()
            rate = training.seen / training.seconds
            show(f"conceptpath generator train, {label}", f"{rate:.1f} walks/s ({rate / paper:.1f}x)")


if __name__ == "__main__":
    main()
