"""Any Hugging Face encoder, as a function from token sequences to sentence vectors."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from conceptpath.base.errors import ModelUnavailable
from conceptpath.base.memory import release_memory
from conceptpath.base.progress import Advance
from conceptpath.models.batches import chunks_by_length
from conceptpath.models.checkpoints import Weights
from conceptpath.models.deberta import fix_positions
from conceptpath.models.devices import WORKERS, choose_device, has_bfloat16, side_by_side
from conceptpath.models.frozen_deberta import FrozenDeberta
from conceptpath.models.labels import LABELS
from conceptpath.models.network import Network
from conceptpath.models.packing import pack_linears
from conceptpath.models.quantising import quantise_layers
from conceptpath.models.recipe import RANK, SCALE
from conceptpath.models.slices import SHORT, before_slice, give_way
from conceptpath.models.tokens import Tokens

# In a narrower model, the matrices are too little of the work for 8 bits to pay.
WIDE = 512
# In tokens: what one more pass through the model costs, and the most that a pass takes.
CPU_CHUNKS, UNPADDED_CHUNKS, GPU_CHUNKS = (60, 2048), (600, 2048), (4000, 32768)

_before_layer: ContextVar[Callable[[], None] | None] = ContextVar("before_layer", default=None)


class Encoder(nn.Module):
    def __init__(self, source: str | Network, device: str = "auto", full: bool = False) -> None:
        """`source` is a hub name or a folder. `full` keeps the weights in float32, for tuning all of them."""
        super().__init__()
        self.device = choose_device(device)
        self._dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self._full, self._adapters = full, None
        self._chunks = CPU_CHUNKS if self.device.type == "cpu" else GPU_CHUNKS
        self._pool: ThreadPoolExecutor | None = None
        if isinstance(source, str):
            from conceptpath.models.classifiers import read_classifier

            source = read_classifier(source, torch.float32 if full else self._dtype)
        self.model, self.labels, self.joiner, self.knows_entailment, self._fresh, self._save = source
        self.width = self.labels.in_features
        self._pause_between_layers()
        self.requires_grad_(False).to(self.device).eval()

    def forward(self, sequences: Sequence[Tokens], advance: Advance | None = None) -> Tensor:
        # Distinct sequences are computed in an order of their own, so the caller's order cannot change a result.
        distinct = sorted(set(sequences), key=lambda tokens: (-len(tokens.ids), tokens))
        shares = (
            [distinct[first::WORKERS] for first in range(min(WORKERS, len(distinct)))] if self._pool else [distinct]
        )
        chunks = [
            share[chunk]
            for share in shares
            for chunk in chunks_by_length([len(tokens.ids) for tokens in share], *self._chunks)
        ]
        give_way()
        pause = before_slice.get() if sum(len(tokens.ids) for tokens in distinct) > SHORT * WORKERS else None

        def compute(chunk: Sequence[Tokens]) -> Tensor:
            work = sum(len(tokens.ids) for tokens in chunk) / self.model.config.num_hidden_layers / WORKERS
            _before_layer.set(partial(pause, work) if pause else None)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16):
                vectors: Tensor = self.model(**self._padded(chunk))[0].float()
            if advance:
                advance(len(chunk) / len(distinct))
            return vectors

        if pause and self._pool:
            # Threads of its own, since they wait while it gives way.
            with side_by_side() as pool:
                vectors = list(pool.map(compute, chunks))
        else:
            vectors = list((self._pool.map if self._pool else map)(compute, chunks))
        places = {tokens: place for place, tokens in enumerate(chain.from_iterable(chunks))}
        return torch.cat(vectors)[[places[tokens] for tokens in sequences]]

    def logits(self, sentences: Tensor) -> Tensor:
        """In the order of `LABELS`, and in float32 whatever the precision of the rest."""
        with torch.autocast(self.device.type, enabled=False):
            return self.labels(sentences)  # type: ignore[no-any-return]

    def train(self, mode: bool = True) -> "Encoder":
        # An adapter has too few weights to need dropout, whose random numbers are slow on a CPU.
        return super().train(mode and self._full)

    def begin_tuning(self, head: bool = True) -> None:
        """Tune an adapter on the upper two thirds of the layers, or with `full` every weight but the embeddings.

        Without `head`, the classifier's own layers before the last stay as they are.
        """
        body = f"{self.model.base_model_prefix}."
        own = [(n, value) for n, value in self.model.named_parameters() if n in self._fresh or not n.startswith(body)]
        own = own if head else []
        if self._full:
            own = [(n, value) for n, value in self.model.named_parameters() if "embeddings" not in n]
        else:
            from peft import LoraConfig, LoraModel

            depths = self._depths()
            upper = [name for name, depth in depths.items() if depth >= (max(depths.values()) + 1) // 3]
            adapters = LoraModel(
                self.model, LoraConfig(r=RANK, lora_alpha=SCALE * RANK, target_modules=upper), "default"
            )
            # Kept out of the module tree, where it would list every weight twice.
            object.__setattr__(self, "_adapters", adapters)
            own += [(name, value) for name, value in self.model.named_parameters() if "lora_" in name]
            for module in self.model.modules():
                if hasattr(module, "cast_input_dtype_enabled"):
                    module.cast_input_dtype_enabled = False
        for _, value in (*own, *self.labels.named_parameters()):
            value.data = value.data.float()
            value.requires_grad_()

    def begin_frozen_tuning(self, sample: Sequence[Tokens]) -> None:
        """Tune an adapter on the upper half, with the rest as `freeze` makes it: about twice as fast on a CPU.

        Only the adapter can be saved afterwards. It leaves queries and keys alone, which have fixed the positions.
        """
        from conceptpath.models.low_rank import LowRank, with_gradient

        depths = self._depths()
        weights = {
            name: self.model.get_parameter(f"{name}.weight")
            for name, depth in depths.items()
            if depth >= (max(depths.values()) + 1) // 2
        }
        self._fix_layers(sample)
        for name, weight in weights.items():
            layer = with_gradient(self.model.get_submodule(name), weight)
            if not re.search("query|key", name):
                layer = LowRank(layer, *weight.T.shape).to(self.device)
            self.model.set_submodule(name, layer)
        self.labels.requires_grad_()
        release_memory()

    def end_tuning(self) -> None:
        """Merge the adapter, and round as loading would, so that results are the same before and after a save."""
        if self._adapters is not None:
            self._adapters.merge_and_unload()
            self._adapters = None
        self.requires_grad_(False).to(self._dtype).eval().labels.float()

    @torch.no_grad()
    def merge_adapter(self, tuned: Weights) -> None:
        """Take on the parameters that tuning an adapter changed, with no need of peft."""
        own = dict(self.named_parameters())
        for name, value in tuned.items():
            layer, is_down, _ = name.partition(".lora_A.")
            if is_down:
                down, up = (part.to(self.device).float() for part in (value, tuned[name.replace("lora_A", "lora_B")]))
                weight = own[f"{layer}.weight"]  # (outputs, inputs)
                weight.copy_(weight.float().addmm(up, down, alpha=SCALE))
            elif ".lora_B." not in name:
                own[name].copy_(value)

    def under_adapter(self, tuned: Weights) -> Self:
        """A frozen encoder with what `begin_frozen_tuning` learnt beside it. Its own weights are shared, not copied."""
        from conceptpath.models.low_rank import LowRank, twin

        adapted = twin(self)
        adapted.labels = nn.Linear(self.width, len(LABELS), device=self.device)
        for name in {name.partition(".lora_")[0] for name in tuned if ".lora_" in name}:
            sizes = tuned[f"{name}.lora_A.weight"].shape[1], len(tuned[f"{name}.lora_B.weight"])
            adapted.set_submodule(name, LowRank(self.get_submodule(name), *sizes).to(self.device))
        adapted.take_on(tuned)
        return adapted.requires_grad_(False)

    def take_on(self, tuned: Weights) -> None:
        """An adapter's parameters, for which it already has the places."""
        if unknown := self.load_state_dict(tuned, strict=False).unexpected_keys:
            raise ModelUnavailable(f"The adapter does not fit its encoder, which has no {unknown[0]}. Train it again.")

    def freeze(self, sample: Sequence[Tokens] = ()) -> Weights:
        """Faster on short inputs, at the price of never being tuned or saved again.

        Given a `sample` of a dozen typical inputs, a wide DeBERTa that would compute in float32 does so in 8 bits.
        It then gives the tensors from which `FrozenDeberta` makes the same again.
        """
        tensors = self._fix_layers(sample)
        if isinstance(self.model, FrozenDeberta) and self.model.in_8_bits:
            self._pool = side_by_side()
        pack_linears(self.model)
        release_memory()
        return tensors

    def save(self, folder: Path) -> None:
        """As an entailment checkpoint that `transformers` loads by itself."""
        assert self._save
        self._save(self.model, self.labels, folder)

    def _depths(self) -> dict[str, int]:
        """Of each linear layer in the stack."""
        linear = (name for name, module in self.model.named_modules() if isinstance(module, nn.Linear))
        return {name: int(found[1]) for name in linear if (found := re.search(r"\.(\d+)\.", name))}

    def _fix_layers(self, sample: Sequence[Tokens]) -> Weights:
        if not isinstance(self.model, FrozenDeberta):
            if not fix_positions(self.model) or not (frozen := FrozenDeberta.of(self.model)):
                return {}
            self.model = frozen
            self._pause_between_layers()
        self._chunks = UNPADDED_CHUNKS
        if not sample or self._dtype != torch.float32 or self.width < WIDE:
            return {}
        tensors = quantise_layers(self.model, self.model.config.num_hidden_layers, lambda: self(sample))
        # In float32, the table of words would now be larger than all the rest.
        self.model.get_input_embeddings().half()
        return tensors | self.model.state_dict()

    def _pause_between_layers(self) -> None:
        for module in self.model.modules():
            if [part for part in module.modules() if type(part).__name__.endswith("Attention")] == [module]:
                module.register_forward_pre_hook(_between_layers)

    def _padded(self, sequences: Sequence[Tokens]) -> dict[str, Tensor]:
        width, pad = len(sequences[0].ids), self.model.config.pad_token_id or 0
        ids = torch.tensor([tokens.ids + (pad,) * (width - len(tokens.ids)) for tokens in sequences])
        lengths, firsts = torch.tensor([(len(tokens.ids), tokens.first) for tokens in sequences]).T[..., None]
        inputs = {"input_ids": ids, "attention_mask": torch.arange(width) < lengths}
        if getattr(self.model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = torch.arange(width) >= firsts
        return {name: values.long().to(self.device) for name, values in inputs.items()}


def _between_layers(module: nn.Module, inputs: Any) -> None:
    if pause := _before_layer.get():
        pause()
