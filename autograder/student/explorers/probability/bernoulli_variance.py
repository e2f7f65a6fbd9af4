"""The student's variance against that of long runs of flips, beside the entropy of the same runs."""

import math
from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, ORANGE, SKY, Panel, Slider, Yours, explorer

FLIPS = 2000
PERCENT = np.arange(101)
COINS = PERCENT / 100


@cache
def _measured() -> tuple[Array, Array]:
    """For each coin, the variance of a typical run, and the bits a flip needed to say which such run it was."""
    runs = np.arange(FLIPS) < (PERCENT * FLIPS // 100)[:, None]
    bits = [math.log2(math.comb(FLIPS, heads)) / FLIPS for heads in runs.sum(axis=1).tolist()]
    return runs.var(axis=1), np.array(bits)


@explorer(
    "You know only that p lies in the shaded interval. Which of those coins is the hardest to predict?",
    [Panel("p", "variance", "Variance of one flip"), Panel("p", "bits", "Entropy of one flip")],
    one_end=Slider("one end", 0, 1, 0.1, 0.01),
    other_end=Slider("other end", 0, 1, 0.35, 0.01),
)
def draw(yours: Yours, spread: Axes, entropy: Axes, one_end: float, other_end: float) -> str:
    lo, hi = sorted((one_end, other_end))
    variances, bits = _measured()
    spread.plot(COINS[::4], variances[::4], "o", color=BLUE, mfc="none", label="measured")
    entropy.plot(COINS, bits, color=GREEN, lw=2, label="measured")
    allowed = slice(round(100 * lo), round(100 * hi) + 1)
    words = (
        f"For p from {lo:.2f} to {hi:.2f}, the variance of {FLIPS:,} flips reaches {variances[allowed].max():.4f} "
        f"and their entropy {bits[allowed].max():.2f} bits a flip."
    )
    values = [yours("bernoulli_variance", p) for p in COINS.tolist()]
    if None not in values:
        spread.plot(COINS, values, color=ORANGE, lw=2, label="your variance")
        words += f" Your variance there reaches {max(values[allowed]):.4f}; its curve should pass through the rings."
    if (choice := yours("most_uncertain", lo, hi)) is not None:
        words += f" You choose p = {choice:.2f}; it should mark the highest point of both shaded parts."
    for ax, heights in ((spread, variances), (entropy, bits)):
        ax.fill_between(COINS[allowed], heights[allowed], color=SKY, alpha=0.5)
        if choice is not None:
            ax.vlines(choice, 0, 1.05 * heights.max(), color=ORANGE, ls="--", lw=2, label="your choice")
        ax.set(xlim=(-0.03, 1.03), ylim=(0, 1.35 * heights.max()))
        ax.legend(loc="upper left", ncols=2, borderpad=0)
    return words
