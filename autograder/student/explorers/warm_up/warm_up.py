"""The Nile's years above a threshold, and the student's share beside the years in order of size."""

import numpy as np
from matplotlib.axes import Axes

from ...datasets import load_series
from .. import BLUE, GREEN, ORANGE, Panel, Slider, Yours, explorer

LEVELS = range(400, 1401, 100)


@explorer(
    "In what share of the years was the Nile's flow above the line?",
    [Panel("year", "flow (10⁸ m³)", "The Nile at Aswan"), Panel("threshold", "share of years", "Years above it")],
    threshold=Slider("threshold", 400, 1400, 1100, 20),
)
def draw(yours: Yours, river: Axes, shares: Axes, threshold: int) -> str:
    years, flow = load_series("nile")
    river.plot(years, flow, ".", color=BLUE)
    river.plot(years[[0, -1]], [threshold, threshold], color=GREEN, lw=2)
    river.set(ylim=(380, 1420))
    ranked = np.sort(flow)
    shares.step([400, *ranked, 1400], [*np.linspace(1, 0, len(flow) + 1), 0], where="post", color=BLUE, label="counted")
    words = f"{len(flow) - ranked.searchsorted(threshold, 'right')} of the {len(flow)} years are above {threshold}."
    theirs = [yours("share_above", flow, level) for level in (*LEVELS, threshold)]
    if None not in theirs:
        shares.plot([*LEVELS, threshold], theirs, "o", color=ORANGE, label="yours")
        words += f" Your function says {theirs[-1]:.2f}; its dots should lie on the steps."
    shares.set(xlim=(380, 1420), ylim=(-0.05, 1.1))
    shares.legend()
    return words
