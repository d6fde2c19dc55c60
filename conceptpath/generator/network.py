"""GPT-2's forward pass over a tree of tokens: no padding, and every shared prefix computed once."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from conceptpath.generator.model import Additions, Readings
from conceptpath.generator.weights import ACTIVATIONS, Weights

Linear = Callable[[Tensor], Tensor]
MATRICES = ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
BEGIN = 0
"""The node of the <begin> token, which every sequence continues."""
NOTHING = -1
"""What a row of tokens is padded with."""


class Network:
    def __init__(self, weights: Weights, additions: Additions, device: torch.device, dtype: torch.dtype) -> None:
        self.shape, self.additions, self.device, self.dtype = weights.shape, additions.to(device), device, dtype
        self.words, self.positions = (weights.tensors[f"{name}.weight"].to(device) for name in ("wte", "wpe"))
        layers = [f"h.{number}" for number in range(len(self.shape.scalings))]
        # Only the matrices take the lower precision. Sums and norms stay in float32.
        names = (f"{layer}.{matrix}" for layer in layers for matrix in MATRICES)
        self.linears = {name: self._linear(weights.part(name)) for name in names}
        self.linears["words"] = self._word_scorer(weights.part("words"))
        self.norms = {
            name: self._norm(weights.part(name))
            for name in (*(f"{layer}.ln_{number}" for layer in layers for number in (1, 2)), "ln_f")
        }
        # The first position's activations are enormous, so it is computed once, and never quantised.
        self.begin = weights.tensors.get("begin")
        if self.begin is None:
            self.begin = Forest(self, 1).cache[:, :, BEGIN]  # (layers, 2, width)

    def _linear(self, part: dict[str, Tensor]) -> Linear:
        if "product" in part:
            from conceptpath.models.int8 import Int8Linear

            return Int8Linear(**part)
        weight, bias = (part[name].to(self.device, self.dtype) for name in ("weight", "bias"))
        return lambda inputs: torch.addmm(bias, inputs.to(weight.dtype), weight)

    def _word_scorer(self, part: dict[str, Tensor]) -> Linear:
        if "product" in part:
            return self._linear(part)
        # GPT-2's logits are near -100, where bfloat16 has steps of a half. Centred, they give the same chances.
        center = self.additions.center
        weight = part["weight"].to(self.device)
        weight = weight - weight.mean(1, keepdim=True)
        linear = self._linear({"weight": weight, "bias": part["bias"].to(self.device) + center @ weight})
        return lambda states: linear(states - center)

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
    forest.add(samples)
    forest.words(torch.arange(1, forest.size))
    # The exact GELU has a kernel four times as fast, and differs by far less than one 8-bit step.
    return weights._replace(shape=weights.shape.model_copy(update={"activation": "gelu"}), tensors=tensors)


class Forest:
    """The tokens of one batch. A node is a token together with all that precedes it."""

    def __init__(self, network: Network, capacity: int) -> None:
        self._network, self.device, self.size = network, network.device, 0
        shape = len(network.shape.scalings), 2, capacity, network.shape.width  # Layers, key or value, nodes, width.
        self.cache = torch.empty(shape, dtype=network.dtype, device=self.device)
        self.states = torch.empty(shape[2:], device=self.device)
        # Each node's ancestors and then itself, padded with BEGIN, and how many those are.
        self._trails = torch.zeros((capacity, 1), dtype=torch.int64, device=self.device)
        self._lengths = torch.ones(capacity, dtype=torch.int64, device=self.device)
        # What `add` has been given, which is known without asking the device.
        self._added: dict[tuple[int, int], int] = {}
        if network.begin is None:
            self._compute(self.tensor([network.shape.words]), self._trails[:1], self._lengths[:1])
        else:
            self.cache[:, :, BEGIN], self.size = network.begin, 1

    def tensor(self, numbers: Sequence[int]) -> Tensor:
        return torch.as_tensor(np.array(numbers, np.int64), device=self.device)

    def add(self, sequences: Sequence[Sequence[int]]) -> list[list[int]]:
        """Compute sequences that follow <begin>, in one pass. Gives the nodes of each, BEGIN first."""
        trails, tokens, lengths, ancestors = [], list[int](), list[int](), list[int]()
        for sequence in sequences:
            trails.append(trail := [BEGIN])
            for token in sequence:
                trail.append(node := self._added.setdefault((trail[-1], token), new := self.size + len(tokens)))
                if node == new:
                    tokens.append(token)
                    lengths.append(len(trail))
                    ancestors += trail
        if tokens:
            padded = np.full((len(tokens), max(lengths)), BEGIN)
            padded[np.arange(padded.shape[1]) < np.array(lengths)[:, None]] = ancestors
            self._compute(self.tensor(tokens), torch.as_tensor(padded, device=self.device), self.tensor(lengths))
        return trails

    def extend(self, nodes: Tensor, tokens: Tensor) -> Tensor:
        """Compute a row of `tokens` after each node, in one pass. Gives the last node of each row."""
        present = tokens != NOTHING
        rows, places = present.nonzero().unbind(1)  # 2 of (count,)
        parents, first = nodes[rows], self.size
        before = self._lengths[parents]
        lengths = before + places + 1
        steps = torch.arange(int(lengths.max()), device=self.device)
        self._reserve(first + len(rows), len(steps))
        # A row's tokens get consecutive nodes, so counting back from each leads to the node that the row follows.
        own = (torch.arange(first + 1, first + 1 + len(rows), device=self.device) - lengths)[:, None] + steps
        trails = torch.where(steps < before[:, None], self._trails[parents, : len(steps)], own)  # (count, longest)
        self._compute(tokens[rows, places], trails.masked_fill_(steps >= lengths[:, None], BEGIN), lengths)
        return present.sum(1).cumsum(0) + (first - 1)

    @torch.no_grad()
    def read(self, nodes: Tensor) -> Readings:
        return self._network.additions.read(self.states[nodes])

    def words(self, nodes: Tensor) -> Tensor:
        """(nodes, words): the log of the chance that each word of the generator's vocabulary comes next."""
        return self._network.linears["words"](self.states[nodes]).log_softmax(1, dtype=torch.float32)

    @torch.no_grad()
    def _compute(self, tokens: Tensor, ancestors: Tensor, sizes: Tensor) -> None:
        network, norms, (count, longest) = self._network, self._network.norms, ancestors.shape
        new = slice(self.size, self.size + count)
        self._reserve(new.stop, longest)
        self.size, self._trails[new, :longest], self._lengths[new] = new.stop, ancestors, sizes
        # (count, longest, 1)
        mask = torch.where(torch.arange(longest, device=network.device) < sizes[:, None], 0.0, -torch.inf)[..., None]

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

    def _reserve(self, count: int, longest: int) -> None:
        if count > len(self.states):
            more = count + count // 4 - len(self.states)
            self.cache, self.states, self._trails = (
                functional.pad(each, (0, 0, 0, more)) for each in (self.cache, self.states, self._trails)
            )
            self._lengths = functional.pad(self._lengths, (0, more))
        if longest > self._trails.shape[1]:
            self._trails = functional.pad(self._trails, (0, longest + 8 - self._trails.shape[1]), value=BEGIN)
