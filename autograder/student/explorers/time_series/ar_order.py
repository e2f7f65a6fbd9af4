"""The fingerprints of AR, MA and ARMA series, and how often three rules find the order of an AR(2)."""

from functools import cache
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from numpy.lib.stride_tricks import sliding_window_view

from ...datasets import load_series
from ...values import Array
from .. import BLUE, ORANGE, SKY, Menu, Panel, Slider, Yours, explorer, listed
from .simulation import autoregress, shocks

LENGTH, RUNS, MOST_LAGS = 600, 200, 20
MODELS = {"AR(2)": ([0.5, 0.3], 0.0), "MA(1)": ([], 0.8), "ARMA(1, 1)": ([0.7], 0.6)}
LEVEL = 5.0  # away from zero, so that a forgotten mean or intercept shows


def _fingerprint(series: Array) -> tuple[Array, Array]:
    """Both correlations by way of the correlation matrix of neighbouring values, and its inverse."""
    matrix = np.corrcoef(sliding_window_view(series, MOST_LAGS + 1).T)
    # Row k of the inverse Cholesky factor is what remains of value k once all before it are accounted for.
    rows = np.linalg.inv(np.linalg.cholesky(matrix))
    return matrix[0, 1:], -rows[1:, 0] / np.sqrt(np.cumsum(rows[:, 0] ** 2)[1:])


@cache
def _process(name: str) -> tuple[Array, Array, Array]:
    """A series for the student's functions, and the two correlations to expect of it."""
    if name not in MODELS:
        series = load_series(name)[1]
        return series, *_fingerprint(series)
    coefficients, echo = MODELS[name]
    noise = shocks(15_000)
    series = LEVEL + autoregress(noise[1:] + echo * noise[:-1], coefficients)
    return series[-LENGTH:], *_fingerprint(series)


@cache
def _many_pacfs() -> Array:
    runs = autoregress(shocks(LENGTH + MOST_LAGS, RUNS), MODELS["AR(2)"][0])
    return np.array([_fingerprint(run)[1] for run in runs.T])


def _bic_orders(lags: int) -> Array:
    # Each further lag leaves a share 1 − pacf² of the residual variance, and pays log n for it.
    changes = LENGTH * np.log1p(-(_many_pacfs()[:, :lags] ** 2)) + np.log(LENGTH)
    return np.asarray(np.c_[np.zeros(RUNS), changes.cumsum(axis=1)].argmin(axis=1))


def _right_share(yours: Yours, lags: int, z: float) -> float:
    return float(np.mean([yours("ar_order", pacf[:lags], LENGTH, z) == 2 for pacf in _many_pacfs()]))


def _draw_rules(yours: Yours, ax: Axes, lags: int) -> str:
    bands = (1.96, NormalDist().inv_cdf(1 - 0.025 / lags))
    # Lag 2 is far outside either band, so a run goes wrong only through its loudest idle lag.
    loudest = np.sqrt(LENGTH * (_many_pacfs()[:, 2:lags] ** 2).max(axis=1))
    shares = [1 - np.mean(loudest > z) for z in bands] + [np.mean(_bic_orders(lags) == 2)]
    ax.bar(range(3), 100 * np.array(shares), 0.6, color=SKY, alpha=0.6, label="simulated")
    for place, share in enumerate(shares):
        ax.text(place, 100 * share + 6, f"{share:.0%}", ha="center")
    words = (
        f" Of {RUNS} AR(2) series, the order is found in {shares[0]:.0%} with z = 1.96, in {shares[1]:.0%} with"
        f" Bonferroni's z = {bands[1]:.2f}, and in {shares[2]:.0%} by BIC."
    )
    plain, strict = yours.remember(lags, lambda: [_right_share(yours, lags, z) for z in bands])
    if "ar_order" not in yours.notes:
        ax.plot([100 * plain, 100 * strict], "D", color=ORANGE, ms=7, label="yours")
        words += f" With those two bands your rule finds it in {plain:.0%} and {strict:.0%}."
    ax.set(xlim=(-0.5, 2.5), ylim=(0, 135), yticks=[0, 50, 100])
    ax.set_xticks(range(3), ["z = 1.96", "Bonferroni", "BIC"], fontsize=9)
    ax.legend(loc="upper center", ncols=2, columnspacing=0.6, handlelength=1, handletextpad=0.4)
    return words


@explorer(
    "Which plot cuts off for an autoregression, and does looking at more lags make its order easier to find?",
    [
        Panel("lag", "correlation", "ACF"),
        Panel("lag", "partial correlation", "PACF"),
        Panel("rule", "right (%)", "Finding an AR(2)'s order"),
    ],
    process=Menu("series", [*MODELS, "sunspots"]),
    lags=Slider("lags inspected", 3, MOST_LAGS, 10, 1),
)
def draw(yours: Yours, acf: Axes, pacf: Axes, rules: Axes, process: str, lags: int) -> str:
    series, *expected = _process(process)
    form, steps = np.zeros(lags), np.arange(1, lags + 1)
    found = yours.remember(
        (process, lags), lambda: [yours(name, series, lags, like=form) for name in ("sample_acf", "pacf_ols")]
    )
    label = "long run" if process in MODELS else "another estimate"
    for ax, truth, theirs in zip((acf, pacf), expected, found, strict=True):
        ax.vlines(steps, 0, truth[:lags], BLUE, lw=3, label=label)
        if theirs is not None:
            ax.plot(steps, theirs, "o", color=ORANGE, ms=5, label="yours")
        ax.set(
            xlim=(0.3, lags + 0.7),
            ylim=(min(truth.min(), 0) - 0.2, 1.15),
            yticks=[0, 1],
            xticks=range(1, lags + 1, 1 + lags // 5),
        )
    band = 1.96 * len(series) ** -0.5
    pacf.axhspan(-band, band, color=SKY, alpha=0.3, lw=0, zorder=0, label="95% band")
    words = f"For {process}, the ACF should begin near {listed(expected[0][:3])}"
    words += f" and the PACF near {listed(expected[1][:3])}."
    for name, theirs in zip(("ACF", "PACF"), found, strict=True):
        if theirs is not None:
            words += f" Your {name} begins {listed(theirs[:3], '.3f')} and ends at {theirs[-1]:.3f}."
    if found[1] is not None and (order := yours("ar_order", found[1], len(series), 1.96)) is not None:
        pacf.axvline(order + 0.5, ymax=0.55, color=ORANGE, ls="--", label="your cut-off")
        words += f" From {len(series)} values and {lags} lags, your functions choose order {order:g}."
    pacf.legend(borderpad=0)
    return words + _draw_rules(yours, rules, lags)
