"""Loading from the Hugging Face hub, or from a folder."""

import threading
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from conceptpath.models.pins import PINS, WEIGHTS, pinned_weights

FILES = ("config.json", WEIGHTS, "tokenizer.json", "tokenizer_config.json")
# `transformers` patches PyTorch for the whole process while it loads a model.
_ONE_AT_A_TIME = threading.Lock()


def load_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, quietly. A model's own code is never run, and a downloaded one needs no network."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    if not Path(name).is_dir():
        pin = PINS.get(name)
        if pin and kind not in (AutoConfig, AutoTokenizer):
            pinned_weights(name)
        options["revision"] = pin.revision if pin else "main"
        name = _downloaded(name, options["revision"])
    with _ONE_AT_A_TIME:
        return kind.from_pretrained(name, trust_remote_code=False, **options)


def _downloaded(name: str, revision: str) -> str:
    # Every file is looked for, since a tokenizer that lacks its own loads without complaint, and is empty.
    try:
        files = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    except HFValidationError:
        raise OSError("it is neither a folder nor a name on the hub") from None
    # By its folder: given a name, the hub's client goes online even with `local_files_only`.
    return str(Path(str(files[0])).parent) if all(files) else name
