"""Encoders small enough to tune in seconds: each family's real tokenizer and architecture, with random weights."""

import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer, ElectraConfig

from conceptpath.models.recipe import DEFAULT_ENCODER, Recipe
from conceptpath.models.tuning import Tuning

PUBLISHED = {
    "bert": "google-bert/bert-base-uncased",
    "albert": "albert/albert-base-v2",
    "roberta": "FacebookAI/roberta-base",
    "deberta": DEFAULT_ENCODER,
}
FAMILIES = [*PUBLISHED, "electra"]


def write_tiny_encoder(folder, family="bert", labels=None, window=128):
    """With `labels`, it is an entailment checkpoint."""
    name = PUBLISHED.get(family, PUBLISHED["bert"])
    config = ElectraConfig() if family == "electra" else AutoConfig.from_pretrained(name)
    sizes = {"hidden_size": 32, "embedding_size": 32, "pooler_hidden_size": 32, "intermediate_size": 64}
    config.update(sizes | {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2, "dtype": None})
    config.id2label = dict(enumerate(labels or ["LABEL_0", "LABEL_1"]))
    config.label2id = {label: row for row, label in config.id2label.items()}
    torch.manual_seed(0)
    (AutoModelForSequenceClassification if labels else AutoModel).from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name, model_max_length=window).save_pretrained(folder)
    return str(folder)


def tuning(folder, encoder, said=None, **recipe):
    recipe = {"learning_rate": 5e-3, "device": "cpu"} | recipe
    return Tuning(Recipe(encoder, **recipe), folder / "checkpoints", ([] if said is None else said).append)
