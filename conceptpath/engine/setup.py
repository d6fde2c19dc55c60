"""Which models an engine answers with, and where they run."""

from pathlib import Path
from typing import NamedTuple


class ModelFolders(NamedTuple):
    qa: Path | None = None
    dialogue: Path | None = None
    story: Path | None = None


class Setup(NamedTuple):
    static: bool = False
    """No generator or judge, and no task model that is not named."""
    generator: Path | None = None
    judge: Path | None = None
    device: str = "auto"
    precision: str = "auto"
    tasks: ModelFolders = ModelFolders()
    own_process: bool = False
    """A process for the generator and judge, which then load at once, and one for the tasks. Needs a main guard."""
