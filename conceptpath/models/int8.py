"""Linear layers in 8-bit integers on ONNX Runtime: twice as fast as float32 on a CPU, at a quarter of the size."""

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from conceptpath.models.checkpoints import tensor_of

SMOOTHING = 0.5


def quantise(weight: Tensor, bias: Tensor, sample: Tensor) -> dict[str, Tensor]:
    """The arguments of an `Int8Linear` that suits inputs like `sample`."""
    # GPT-2 has a few input channels that dwarf the rest. Centre them, and move part of their
    # size into the weights, as SmoothQuant does.
    center = sample.mean(0)
    size = (sample - center).square().mean(0).sqrt()
    size = size.clamp(min=max(0.1 * size.median().item(), 1e-6))
    shift = size**SMOOTHING / weight.square().mean(1).sqrt().clamp(min=1e-6) ** (1 - SMOOTHING)
    bias, weight = bias + center @ weight, weight * shift[:, None]
    # Without VNNI, x86 adds two neighbouring products in 16 bits: their weights may sum to 128 at most.
    step = ((weight[1:].abs() + weight[:-1].abs()).amax(0) / 127).clamp(min=1e-12)
    product = _onnx_product((weight / step).round().to(torch.int8).contiguous(), step)
    return {"product": tensor_of(product), "bias": bias, "gain": 1 / shift, "offset": -center / shift}


def _onnx_product(weight: Tensor, step: Tensor) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    constants = {
        "weight": weight.numpy(),
        "step": step.numpy(),
        "unit": np.array(1 / 127, np.float32),
        "zero": np.array(128, np.uint8),
    }
    nodes = [
        helper.make_node("QuantizeLinear", ["x", "unit", "zero"], ["bytes"]),
        helper.make_node(
            "MatMulIntegerToFloat", ["bytes", "weight", "unit", "step", "zero"], ["y"], domain="com.microsoft"
        ),
    ]
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", width])
        for name, width in zip("xy", weight.shape, strict=True)
    )
    graph = helper.make_graph(nodes, "linear", [x], [y], [numpy_helper.from_array(v, k) for k, v in constants.items()])
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString())


class Int8Linear:
    """`inputs @ weight + bias`. Each row is scaled on its own, so it gives the same result in any batch."""

    def __init__(self, product: Tensor, bias: Tensor, gain: Tensor, offset: Tensor) -> None:
        self._gain, self._offset, self._bias = gain, offset, bias
        options = onnxruntime.SessionOptions()
        # One thread: cores are better used by decoding several batches side by side.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()  # For a program that imported it before ConceptPath.
        self._session = onnxruntime.InferenceSession(product.numpy().tobytes(), options, ["CPUExecutionProvider"])
        self._session._model_bytes = None  # A second copy of the weights, kept only for changing providers.

    def __call__(self, inputs: Tensor) -> Tensor:
        inputs = torch.addcmul(self._offset, inputs, self._gain)
        scale = inputs.abs().amax(1, keepdim=True).clamp_(min=1e-12)
        outputs = torch.from_numpy(self._session.run(None, {"x": inputs.div_(scale).numpy()})[0])
        return torch.addcmul(self._bias, outputs, scale, out=outputs)
