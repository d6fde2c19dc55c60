"""The published models that defaults and ready adapters rest on."""

from typing import NamedTuple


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
