"""One Kalman cycle against a simulation, and the student's filter on the Nile."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...datasets import load_series
from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, SKY, Panel, Slider, Yours, explorer

MEAN, VAR, READING = 10.0, 4.0, 13.0
NILE_UNIT = 7500.0  # one unit of variance on the sliders, in the river's own units


@cache
def _noise() -> Array:
    return np.random.default_rng(0).normal(size=(2, 40_000))


@cache
def _nile() -> tuple[Array, Array]:
    return load_series("nile")


def _bell(x: Array, mean: float, var: float) -> Any:
    return np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)


def _filtered(yours: Yours, flow: Array, q: float, r: float) -> list[float]:
    state, levels = (float(flow[0]), r), []
    for reading in flow.tolist():
        if step := yours("kalman_step", state[0], state[1], q, r, reading, like=(0.0, 0.0, 0.0)):
            state = step
            levels.append(step[0])
    return levels


@explorer(
    "The sensor reads 13 and you expected 10. As the sensor gets noisier, where does your belief end up?",
    [Panel("level", "density", "One cycle"), Panel("year", "flow (10⁸ m³)", "The Nile at Aswan")],
    q=Slider("process noise q", 0.01, 20, 1, 0.1, log=True),
    r=Slider("sensor noise r", 0.2, 20, 2, 0.1, log=True),
)
def draw(yours: Yours, cycle: Axes, river: Axes, q: float, r: float) -> str:
    # The truth needs no filter: simulate many worlds, and weight each by how well it explains the reading.
    levels = MEAN + np.sqrt(VAR) * _noise()[0] + np.sqrt(q) * _noise()[1]
    weights = _bell(levels, READING, r)
    x = np.linspace(2, 20, 200)
    edges = np.linspace(2, 20, 73)
    posterior = np.histogram(levels, edges, weights=weights, density=True)[0]
    cycle.stairs(posterior, edges, fill=True, color=SKY, alpha=0.6, label="simulated posterior")
    cycle.stairs(np.histogram(levels, edges, density=True)[0], edges, color=INK, label="prior")
    cycle.plot(x, _bell(x, READING, r), ":", color=GREEN, label="measurement")
    words = (
        f"Among simulated worlds that explain the reading, the mean level is {np.average(levels, weights=weights):.2f}."
    )
    if step := yours("kalman_step", MEAN, VAR, q, r, READING, like=(0.0, 0.0, 0.0)):
        cycle.plot(x, _bell(x, step[0], step[1]), color=ORANGE, lw=2.5, label="yours")
        words += (
            f" Your filter says {step[0]:.2f} and variance {step[1]:.2f}, with gain {step[2]:.2f}; its curve should"
            " trace the shaded one."
        )
    cycle.set(xlim=(2, 20), ylim=(0, 1.45 * posterior.max()))
    cycle.legend(loc="upper left")

    years, flow = _nile()
    river.plot(years, flow, ".", color=BLUE, ms=4, label="measured")
    track = _filtered(yours, flow, q * NILE_UNIT, r * NILE_UNIT)
    river.plot(years[: len(track)], track, color=ORANGE, lw=2, label="your filter" if track else None)
    river.set(ylim=(400, 1600))
    river.legend()
    return words + " On the Nile, a larger q makes the filter follow each year; a larger r makes it smooth."
