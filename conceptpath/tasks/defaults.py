"""Each task's own defaults. Nothing here needs PyTorch."""

from dataclasses import replace
from typing import Final

from conceptpath.models.recipe import Recipe

LARGE_ENCODER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
"""Under the ready models."""
DEFAULT_KNOWLEDGE = "triple"
DEFAULT_SPEAKERS: Final = "tags"
STORY_RECIPE = Recipe(batch_size=16)
ADAPTER_RECIPE = Recipe(LARGE_ENCODER, learning_rate=4e-4)
STORY_ADAPTER_RECIPE = replace(ADAPTER_RECIPE, batch_size=16)
