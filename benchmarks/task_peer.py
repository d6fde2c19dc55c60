"""The peer of the ready task models: `transformers` on the same encoder and tokens, in batches sorted by length."""

import time
from itertools import batched

import torch
from transformers import AutoModelForSequenceClassification

from benchmarks.harness import show
from conceptpath.models.devices import has_bfloat16
from conceptpath.models.pretrained import load_pretrained
from conceptpath.tasks.adapters import adapter_record, ready_adapter

BATCHES = 8, 32
BFLOAT16 = has_bfloat16(torch.device("cpu"))


def padded(inputs):
    width = max(len(tokens.ids) for tokens in inputs)
    ids = torch.tensor([tokens.ids + (0,) * (width - len(tokens.ids)) for tokens in inputs])
    return ids, (ids != 0).long()


def seconds(work, *arguments):
    """By the clock, and of this process's own time on the processor."""
    began = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - began[0], time.process_time() - began[1]


@torch.no_grad()
def compare(task, count, unit, ours, inputs):
    """`ours` answers `count` records, which come to these `inputs`. The peer gets its better batch size."""
    dtype = torch.bfloat16 if BFLOAT16 else torch.float32
    model = load_pretrained(
        AutoModelForSequenceClassification, adapter_record(ready_adapter(task), task).encoder, dtype=dtype
    )
    inputs = sorted(set(inputs), key=lambda tokens: len(tokens.ids))

    def peer(size):
        for some in batched(inputs, size):
            model(*padded(some))

    model(*padded(inputs[:1]))
    (theirs, their_cpu), size = min((seconds(peer, size), size) for size in BATCHES)
    own, own_cpu = seconds(ours)
    show(
        f"{task}: {count:,} {unit}",
        f"{count / own:.2f}/s against {count / theirs:.2f} in {str(dtype)[6:]} batches of {size} "
        f"({theirs / own:.1f}x; {their_cpu / own_cpu:.1f}x by CPU time)",
    )
