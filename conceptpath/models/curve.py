"""A run's learning curve, as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from conceptpath.models.checkpoints import Position


def draw_curve(at: Position, path: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    loss, accuracy = figure.subplots(1, 2, sharex=True)
    spans = np.array_split(np.arange(at.steps), min(at.steps, 40))
    loss.plot([span[-1] + 1 for span in spans], [np.mean(at.losses[span[0] : span[-1] + 1]) for span in spans])
    loss.set(title="Training loss", xlabel="step")
    accuracy.plot([check["step"] for check in at.checks], [check["accuracy"] for check in at.checks], "o-")
    accuracy.set(title="Accuracy on the examples set aside", xlabel="step")
    if at.checks:
        accuracy.axvline(at.checks[at.best_check]["step"], color="grey", linestyle=":", label="kept")
        accuracy.legend()
    figure.savefig(path, dpi=100)
