"""Prior, likelihood and posterior on a grid of weights, with the student's answers on top."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, SKY, Panel, Slider, Yours, explorer

TRUE_WEIGHTS = np.array([2.0, 1.0])
AXIS = np.linspace(-2.5, 4.5, 141)
PLANE = np.stack(np.meshgrid(AXIS, AXIS), axis=-1)
RINGS = [0.5, 2]  # nats below the peak: one and two standard deviations of a Gaussian


@cache
def _data() -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8, 2)) @ np.array([[1.0, 0.5], [0.0, 0.9]])
    return X, X @ TRUE_WEIGHTS + rng.normal(0, 0.7, size=len(X))


@cache
def _squared_errors() -> Array:
    X, y = _data()
    return np.asarray(((PLANE @ X.T - y) ** 2).sum(axis=-1))


def _rings(plane: Axes, cost: Array, name: str, colour: str, style: Any) -> None:
    plane.contour(AXIS, AXIS, cost - cost.min(), RINGS, colors=colour, linestyles=style, linewidths=1.5)
    plane.plot([], [], color=colour, ls=style, label=name)


def _draw_plane(yours: Yours, plane: Axes, lam: float, noise_var: float) -> str:
    penalty, misfit = lam * (PLANE**2).sum(axis=-1), _squared_errors() / (2 * noise_var)
    cost = penalty + misfit
    _rings(plane, penalty, "prior", INK, "--")
    _rings(plane, misfit, "likelihood", GREEN, ":")
    _rings(plane, cost, "posterior", BLUE, "-")
    peak = PLANE.reshape(-1, 2)[cost.argmin()]
    plane.plot(*peak, "o", color=BLUE, mfc="none", ms=10)
    words = f"On a grid of weights, the posterior peaks near ({peak[0]:.1f}, {peak[1]:.1f})."
    if (weights := yours("map_weights", *_data(), lam, noise_var, like=peak)) is not None:
        plane.plot(*weights, "X", color=ORANGE, ms=7, label="yours")
        words += f" Your weights are ({weights[0]:.2f}, {weights[1]:.2f}); they should sit in the small ring."
    plane.set(xlim=(-2, 4.5), ylim=(-1.5, 3.6))
    plane.legend(borderpad=0)
    return words


def _draw_prior(yours: Yours, prior: Axes, lam: float) -> str:
    w, spacing = np.linspace(-12, 12, 1201, retstep=True)
    density = np.exp(-lam * w**2)
    density /= density.sum() * spacing
    prior.fill_between(w, density, color=SKY, alpha=0.6, lw=0, label="exp(−λw²), scaled to area 1")
    words = ""
    if (variance := yours("prior_variance", lam)) is not None:
        near = w[np.abs(w) <= 4]
        bell = np.exp(-(near**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        prior.plot(near, bell, color=ORANGE, lw=2.5, label="Gaussian with your variance")
        words = f" A Gaussian with your variance, {variance:.3g}, should trace the shaded prior."
    prior.set(xlim=(-4, 4), ylim=(0, 1.35 * density.max()))
    prior.legend(loc="upper left", borderpad=0)
    return words


@explorer(
    "The prior pulls the weights towards 0 and the data pull them away. Who wins as the data get noisier?",
    [Panel("first weight", "second weight", "Two weights, eight observations"), Panel("w", "density", "The prior")],
    lam=Slider("penalty λ", 0.1, 10, 2, 0.1, log=True),
    noise_var=Slider("noise variance σ²", 0.2, 10, 2, 0.1, log=True),
)
def draw(yours: Yours, plane: Axes, prior: Axes, lam: float, noise_var: float) -> str:
    return _draw_plane(yours, plane, lam, noise_var) + _draw_prior(yours, prior, lam)
