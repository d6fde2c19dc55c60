"""GPT-2 and DeBERTa with random weights, and tokenizers learnt on the spot, so that nothing is downloaded."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification, GPT2Config, GPT2Model
from transformers import PreTrainedTokenizerFast as SavedTokenizer

DEBERTA_V3_LARGE = {
    "vocab_size": 128_100,
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "relative_attention": True,
    "position_buckets": 256,
    "position_biased_input": False,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "id2label": {0: "entailment", 1: "neutral", 2: "contradiction"},
}


def _learn_tokenizer(texts, size, marks):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    options = {"special_tokens": marks, "initial_alphabet": pre_tokenizers.ByteLevel.alphabet(), "show_progress": False}
    tokenizer.train_from_iterator((f" {text}" for text in texts), trainers.BpeTrainer(vocab_size=size, **options))
    return tokenizer


def write_gpt2(folder, texts, tokens, seed=0, **shape):
    """GPT-2 small, unless `shape` says otherwise."""
    SavedTokenizer(tokenizer_object=_learn_tokenizer(texts, tokens, ["<|endoftext|>"])).save_pretrained(folder)
    torch.manual_seed(seed)
    model = GPT2Model(GPT2Config(bos_token_id=0, eos_token_id=0, **shape))
    # Biases start at zero and norms at one, which would hide a mistake in either.
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.02 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    return str(folder)


def write_tiny_gpt2(folder, texts, seed=0):
    shape = {"n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 256, "initializer_range": 0.1}
    return write_gpt2(folder, texts, 400, seed, vocab_size=400, **shape)


def write_deberta(folder, texts, tokens, **shape):
    """An entailment checkpoint like DeBERTa-v3-large, unless `shape` says otherwise."""
    tokenizer = _learn_tokenizer(texts, tokens, ["[PAD]", "[CLS]", "[SEP]"])
    marks = [("[CLS]", 1), ("[SEP]", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", marks)
    SavedTokenizer(tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=512).save_pretrained(folder)
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(DebertaV2Config(**DEBERTA_V3_LARGE | shape)).save_pretrained(folder)
    return str(folder)
