"""Many polynomial fits overlaid, and the student's split of their error against the error on new data."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, SKY, Menu, Panel, Slider, Yours, explorer

POINTS, FITS, SHOWN, HIGHEST = 30, 200, 12, 7
GRID = np.linspace(-0.9, 0.9, 37)
TRUTH = np.sin(np.pi * GRID)
FRESH, BOOTSTRAP = "fresh data sets", "bootstrap resamples"


class Draws(NamedTuple):
    x: Array
    noise: Array
    resamples: Array
    new_noise: Array


@cache
def _draws() -> Draws:
    rng = np.random.default_rng(0)
    size = FITS * POINTS
    resamples = rng.integers(POINTS, size=(FITS, POINTS))
    return Draws(rng.uniform(-1, 1, size), rng.normal(size=size), resamples, rng.normal(size=(FITS, len(GRID))))


def _data(source: str, noise_sd: float) -> tuple[Array, Array, Array]:
    """All the data sets end to end, and each fit's indices into them. The bootstrap uses only the first set."""
    x, noise, resamples, _ = _draws()
    rows = resamples if source == BOOTSTRAP else np.arange(x.size).reshape(FITS, POINTS)
    return x, np.sin(np.pi * x) + noise_sd * noise, rows


@lru_cache(maxsize=8)
def _fits(source: str, noise_sd: float) -> Array:
    """Indexed by degree, fit and grid point. Each degree adds the projection on one more orthogonal polynomial."""
    x, y, rows = _data(source, noise_sd)
    places = np.hstack([x[rows], np.tile(GRID, (FITS, 1))])

    def along(values: Array, direction: Array) -> Array:
        at_data = direction[:, :POINTS]
        return np.asarray(direction * ((values[:, :POINTS] * at_data).sum(axis=1) / (at_data**2).sum(axis=1))[:, None])

    basis = [np.ones_like(places)]
    for _ in range(HIGHEST):
        raised = places * basis[-1]
        basis.append(raised - sum(along(raised, earlier) for earlier in basis[-2:]))
    return np.cumsum([along(y[rows], each)[:, POINTS:] for each in basis], axis=0)


def _curves(predictions: Array) -> list[Array]:
    return [np.column_stack([GRID, row]) for row in predictions]


def _draw_fits(yours: Yours, curves: Axes, source: str, noise_sd: float, degree: int) -> str:
    x, y, rows = _data(source, noise_sd)
    shown = _fits(source, noise_sd)[degree, :SHOWN]
    curves.add_collection(LineCollection(_curves(shown), colors=SKY, linewidths=4, alpha=0.35, label="fits"))
    used = SHOWN * POINTS
    theirs = yours("bootstrap_predictions", x[:used], y[:used], rows[:SHOWN], degree, GRID, like=shown)
    if theirs is not None:
        curves.add_collection(LineCollection(_curves(theirs), colors=ORANGE, linewidths=0.9, label="your fits"))
    curves.plot(GRID, TRUTH, "--", color=GREEN, lw=2.5, label="truth")
    curves.plot(x[:POINTS], y[:POINTS], ".", color=INK, label="first data set")
    curves.set(xlim=(-1.05, 1.05), ylim=(-2, 2.6))
    curves.legend(loc="upper left", ncols=2, borderpad=0)
    return "" if theirs is None else f" Your fits are within {np.abs(theirs - shown).max():.2f} of the broad ones."


def _draw_errors(yours: Yours, errors: Axes, source: str, noise_sd: float, degree: int) -> str:
    fits = _fits(source, noise_sd)
    measured = ((fits - (TRUTH + noise_sd * _draws().new_noise)) ** 2).mean(axis=(1, 2))
    errors.plot(measured, "o", color=BLUE, mfc="none", ms=9, label="error on new data")
    errors.vlines(degree, 0, measured[0], color=INK, lw=0.8)
    words = (
        f"Over {FITS} {source}, degree {degree} has a mean squared error of {measured[degree]:.3f} on new "
        f"observations; degree {measured.argmin()} does best."
    )
    parts = [yours("bias_variance", each, TRUTH, noise_sd**2, like=(0.0, 0.0, 0.0)) for each in fits]
    if None not in parts:
        for values, name, style in zip(
            np.transpose(parts), ("bias²", "variance", "total"), ("v--", "^:", ".-"), strict=True
        ):
            errors.plot(values, style, color=ORANGE, ms=5, label=f"your {name}")
        bias2, variance, total = parts[degree]
        words += (
            f" You find bias² {bias2:.4f}, variance {variance:.4f} and total {total:.3f};"
            " your totals should pass through the rings."
        )
    errors.set(xlim=(-0.4, HIGHEST + 0.4), ylim=(-0.02, 1.35 * measured[0]), xticks=range(HIGHEST + 1))
    errors.legend(loc="upper left", ncols=2, borderpad=0, columnspacing=1)
    return words


@explorer(
    "A higher degree always fits the training data at least as well. Does it also predict new data better?",
    [
        Panel("x", "y", f"The first {SHOWN} fits"),
        Panel("degree", "squared error", "Error against degree"),
    ],
    degree=Slider("degree", 0, HIGHEST, 5, 1),
    noise_sd=Slider("noise σ", 0.1, 0.8, 0.3, 0.05),
    source=Menu("fit to", [FRESH, BOOTSTRAP]),
)
def draw(yours: Yours, curves: Axes, errors: Axes, degree: int, noise_sd: float, source: str) -> str:
    fits = _draw_fits(yours, curves, source, noise_sd, degree)
    return _draw_errors(yours, errors, source, noise_sd, degree) + fits
