"""GPT-2's forward pass over a tree of tokens: no padding, and every shared prefix computed once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from conceptpath.generator.model import Additions
from conceptpath.generator.weights import ACTIVATIONS, Weights

Linear = Callable[[Tensor], Tensor]
MATRICES = ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
BEGIN = 0
"""The node of the <begin> token, which every sequence continues."""


class Reading(NamedTuple):
    """What the model says at one token: four logits, then log-probabilities. See `Targets`."""

    ends: float
    holds: float
    linked: float
    near: float
    arrival: NDArray[Any]  # (labels,)
    onward: NDArray[Any]  # (labels,)
    words: NDArray[Any]  # (words,)


class Network:
    def __init__(self, weights: Weights, additions: Additions, device: torch.device, dtype: torch.dtype) -> None:
        self.shape, self.additions, self.device, self.dtype = weights.shape, additions.to(device), device, dtype
        self.words, self.positions = (weights.tensors[f"{name}.weight"].to(device) for name in ("wte", "wpe"))
        layers = [f"h.{number}" for number in range(len(self.shape.scalings))]
        # Only the matrices take the lower precision. Sums and norms stay in float32.
        self.linears = {
            name: self._linear(weights.part(name))
            for name in (*(f"{layer}.{matrix}" for layer in layers for matrix in MATRICES), "words")
        }
        self.norms = {
            name: self._norm(weights.part(name))
            for name in (*(f"{layer}.ln_{number}" for layer in layers for number in (1, 2)), "ln_f")
        }
        # The first position's activations are enormous, so it is computed once, and never quantised.
        self.begin = weights.tensors.get("begin")
        if self.begin is None:
            start = Forest(self, 1)
            start.run()
            self.begin = start.cache[:, :, BEGIN]  # (layers, 2, width)

    def _linear(self, part: dict[str, Tensor]) -> Linear:
        if "product" in part:
            from conceptpath.models.int8 import Int8Linear

            return Int8Linear(**part)
        weight, bias = (part[name].to(self.device, self.dtype) for name in ("weight", "bias"))
        return lambda inputs: torch.addmm(bias, inputs.to(weight.dtype), weight)

    def _norm(self, part: dict[str, Tensor]) -> Linear:
        weight, bias = (part[name].to(self.device) for name in ("weight", "bias"))
        return lambda inputs: functional.layer_norm(inputs, weight.shape, weight, bias, self.shape.epsilon)


def quantised(weights: Weights, additions: Additions, samples: Sequence[Sequence[int]]) -> Weights:
    """With 8-bit matrices, scaled for the inputs that these token sequences give them."""
    from conceptpath.models.int8 import quantise

    network = Network(weights, additions, torch.device("cpu"), torch.float32)
    assert network.begin is not None
    tensors = weights.tensors | {"begin": network.begin}

    def noting(name: str, linear: Linear, inputs: Tensor) -> Tensor:
        if (part := weights.part(name))["weight"].numel():
            del tensors[f"{name}.weight"]
            tensors.update({f"{name}.{key}": value for key, value in quantise(**part, sample=inputs).items()})
        return linear(inputs)

    network.linears = {name: partial(noting, name, linear) for name, linear in network.linears.items()}
    forest = Forest(network, 1 + sum(map(len, samples)))
    for tokens in samples:
        forest.add(BEGIN, tokens)
    forest.run()
    forest.read(range(1, len(forest.paths)))
    # The exact GELU has a kernel four times as fast, and differs by far less than one 8-bit step.
    return weights._replace(shape=weights.shape.model_copy(update={"activation": "gelu"}), tensors=tensors)


class Forest:
    """The tokens of one batch. A node is a token together with all that precedes it."""

    def __init__(self, network: Network, capacity: int) -> None:
        self._network = network
        shape = len(network.shape.scalings), 2, capacity, network.shape.width  # Layers, key or value, nodes, width.
        self.cache = torch.empty(shape, dtype=network.dtype, device=network.device)
        self.states = torch.empty(shape[2:], device=network.device)
        self.paths: list[tuple[int, ...]] = [(BEGIN,)]
        self._children: dict[tuple[int, int], int] = {}
        self._waiting = [network.shape.words] if network.begin is None else []
        if network.begin is not None:
            self.cache[:, :, BEGIN] = network.begin

    def add(self, node: int, tokens: Sequence[int]) -> int:
        """The node that `tokens` lead to from `node`. Its state is there after the next `run`."""
        for token in tokens:
            child = self._children.setdefault((node, token), len(self.paths))
            if child == len(self.paths):
                self.paths.append((*self.paths[node], child))
                self._waiting.append(token)
            node = child
        return node

    @torch.no_grad()
    def run(self) -> None:
        """Compute all the nodes added since the last run, in one pass."""
        if not self._waiting:
            return
        network, norms, count = self._network, self._network.norms, len(self._waiting)
        new = slice(len(self.paths) - count, len(self.paths))
        self._reserve(new.stop)
        lengths = [len(path) for path in self.paths[new]]
        longest = max(lengths)
        padded = np.array([path + (BEGIN,) * (longest - len(path)) for path in self.paths[new]])  # (count, longest)
        tokens, sizes, ancestors = (torch.as_tensor(x, device=network.device) for x in (self._waiting, lengths, padded))
        # (count, longest, 1)
        mask = torch.where(torch.arange(longest, device=network.device) < sizes[:, None], 0.0, -torch.inf)[..., None]
        self._waiting = []

        heads, approximate = network.shape.heads, ACTIVATIONS[network.shape.activation]
        # (count * heads, longest): each ancestor's row among the values, once those are split by head.
        by_head = (ancestors[:, None] * heads + torch.arange(heads, device=network.device)[:, None]).view(-1, longest)
        hidden = network.additions.embed(tokens, network.words) + network.positions[sizes - 1]  # (count, width)
        for number, scaling in enumerate(network.shape.scalings):
            split, join, widen, narrow = (network.linears[f"h.{number}.{matrix}"] for matrix in MATRICES)
            query, *key_value = split(norms[f"h.{number}.ln_1"](hidden)).chunk(3, 1)  # 3 of (count, width)
            self.cache[number, 0, new], self.cache[number, 1, new] = key_value
            # With one query a row, this takes under half the time of `scaled_dot_product_attention`.
            keys, values = self.cache[number]  # 2 of (nodes, width)
            products = keys.index_select(0, ancestors.view(-1)).view(count, longest, -1).mul_(query[:, None])
            scores = products.view(count, longest, heads, -1).sum(-1, dtype=torch.float32)  # (count, longest, heads)
            weights = torch.add(mask, scores, alpha=scaling).softmax(1).mT.reshape(-1, longest)  # As `by_head`.
            attended = functional.embedding_bag(
                by_head, values.view(len(values) * heads, -1), per_sample_weights=weights.to(values.dtype), mode="sum"
            )  # (count * heads, width / heads)
            hidden += join(attended.view(count, -1))
            hidden += narrow(functional.gelu(widen(norms[f"h.{number}.ln_2"](hidden)), approximate=approximate))
        self.states[new] = norms["ln_f"](hidden)

    @torch.no_grad()
    def read(self, nodes: Sequence[int]) -> list[Reading]:
        states = self.states[list(nodes)]  # (nodes, width)
        logits = self._network.additions.read(states)
        flags = torch.stack(logits[:4], 1).tolist()  # (nodes, 4)
        choices = (*logits[4:], self._network.linears["words"](states))
        rows = zip(*(choice.log_softmax(1).cpu().numpy() for choice in choices), strict=True)
        return [Reading(*flag, *row) for flag, row in zip(flags, rows, strict=True)]

    def _reserve(self, count: int) -> None:
        if count > len(self.states):
            self.cache = functional.pad(self.cache, (0, 0, 0, count))
            self.states = functional.pad(self.states, (0, 0, 0, count))
