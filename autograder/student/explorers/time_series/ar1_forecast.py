"""The student's fan chart over simulated futures of an AR(1)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .simulation import autoregress, shocks

LAST, HORIZON, FUTURES, SHOWN = 12.0, 20, 4000, 12


@explorer(
    "The series stands at 12. Where are its futures heading, and does their fan ever stop widening?",
    [Panel("steps ahead", "value", "Possible futures"), Panel("steps ahead", "variance", "Their variance")],
    phi=Slider("φ", -1, 1, 0.7, 0.05),
    c=Slider("intercept c", -4, 4, 1, 0.5),
    sigma2=Slider("innovation variance σ²", 0.25, 4, 1.5, 0.25),
)
def draw(yours: Yours, fan: Axes, spread: Axes, phi: float, c: float, sigma2: float) -> str:
    inputs = np.vstack([np.full(FUTURES, LAST), c + np.sqrt(sigma2) * shocks(HORIZON, FUTURES)])
    futures, steps = autoregress(inputs, [phi]), np.arange(HORIZON + 1)
    low, high = np.quantile(futures, [0.025, 0.975], axis=1)
    scatter = futures.var(axis=1)
    fan.fill_between(steps, low, high, color=SKY, alpha=0.35, lw=0, label="95% of futures")
    fan.add_collection(LineCollection([np.c_[steps, path] for path in futures.T[:SHOWN]], colors=INK, linewidths=0.5))
    fan.plot(steps, futures.mean(axis=1), "o", color=BLUE, ms=3.5, zorder=3, label="their mean")
    spread.plot(steps, scatter, "o", color=BLUE, ms=4, zorder=3, label="simulated")
    words = (
        f"After {HORIZON} steps, {FUTURES:,} simulated futures have mean {futures[-1].mean():.2f} and variance"
        f" {scatter[-1]:.2f}."
    )
    if forecast := yours("ar1_forecast", c, phi, sigma2, LAST, HORIZON, like=(np.zeros(HORIZON), np.zeros(HORIZON))):
        means, variances = forecast
        reach = 1.96 * np.sqrt(variances)
        fan.plot(steps[1:], means, color=ORANGE, lw=2.5, label="your mean")
        fan.plot(steps[1:], means + reach, "--", color=ORANGE, lw=2, label="your ±1.96 sd")
        fan.plot(steps[1:], means - reach, "--", color=ORANGE, lw=2)
        spread.plot(steps[1:], variances, color=ORANGE, lw=2.5, label="yours")
        below, above = np.mean(means - reach > futures[1:].T), np.mean(means + reach < futures[1:].T)
        words += (
            f" You forecast {means[-1]:.2f} and {variances[-1]:.2f}. Of the simulated values, {below:.1%} fall below"
            f" your intervals and {above:.1%} above; each should be near 2.5%."
        )
    height = high.max() - low.min()
    fan.set(xlim=(-0.4, HORIZON + 0.4), ylim=(low.min() - 0.1 * height, high.max() + 0.3 * height))
    spread.set(xlim=(-0.4, HORIZON + 0.4), ylim=(0, 1.4 * scatter.max()))
    fan.legend(ncols=2, columnspacing=1)
    spread.legend(loc="upper left")
    return words
