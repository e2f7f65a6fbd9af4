"""The student's log-likelihood against the rate at which simulated coins repeat the data."""

import math
from functools import cache, lru_cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer

MOST_FLIPS, RUNS, ENOUGH_RUNS = 200, 4000, 50
CANDIDATES = np.linspace(0.005, 0.995, 199)


@cache
def _noise() -> Array:
    """The first row is the observed coin; the others are runs of the simulated ones."""
    return np.random.default_rng(0).random((1 + RUNS, MOST_FLIPS), dtype=np.float32)


@lru_cache(maxsize=64)
def _matching_runs(k: int, n: int) -> Array:
    """For each candidate p, how many runs of n flips hold exactly k heads. A draw below p is a head."""
    draws = np.pad(np.sort(_noise()[1:, :n]), ((0, 0), (1, 1)), constant_values=(0, 1))
    at_least, more = (np.sort(draws[:, place]).searchsorted(CANDIDATES) for place in (k, k + 1))
    return np.asarray(at_least - more)


@explorer(
    "You flip ten times as often and see about the same share of heads. What happens to the likelihood's peak?",
    [Panel("candidate p", "nats", "Log-likelihood"), Panel("candidate p", "likelihood ÷ its peak", "Which p fit?")],
    n=Slider("flips n", 5, MOST_FLIPS, 10, 5),
    bias=Slider("the coin's true p", 0, 1, 0.7, 0.05),
)
def draw(yours: Yours, logs: Axes, relative: Axes, n: int, bias: float) -> str:
    k = int((_noise()[0, :n] < bias).sum())
    runs = _matching_runs(k, n)
    seen = runs >= ENOUGH_RUNS
    # The runs with k heads are shared equally among all the orders in which those heads can come.
    simulated = np.log(runs[seen] / RUNS) - math.log(math.comb(n, k))
    logs.plot(CANDIDATES[seen][::3], simulated[::3], "o", color=BLUE, mfc="none", label="simulated")
    relative.fill_between(CANDIDATES, runs / runs.max(), color=SKY, alpha=0.6, lw=0, label="simulated")
    relative.vlines(bias, 0, 1.05, color=INK, ls=":", label="true p")
    plausible = CANDIDATES[runs >= runs.max() / 2]
    words = (
        f"The coin gave {k} heads in {n}. Simulated coins with p from {plausible[0]:.2f} to {plausible[-1]:.2f} "
        "repeat that at least half as often as the best one does."
    )
    with_ends = [0.0, *CANDIDATES.tolist(), 1.0]
    values = [yours("log_likelihood", p, k, n) for p in with_ends]
    if None not in values:
        peak = np.nanmax(values)
        logs.plot(with_ends, values, color=ORANGE, lw=2, label="yours")
        relative.plot(with_ends, np.exp(np.array(values) - peak), color=ORANGE, lw=2, label="yours")
        words += f" Your log-likelihood reaches {peak:.2f}; it should follow the rings, and plunge beyond them."
    if (best := yours("mle", k, n)) is not None:
        relative.plot(best, 1.06, "v", color=ORANGE, ms=9, label="your mle")
        words += f" Your estimate is {best:.3f}; its arrow should point at the peak."
    logs.set(xlim=(-0.03, 1.03), ylim=(simulated.max() - 8, simulated.max() + 3))
    relative.set(xlim=(-0.03, 1.03), ylim=(0, 1.4), yticks=[0, 0.5, 1])
    for ax in (logs, relative):
        ax.legend(loc="upper left", ncols=2, borderpad=0)
    return words
