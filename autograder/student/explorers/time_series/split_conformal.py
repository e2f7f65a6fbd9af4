"""Conformal coverage over many calibration sets, under drift, and on Treasury-bill rates."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes

from ...datasets import load_series
from ...values import Array
from .. import BLUE, INK, ORANGE, RED, SKY, Panel, Slider, Yours, explorer
from .simulation import shocks

SETS, LARGEST, QUARTERS = 300, 200, 40
SCALES = np.linspace(0.5, 3, 11)


@cache
def _rate_changes() -> tuple[Array, Array]:
    years, rates = load_series("tbill")
    return years[1:], np.diff(rates).round(2)


def _percent_within(radii: Array) -> Array:
    """The exact chance that standard normal noise falls within each radius."""
    return np.array([100 * math.erf(radius / math.sqrt(2)) for radius in radii])


def _draw_luck(yours: Yours, ax: Axes, n: int, alpha: float) -> tuple[float | None, str]:
    """Also returns the student's typical radius."""
    sets, edges = shocks(SETS, LARGEST)[:, :n], np.linspace(0, 100, 51)
    naive = _percent_within(np.quantile(np.abs(sets), 1 - alpha, axis=1))
    counts = np.histogram(naive, edges)[0]
    ax.stairs(counts, edges, fill=True, color=SKY, alpha=0.6, label="plain quantile")
    ax.axvline(100 * (1 - alpha), ymax=0.72, color=INK, ls=":", label="target")
    ax.set(xlim=(naive.min() - 3, 100.5), ylim=(0, 2 * counts.max()), yticks=[])
    words = f"Over {SETS} calibration sets, a plain quantile covers {naive.mean():.1f}% on average."
    radii = yours.remember((n, alpha), lambda: [yours("conformal_radius", each, alpha) for each in sets])
    if None in radii:
        return None, words
    covered = _percent_within(np.array(radii))
    theirs = np.histogram(covered.clip(0), edges)[0]
    ax.stairs(theirs, edges, color=ORANGE, lw=2, label="yours")
    ax.set_ylim(0, max(2 * counts.max(), 1.4 * theirs.max()))
    ax.plot(covered.mean(), 0.05 * counts.max(), "D", color=ORANGE)
    words += f" Your radius covers {covered.mean():.1f}% (the diamond); the target is {1 - alpha:.0%}."
    return float(np.median(radii)), words


def _draw_drift(yours: Yours, ax: Axes, radius: float | None, alpha: float) -> str:
    ideal = NormalDist().inv_cdf(1 - alpha / 2)
    ax.plot(SCALES, _percent_within(ideal / SCALES), color=BLUE, label="ideal radius")
    ax.set(xlim=(0.4, 3.1), ylim=(0, 104), yticks=[0, 50, 90], xticks=[1, 2, 3])
    shares = [yours("coverage", scale * shocks(2000), ideal if radius is None else radius) for scale in SCALES]
    if None in shares:
        return ""
    ax.plot(SCALES, 100 * np.array(shares), "o", color=ORANGE, ms=5, label="yours")
    return f" If the noise then triples, your coverage is {shares[-1]:.0%}."


def _draw_rates(yours: Yours, ax: Axes, start: int, alpha: float) -> str:
    years, changes = _rate_changes()
    first = int(np.searchsorted(years, start))
    cut = first + QUARTERS
    ax.axvspan(years[first], years[cut], ymax=0.9, color=SKY, alpha=0.25, lw=0)
    ax.plot(years, changes, color=BLUE, lw=0.8)
    ax.set(xlim=(years[0], years[-1]), ylim=(-6.2, 6), xticks=[1960, 1980, 2000], yticks=[-4, 0, 4])
    radius = yours("conformal_radius", changes[first:cut], alpha)
    if radius is None:
        return ""
    ax.plot(years[[cut, -1]], [[-radius, radius]] * 2, "--", color=ORANGE, lw=2, zorder=3)
    missed = (years >= years[cut]) & (np.abs(changes) > radius)
    ax.plot(years[missed], changes[missed], "x", color=RED, ms=4)
    words = (
        f" Calibrated on the shaded decade, your dashed band of ±{radius:.2f} points misses {missed.sum()} of the"
        f" {len(years) - cut} later T-bill changes (crosses)."
    )
    if (share := yours("coverage", changes[first:cut], radius)) is not None:
        ax.text(years[0] + 1, 5.2, f"shaded decade: {share:.1%} covered", size=9)
        words += f" You find that it covers {share:.1%} of the decade itself."
    return words


@explorer(
    "You ask for 90% coverage. Do you get it from every calibration set, and after the world changes?",
    [
        Panel("true coverage (%)", "calibration sets", "The luck of calibration"),
        Panel("later noise ÷ earlier noise", "coverage (%)", "Drift"),
        Panel("year", "quarterly change (points)", "US T-bill rate"),
    ],
    n=Slider("calibration residuals n", 9, LARGEST, 20, 1),
    alpha=Slider("miss rate α", 0.05, 0.3, 0.1, 0.05),
    start=Slider("T-bill calibration starts", 1960, 1990, 1960, 5),
)
def draw(yours: Yours, luck: Axes, drift: Axes, rates: Axes, n: int, alpha: float, start: int) -> str:
    radius, words = _draw_luck(yours, luck, n, alpha)
    words += _draw_drift(yours, drift, radius, alpha) + _draw_rates(yours, rates, start, alpha)
    luck.legend(loc="upper left")
    drift.legend(loc="lower left")
    return words
