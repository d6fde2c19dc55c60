"""The published models that defaults and ready adapters rest on."""

from pathlib import Path
from typing import NamedTuple

import huggingface_hub
from safetensors import SafetensorError, safe_open
from xxhash import xxh3_64_hexdigest

WEIGHTS = "model.safetensors"


class Pin(NamedTuple):
    revision: str
    digest: str


# A later push to the hub must not change their answers.
PINS = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": Pin("6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "861e462c0fcdbec0"),
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": Pin(
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7", "310c5bd4745c43e9"
    ),
    "sentence-transformers/all-MiniLM-L6-v2": Pin("1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "c71f26da65a3880e"),
}


def pinned_file(name: str, file: str) -> str:
    """Once it is downloaded, this needs no network."""
    return huggingface_hub.hf_hub_download(name, file, revision=PINS[name].revision)


def pinned_weights(name: str) -> str:
    try:
        intact = weights_digest(file := pinned_file(name, WEIGHTS)) == PINS[name].digest
    except SafetensorError:
        intact = False
    if not intact:
        raise OSError(
            "its weights are damaged, or are not the published ones. "
            f"Run `hf download {name} {WEIGHTS} --revision {PINS[name].revision} --force-download`"
        )
    return file


def weights_digest(file: Path | str) -> str:
    """Tells one model from another by its biases and norms, without reading the large matrices."""
    with safe_open(file, "numpy") as weights:
        names = [name for name in sorted(weights.keys()) if len(weights.get_slice(name).get_shape()) == 1]
        return xxh3_64_hexdigest(b"".join(weights.get_tensor(name).tobytes() for name in names))
