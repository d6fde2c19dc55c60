"""A Hugging Face checkpoint as a network. With its last layer taken off, a classifier gives the sentence vector."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from conceptpath.base.errors import ModelUnavailable, first_line
from conceptpath.models.deberta import use_near_attention
from conceptpath.models.labels import LABELS, rows_for_labels
from conceptpath.models.network import Network
from conceptpath.models.pretrained import load_pretrained
from conceptpath.models.tokens import Joiner

# These compute a layer's attention and then its feed-forward part, token by token, and read the first token.
READ_FIRST_TOKEN = ("bert", "roberta", "xlm-roberta", "electra", "deberta-v2")


def read_classifier(name: str, dtype: torch.dtype) -> Network:
    """`name` is a hub name or a folder."""
    try:
        model, loaded = load_pretrained(AutoModelForSequenceClassification, name, dtype=dtype, output_loading_info=True)
        tokenizer, config = load_pretrained(AutoTokenizer, name), model.config
        # RoBERTa and its kin number positions from after the padding token.
        padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1)
        window = min(tokenizer.model_max_length, config.max_position_embeddings - padding - 1)
        joiner = Joiner(tokenizer.backend_tokenizer, window)
    except Exception as error:
        raise ModelUnavailable(f"The encoder {name} could not be loaded: {first_line(error)}.") from error
    use_near_attention(model)
    if config.model_type in READ_FIRST_TOKEN and config.num_hidden_layers > 1:
        model.base_model.encoder.layer[-1].attention.register_forward_hook(_first_token)
    *_, (place, last) = (item for item in model.named_modules() if isinstance(item[1], nn.Linear))
    model.set_submodule(place, nn.Identity())

    def save(model: Any, labels: nn.Linear, folder: Path) -> None:
        config.id2label, config.label2id = dict(enumerate(LABELS)), {label: row for row, label in enumerate(LABELS)}
        model.set_submodule(place, labels)
        try:
            model.save_pretrained(folder)
        finally:
            model.set_submodule(place, nn.Identity())
        tokenizer.save_pretrained(folder)

    rows = rows_for_labels(config.id2label)
    return Network(model, _labels(last, rows), joiner, rows is not None, frozenset(loaded["missing_keys"]), save)


@torch.no_grad()
def _labels(last: nn.Linear, rows: list[int] | None) -> nn.Linear:
    labels = nn.Linear(last.in_features, len(LABELS))
    labels.weight.normal_(std=0.02)
    labels.bias.zero_()
    if rows:
        shared = torch.tensor([rows.count(row) for row in rows]).log()
        labels.weight.copy_(last.weight[rows])
        labels.bias.copy_((0 if last.bias is None else last.bias[rows].float()) - shared)
    return labels


def _first_token(module: nn.Module, inputs: Any, outputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """Only the first token of the last layer is read, so the others can skip its feed-forward part."""
    return (outputs[0][:, :1], *outputs[1:])
