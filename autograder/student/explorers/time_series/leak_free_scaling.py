"""Move the future of the CO₂ record, and see whose past moves with it."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...datasets import load_series
from ...values import Array
from .. import BLUE, INK, ORANGE, PURPLE, SKY, Panel, Slider, Yours, explorer

BLOCK = 87  # months; the record holds six blocks, and each fold tests on the block after its training part


@cache
def _co2() -> tuple[Array, Array]:
    return load_series("co2")


def _leaky(series: Array) -> Array:
    return np.asarray((series - series.mean()) / series.std())


@explorer(
    "Suppose the test years had turned out differently. Should the scaled training data change?",
    [Panel("year", "CO₂ (ppm)", "Mauna Loa: one rolling fold"), Panel("year", "scaled value", "The training part")],
    shift=Slider("move the future (ppm)", -30, 30, 20, 2),
    fold=Slider("fold", 1, 5, 2, 1),
)
def draw(yours: Yours, record: Axes, training: Axes, shift: float, fold: int) -> str:
    years, ppm = _co2()
    cut, end = fold * BLOCK, (fold + 1) * BLOCK
    real = ppm[:end]
    moved = real + shift * (np.arange(end) >= cut)
    record.axvspan(years[cut], years[end - 1], ymax=0.82, color=SKY, alpha=0.2, lw=0, label="test years")
    record.plot(years, ppm, color=INK, lw=0.6, label="as measured")
    record.plot(years[:end], moved, color=BLUE, lw=1, zorder=3, label="future moved")

    before, after = _leaky(real)[:cut], _leaky(moved)[:cut]
    training.plot(years[:cut], before, ":", color=PURPLE, lw=1, label="leaky, real future")
    training.plot(years[:cut], after, color=PURPLE, lw=1.2, label="leaky, moved")
    words = (
        f"Moving the test years by {shift:+.0f} ppm moves the leaky pipeline's training values by up to"
        f" {np.abs(after - before).max():.2f}."
    )
    form = (np.zeros(cut), np.zeros(BLOCK), 0.0, 0.0)
    first, second = (yours("split_scale", series, cut, like=form) for series in (real, moved))
    if first and second:
        train, test, mean, sd = second
        restored = np.r_[train, test] * sd + mean
        record.plot(years[:end], restored, color=ORANGE, lw=3.5, label="yours, scaled back")
        training.plot(years[:cut], train, color=ORANGE, lw=3, zorder=1, label="yours, moved")
        training.plot(years[:cut], first[0], "--", color=BLUE, lw=0.8, label="yours, real future")
        words += (
            f" Yours move by up to {np.abs(train - first[0]).max():.2f}, and have mean {round(train.mean(), 2) + 0:.2f}"
            f" and standard deviation {train.std():.3f}; those three should be 0, 0 and 1. Scaled back with your"
            " mean and sd, both parts should lie on the moved series. They are within"
            f" {np.abs(restored - moved).max():.2f} ppm of it."
        )
    record.set(xlim=(years[0], years[-1]), ylim=(280, 435))
    training.set(xlim=(years[0], years[cut]), ylim=(-2.8, 4.2))
    record.legend(loc="upper left", ncols=2, columnspacing=1)
    training.legend(loc="upper left", ncols=2, columnspacing=0.8, handlelength=1.5)
    return words
