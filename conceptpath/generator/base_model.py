"""The pretrained GPT-2 that a generator builds on. A cached generator starts without this, and `transformers`."""

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, GPT2Config, GPT2Model

from conceptpath.base.errors import GeneratorUnavailable, first_line
from conceptpath.generator.saved import GeneratorRecord
from conceptpath.generator.weights import ACTIVATIONS, Shape, Weights
from conceptpath.models.pretrained import load_pretrained
from conceptpath.models.saved_files import digest_of


def load_base(name: str) -> tuple[GPT2Model, Tokenizer]:
    """A GPT-2-family model from the Hugging Face hub or a folder."""
    try:
        config = load_pretrained(AutoConfig, name)
        if not isinstance(config, GPT2Config):
            raise GeneratorUnavailable(f"{name} is a {config.model_type} model, and the generator needs a GPT-2 one.")
        # Runs see each walk about once, so dropout only costs time.
        config.attn_pdrop = config.embd_pdrop = config.resid_pdrop = 0.0
        if config.activation_function in ("gelu_new", "gelu_fast"):
            config.activation_function = "gelu_pytorch_tanh"  # The same function, in one kernel.
        if config.activation_function not in ACTIVATIONS:
            raise GeneratorUnavailable(f"{name} uses {config.activation_function}, and the generator needs a GELU.")
        model = load_pretrained(GPT2Model, name, config=config, dtype=torch.float32, use_safetensors=True)
        return model, load_pretrained(AutoTokenizer, name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise GeneratorUnavailable(f"The model {name} could not be loaded: {first_line(error)}.") from error


def base_digest(base: GPT2Model) -> str:
    """Tells one pretrained model from another, so that an adapter is never put on the wrong one."""
    return digest_of({name: value for name, value in base.named_parameters() if value.ndim == 1})


def check_base(record: GeneratorRecord, digest: str) -> None:
    if digest != record.base_digest:
        raise GeneratorUnavailable(
            f"The generator was trained on other weights than {record.base} has now. Restore them, or train again."
        )


def tuned_weights(record: GeneratorRecord, tensors: dict[str, Tensor]) -> Weights:
    """The pretrained model, turned into the fine-tuned one. An adapter is merged, so it costs nothing to run."""
    base, tokenizer = load_base(record.base)
    check_base(record, base_digest(base))
    own = {name: value.detach() for name, value in base.named_parameters()}
    for name, weight in own.items():
        layer = f"base.{name.removesuffix('.weight')}"
        if record.rank is None:
            weight.copy_(tensors[f"base.{name}"])
        elif (down := tensors.get(f"{layer}.lora_A.default.weight")) is not None:
            weight.addmm_(down.float().T, tensors[f"{layer}.lora_B.default.weight"].float().T)
    own["words.weight"] = own["wte.weight"][tensors["additions.vocabulary"]].T.contiguous()
    own["words.bias"] = tensors["additions.word_bias"].clone()
    config = base.config
    shape = Shape(
        words=config.vocab_size,
        width=config.n_embd,
        heads=config.n_head,
        scalings=[module.scaling for name, module in base.named_modules() if name.endswith(".attn")],
        epsilon=config.layer_norm_epsilon,
        activation=config.activation_function,
    )
    return Weights(shape, own, tokenizer)
