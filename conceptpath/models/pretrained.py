"""Loading from the Hugging Face hub, or from a folder."""

from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from transformers.utils import logging

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def load_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, quietly. A model's own code is never run, and a downloaded one needs no network."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return kind.from_pretrained(name if Path(name).is_dir() else _downloaded(name), trust_remote_code=False, **options)


def _downloaded(name: str) -> str:
    # Every file is looked for, since a tokenizer that lacks its own loads without complaint, and is empty.
    try:
        files = [try_to_load_from_cache(name, file) for file in FILES]
    except HFValidationError:
        raise OSError("it is neither a folder nor a name on the hub") from None
    # By its folder: given a name, the hub's client goes online even with `local_files_only`.
    return str(Path(str(files[0])).parent) if all(files) else name
