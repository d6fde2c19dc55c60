"""Each task's own defaults. Nothing here needs PyTorch."""

from typing import Final

from conceptpath.models.recipe import Recipe

QA_ENCODER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
"""Answers questions when no model is named."""
DEFAULT_KNOWLEDGE = "triple"
DEFAULT_SPEAKERS: Final = "tags"
STORY_RECIPE = Recipe(batch_size=16)
