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

Linear = Callable[[Tensor], Tensor]
BEGIN = 0
"""The node of the <begin> token, which every sequence continues."""


class Reading(NamedTuple):
    """What the model says at one token: four logits, then log-probabilities. See `Targets`."""

    ends: float
    holds: float
    linked: float
    near: float
    arrival: NDArray[Any]
    onward: NDArray[Any]
    words: NDArray[Any]


class Network:
    def __init__(self, base: Any, additions: Additions, device: torch.device, dtype: torch.dtype) -> None:
        """`base` is a `GPT2Model`, which lends its weights, norms and activation."""
        self.base, self.additions = base.to(device).eval(), additions.to(device)
        self.device, self.dtype = device, dtype
        # Only the matrices take the lower precision. Sums and norms stay in float32.
        self.matrices = [
            (layer.weight.detach().to(dtype), layer.bias.detach().to(dtype))
            for block in base.h
            for layer in (block.attn.c_attn, block.attn.c_proj, block.mlp.c_fc, block.mlp.c_proj)
        ]
        words = base.wte.weight.detach()[additions.vocabulary].T
        self.matrices.append((words.contiguous(), additions.word_bias.detach()))
        self.linears: list[Linear] = [partial(_linear, weight, bias) for weight, bias in self.matrices]
        # The first position's activations are enormous, so it is computed once, and never quantised.
        self.begin: Tensor | None = None
        start = Forest(self, 1)
        start.run()
        self.begin = start.cache[:, :, BEGIN]

    def quantise(self, samples: Sequence[Sequence[int]]) -> None:
        """Switch to 8-bit matrices, scaled for the inputs that these token sequences give them."""
        from conceptpath.generator.int8 import Int8Linear

        seen: dict[int, Tensor] = {}

        def noting(number: int, linear: Linear, inputs: Tensor) -> Tensor:
            seen[number] = inputs
            return linear(inputs)

        self.linears = [partial(noting, number, linear) for number, linear in enumerate(self.linears)]
        forest = Forest(self, 1 + sum(map(len, samples)))
        for tokens in samples:
            forest.add(BEGIN, tokens)
        forest.run()
        forest.read(range(1, len(forest.paths)))
        self.linears = [
            Int8Linear(weight, bias, seen[number]) if weight.numel() else partial(_linear, weight, bias)
            for number, (weight, bias) in enumerate(self.matrices)
        ]
        self.matrices.clear()
        for block in self.base.h:
            del block.attn.c_attn, block.attn.c_proj, block.mlp.c_fc, block.mlp.c_proj
            # The exact GELU has a kernel four times as fast, and differs by far less than one 8-bit step.
            if self.base.config.activation_function == "gelu_pytorch_tanh":
                block.mlp.act = torch.nn.GELU()


def _linear(weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    return torch.addmm(bias, inputs.to(weight.dtype), weight)


class Forest:
    """The tokens of one batch. A node is a token together with all that precedes it."""

    def __init__(self, network: Network, capacity: int) -> None:
        self._network = network
        config = network.base.config
        shape = config.n_layer, 2, capacity, config.n_embd
        self.cache = torch.empty(shape, dtype=network.dtype, device=network.device)
        self.states = torch.empty(shape[2:], device=network.device)
        self.paths: list[tuple[int, ...]] = [(BEGIN,)]
        self._children: dict[tuple[int, int], int] = {}
        self._waiting = [config.vocab_size] if network.begin is None else []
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
        network, base, count = self._network, self._network.base, len(self._waiting)
        new = slice(len(self.paths) - count, len(self.paths))
        self._reserve(new.stop)
        lengths = [len(path) for path in self.paths[new]]
        longest = max(lengths)
        padded = np.array([path + (BEGIN,) * (longest - len(path)) for path in self.paths[new]])
        tokens, sizes, ancestors = (torch.as_tensor(x, device=network.device) for x in (self._waiting, lengths, padded))
        mask = torch.where(torch.arange(longest, device=network.device) < sizes[:, None], 0.0, -torch.inf)[..., None]
        self._waiting = []

        heads = base.config.n_head
        by_head = (ancestors[:, None] * heads + torch.arange(heads, device=network.device)[:, None]).view(-1, longest)
        hidden = network.additions.embed(tokens, base.wte) + base.wpe(sizes - 1)
        for number, block in enumerate(base.h):
            split, join, widen, narrow = network.linears[4 * number : 4 * number + 4]
            query, *key_value = split(block.ln_1(hidden)).chunk(3, 1)
            self.cache[number, 0, new], self.cache[number, 1, new] = key_value
            # With one query a row, this takes under half the time of `scaled_dot_product_attention`.
            keys, values = self.cache[number]
            products = keys.index_select(0, ancestors.view(-1)).view(count, longest, -1).mul_(query[:, None])
            scores = products.view(count, longest, heads, -1).sum(-1, dtype=torch.float32)
            weights = torch.add(mask, scores, alpha=block.attn.scaling).softmax(1).mT.reshape(-1, longest)
            attended = functional.embedding_bag(
                by_head, values.view(len(values) * heads, -1), per_sample_weights=weights.to(values.dtype), mode="sum"
            )
            hidden += join(attended.view(count, -1))
            hidden += narrow(block.mlp.act(widen(block.ln_2(hidden))))
        self.states[new] = base.ln_f(hidden)

    @torch.no_grad()
    def read(self, nodes: Sequence[int]) -> list[Reading]:
        states = self.states[list(nodes)]
        logits = self._network.additions.read(states)
        flags = torch.stack(logits[:4], 1).tolist()
        choices = (*logits[4:], self._network.linears[-1](states))
        rows = zip(*(choice.log_softmax(1).cpu().numpy() for choice in choices), strict=True)
        return [Reading(*flag, *row) for flag, row in zip(flags, rows, strict=True)]

    def _reserve(self, count: int) -> None:
        if count > len(self.states):
            self.cache = functional.pad(self.cache, (0, 0, 0, count))
            self.states = functional.pad(self.states, (0, 0, 0, count))
