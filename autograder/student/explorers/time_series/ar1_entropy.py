"""An AR(1) beside white noise, with entropies and R² measured on simulated paths."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, Menu, Panel, Slider, Yours, explorer
from .simulation import autoregress, shocks

PHIS = np.linspace(-0.95, 0.95, 39)
STEPS, SHOWN = 20_000, 120
MATCHES = ("marginal variance", "innovation variance")


def _binned_bits(values: Array) -> float:
    """The number of yes-or-no questions that it takes, on average, to place a value in a narrow bin."""
    bins = ((values - values.min()) / 0.1).astype(int)
    return float(np.log2(len(bins) / np.bincount(bins)[bins]).mean())


@cache
def _measured() -> tuple[Array, Array, dict[str, Array], Array]:
    """For each phi, with unit shocks: a path, its spread, its gap to either white noise, and its R²."""
    noise = shocks(STEPS)
    paths = autoregress(np.tile(noise[:, None], len(PHIS)), [PHIS])
    errors = paths[1:] - PHIS * paths[:-1]
    spreads, rates = paths.std(axis=0), np.array([_binned_bits(each) for each in errors.T])
    wide = np.array([_binned_bits(spread * noise) for spread in spreads])
    gaps = dict(zip(MATCHES, (wide - rates, _binned_bits(noise) - rates), strict=True))
    return paths[2 * SHOWN : 3 * SHOWN].copy(), spreads, gaps, 1 - errors.var(axis=0) / spreads**2


@explorer(
    "Two series have the same spread, and one of them remembers its past. How many bits a step is that memory worth?",
    [
        Panel("time", "value", "Two paths"),
        Panel("φ", "bits a step", "Entropy-rate gap"),
        Panel("φ", "R²", "Variance explained"),
    ],
    phi=Slider("φ", -0.95, 0.95, 0.8, 0.05),
    sigma2=Slider("innovation variance σ²", 0.25, 4, 2, 0.25),
    match=Menu("noise with equal", MATCHES),
)
def draw(yours: Yours, series: Axes, gap: Axes, explained: Axes, phi: float, sigma2: float, match: str) -> str:
    paths, spreads, gaps, r2 = _measured()
    here, scale = int(np.abs(PHIS - phi).argmin()), np.sqrt(sigma2)
    spread = scale * spreads[here]
    series.plot(shocks(SHOWN) * (spread if match == MATCHES[0] else scale), color=INK, lw=0.6, label="white noise")
    series.plot(scale * paths[:, here], color=BLUE, lw=1.6, zorder=1, label="AR(1)")
    for ax, measured in ((gap, gaps[match]), (explained, r2)):
        ax.plot(PHIS, measured, "o", color=BLUE, ms=3, zorder=3, label="simulated")
        ax.plot(phi, measured[here], "o", color=GREEN, mfc="none", ms=11, mew=1.5)
    words = (
        f"The simulated AR(1) has variance {spread**2:.2f} and R² {r2[here]:.2f}. Its entropy rate is"
        f" {abs(gaps[match][here]):.2f} bits below that of white noise with the same {match}."
    )
    results = [yours("ar1_predictability", each, sigma2, like=(0.0, 0.0, 0.0)) for each in PHIS.round(2).tolist()]
    if all(results):
        variances, bits, shares = np.array(results).T
        series.hlines(np.sqrt(variances[here]) * np.array([-2, 2]), 0, SHOWN, ORANGE, "--", label="your ±2 sd")
        gap.plot(PHIS, bits, color=ORANGE, lw=2.5, label="yours" if match == MATCHES[0] else "yours (marginal)")
        explained.plot(PHIS, shares, color=ORANGE, lw=2.5, label="yours")
        words += (
            f" You give variance {variances[here]:.2f}, R² {shares[here]:.2f} and, for equal marginal variance,"
            f" a gap of {bits[here]:.2f} bits."
        )
    series.set(xlim=(0, SHOWN), ylim=(-4 * spread, 6.5 * spread))
    gap.set(xlim=(-1.05, 1.05), ylim=(-0.15, 1.95), yticks=[0, 1], xticks=[-1, 0, 1])
    explained.set(xlim=(-1.05, 1.05), ylim=(-0.08, 1.05), yticks=[0, 1], xticks=[-1, 0, 1])
    series.legend(loc="upper left")
    gap.legend(loc="upper center")
    return words
