"""Draw a curve of the student's results, including those that are not finite."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import ORANGE


def plot_yours(ax: Axes, x: Array, results: Any) -> None:
    """Infinities are marked along the top edge, and NaNs along the bottom. None draws nothing."""
    if results is None or any(result is None for result in results):
        return
    y = np.array(results, dtype=float)
    ax.plot(x, y, "--", color=ORANGE, lw=2, label="yours")
    edge = ax.get_xaxis_transform()
    for where, height, marker, name in ((y == np.inf, 0.98, "^", "inf"), (np.isnan(y), 0.03, "X", "NaN")):
        if where.any():
            heights = np.full(where.sum(), height)
            ax.plot(x[where], heights, marker, color=ORANGE, transform=edge, clip_on=False, label=f"yours: {name}")
