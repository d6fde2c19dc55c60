"""Each task's own defaults. Nothing here needs PyTorch."""

from typing import Final

from conceptpath.models.recipe import Recipe

DEFAULT_KNOWLEDGE = "triple"
DEFAULT_SPEAKERS: Final = "tags"
STORY_RECIPE = Recipe(batch_size=16)
