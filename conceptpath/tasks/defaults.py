"""Each task's own defaults. Nothing here needs PyTorch."""

from typing import Final

from conceptpath.models.recipe import Recipe

LARGE_ENCODER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
"""Under the ready question and dialogue models."""
DEFAULT_KNOWLEDGE = "triple"
DEFAULT_SPEAKERS: Final = "tags"
STORY_RECIPE = Recipe(batch_size=16)
ADAPTER_RECIPE = Recipe(LARGE_ENCODER, learning_rate=4e-4)
