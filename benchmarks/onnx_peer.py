"""A checkpoint on ONNX Runtime, as it is and under that library's own quantiser. The files are kept between runs."""

import tempfile
from pathlib import Path

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic

from benchmarks.harness import WORK

INPUTS = ["input_ids", "attention_mask"]


def exported(model):
    """The float32 and 8-bit files of a float32 `model`."""
    folder = WORK / "onnx" / Path(model.name_or_path).name
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (made := Path(scratch, "made")).mkdir()
            torch.onnx.export(
                model,
                (torch.ones(2, 16, dtype=torch.long), torch.ones(2, 16, dtype=torch.long)),
                made / "float32.onnx",
                input_names=INPUTS,
                dynamic_axes={name: {0: "rows", 1: "length"} for name in INPUTS},
                dynamo=False,
            )
            # Without VNNI, full 8-bit weights overflow.
            quantize_dynamic(made / "float32.onnx", made / "int8.onnx", per_channel=True, reduce_range=True)
            made.rename(folder)
    return folder / "float32.onnx", folder / "int8.onnx"


def onnx_logits(file):
    session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])

    def logits(*tensors):
        return torch.from_numpy(session.run(None, dict(zip(INPUTS, map(torch.Tensor.numpy, tensors), strict=True)))[0])

    return logits
