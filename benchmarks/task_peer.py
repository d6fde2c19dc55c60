"""The peers of the ready task models, on the same encoder and tokens, in batches sorted by length."""

import time
from itertools import batched

import torch
from transformers import AutoModelForSequenceClassification

from benchmarks.harness import show, timed
from benchmarks.onnx_peer import exported, onnx_logits
from conceptpath.models.devices import has_bfloat16
from conceptpath.models.pretrained import load_pretrained
from conceptpath.tasks.adapters import adapter_record, ready_adapter

BFLOAT16 = has_bfloat16(torch.device("cpu"))
# Without bfloat16, a batch of 32 loses more to padding than it gains.
BATCHES = (2, 8, 32) if BFLOAT16 else (2, 8)


def padded(inputs):
    width = max(len(tokens.ids) for tokens in inputs)
    ids = torch.tensor([tokens.ids + (0,) * (width - len(tokens.ids)) for tokens in inputs])
    return ids, (ids != 0).long()


def peers(task):
    """Each one's name, and its logits for a batch. The first is exact."""
    name = adapter_record(ready_adapter(task), task).encoder
    model = load_pretrained(AutoModelForSequenceClassification, name, dtype=torch.float32)

    def logits(*batch):
        return model(*batch).logits

    files = exported(model)
    yield "transformers, float32", logits
    if BFLOAT16:
        model.bfloat16()
        yield "transformers, bfloat16", logits
    for file in files:
        yield f"ONNX Runtime, {file.stem}", onnx_logits(file)


@torch.no_grad()
def compare(task, count, unit, ours, inputs):
    """`ours` answers `count` records, which come to these `inputs`. Each peer gets its best batch size."""
    inputs = sorted(set(inputs), key=lambda tokens: len(tokens.ids))

    def run(logits, size):
        began = time.perf_counter()
        labels = torch.cat([logits(*padded(some)) for some in batched(inputs, size)]).argmax(1)
        return time.perf_counter() - began, size, labels

    own = min(timed(ours) for _ in range(2))  # A peer, too, has the best of two runs or more.
    show(f"{task}: {count:,} {unit}", f"{count / own:.2f}/s")
    exact = None
    for name, logits in peers(task):
        logits(*padded(inputs[:1]))
        theirs, size, labels = min(run(logits, size) for size in BATCHES)
        exact = labels if exact is None else exact
        same = f"{(labels == exact).sum()} of {len(inputs)} labels as in float32"
        show(f"  {name}", f"{count / theirs:.2f}/s in batches of {size} ({theirs / own:.1f}x); {same}")
