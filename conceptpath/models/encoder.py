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
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from conceptpath.base.errors import ModelUnavailable, first_line
from conceptpath.base.memory import release_memory
from conceptpath.base.progress import Advance
from conceptpath.models.batches import chunks_by_length
from conceptpath.models.deberta import freeze_deberta, use_near_attention
from conceptpath.models.devices import WORKERS, choose_device, has_bfloat16, side_by_side
from conceptpath.models.labels import LABELS, rows_for_labels
from conceptpath.models.packing import pack_linears
from conceptpath.models.pretrained import load_pretrained
from conceptpath.models.recipe import RANK, SCALE
from conceptpath.models.slices import SHORT, before_slice, give_way
from conceptpath.models.tokens import Joiner, Tokens

# In a narrower model, the matrices are too little of the work for 8 bits to pay.
WIDE = 512
# In tokens: what one more pass through the model costs, and the most that a pass takes.
CPU_CHUNKS, UNPADDED_CHUNKS, GPU_CHUNKS = (60, 2048), (600, 2048), (4000, 32768)
# These compute a layer's attention and then its feed-forward part, token by token, and read the first token.
READ_FIRST_TOKEN = ("bert", "roberta", "xlm-roberta", "electra", "deberta-v2")

_before_layer: ContextVar[Callable[[], None] | None] = ContextVar("before_layer", default=None)


class Encoder(nn.Module):
    def __init__(self, name: str, device: str = "auto", full: bool = False) -> None:
        """`name` is a hub name or a folder. `full` keeps the weights in float32, for tuning all of them."""
        super().__init__()
        self.device = choose_device(device)
        self._dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self._full, self._adapters = full, None
        self._chunks = CPU_CHUNKS if self.device.type == "cpu" else GPU_CHUNKS
        self._pool: ThreadPoolExecutor | None = None
        try:
            self.model, loaded = load_pretrained(
                AutoModelForSequenceClassification,
                name,
                dtype=torch.float32 if full else self._dtype,
                output_loading_info=True,
            )
            self._tokenizer = load_pretrained(AutoTokenizer, name)
            config = self.model.config
            # RoBERTa and its kin number positions from after the padding token.
            padding = getattr(getattr(self.model.base_model, "embeddings", None), "padding_idx", -1)
            window = min(self._tokenizer.model_max_length, config.max_position_embeddings - padding - 1)
            self.joiner = Joiner(self._tokenizer.backend_tokenizer, window)
        except Exception as error:
            raise ModelUnavailable(f"The encoder {name} could not be loaded: {first_line(error)}.") from error
        self._fresh = set(loaded["missing_keys"])
        use_near_attention(self.model)
        for module in self.model.modules():
            if [part for part in module.modules() if type(part).__name__.endswith("Attention")] == [module]:
                module.register_forward_pre_hook(_between_layers)
        if config.model_type in READ_FIRST_TOKEN and config.num_hidden_layers > 1:
            self.model.base_model.encoder.layer[-1].attention.register_forward_hook(_first_token)

        # With its last layer taken off, the classifier gives the sentence vector.
        *_, (self._last, last) = (item for item in self.model.named_modules() if isinstance(item[1], nn.Linear))
        self.model.set_submodule(self._last, nn.Identity())
        self.width: int = last.in_features
        self.labels = nn.Linear(self.width, len(LABELS))
        rows = rows_for_labels(config.id2label)
        self.knows_entailment = rows is not None
        with torch.no_grad():
            self.labels.weight.normal_(std=0.02)
            self.labels.bias.zero_()
            if rows:
                shared = torch.tensor([rows.count(row) for row in rows]).log()
                self.labels.weight.copy_(last.weight[rows])
                self.labels.bias.copy_((0 if last.bias is None else last.bias[rows].float()) - shared)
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
                vectors: Tensor = self.model(**self._padded(chunk)).logits.float()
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
    def merge_adapter(self, tuned: dict[str, Tensor]) -> None:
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

    def under_adapter(self, tuned: dict[str, Tensor]) -> Self:
        """A frozen encoder with what `begin_frozen_tuning` learnt beside it. Its own weights are shared, not copied."""
        from conceptpath.models.low_rank import LowRank, twin

        adapted = twin(self)
        adapted.labels = nn.Linear(self.width, len(LABELS), device=self.device)
        for name in {name.partition(".lora_")[0] for name in tuned if ".lora_" in name}:
            sizes = tuned[f"{name}.lora_A.weight"].shape[1], len(tuned[f"{name}.lora_B.weight"])
            adapted.set_submodule(name, LowRank(self.get_submodule(name), *sizes).to(self.device))
        adapted.take_on(tuned)
        return adapted.requires_grad_(False)

    def take_on(self, tuned: dict[str, Tensor]) -> None:
        """An adapter's parameters, for which it already has the places."""
        if unknown := self.load_state_dict(tuned, strict=False).unexpected_keys:
            raise ModelUnavailable(f"The adapter does not fit its encoder, which has no {unknown[0]}. Train it again.")

    def freeze(self, sample: Sequence[Tokens] = ()) -> None:
        """Faster on short inputs, at the price of never being tuned or saved again.

        Given a `sample` of a dozen typical inputs, a wide DeBERTa that would compute in float32 does so in 8 bits.
        """
        if self._fix_layers(sample):
            self._pool = side_by_side()
        pack_linears(self.model)
        release_memory()

    def save(self, folder: Path) -> None:
        """As an entailment checkpoint that `transformers` loads by itself."""
        self.model.config.id2label = dict(enumerate(LABELS))
        self.model.config.label2id = {label: row for row, label in enumerate(LABELS)}
        self.model.set_submodule(self._last, self.labels)
        try:
            self.model.save_pretrained(folder)
        finally:
            self.model.set_submodule(self._last, nn.Identity())
        self._tokenizer.save_pretrained(folder)

    def _depths(self) -> dict[str, int]:
        """Of each linear layer in the stack."""
        linear = (name for name, module in self.model.named_modules() if isinstance(module, nn.Linear))
        return {name: int(found[1]) for name in linear if (found := re.search(r"\.(\d+)\.", name))}

    def _fix_layers(self, sample: Sequence[Tokens]) -> bool:
        """Gives whether they are now in 8 bits."""
        if not (stack := freeze_deberta(self.model)):
            return False
        self._chunks = UNPADDED_CHUNKS
        if not sample or self._dtype != torch.float32 or self.width < WIDE:
            return False
        from conceptpath.models.quantising import quantise_layers

        quantise_layers(stack, self.model.get_input_embeddings(), lambda: self(sample))
        return True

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


def _first_token(module: nn.Module, inputs: Any, outputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """Only the first token of the last layer is read, so the others can skip its feed-forward part."""
    return (outputs[0][:, :1], *outputs[1:])
