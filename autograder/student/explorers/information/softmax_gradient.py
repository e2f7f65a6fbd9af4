"""The softmax gradient against finite differences of a simulated loss, and descent along each."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import INK, ORANGE, SKY, Panel, Slider, Yours, explorer, listed

STEPS, NUDGE, RACES = 15, 1e-4, 10_000
Result = tuple[float, Array]


@cache
def _noise() -> Array:
    # An evenly spread lattice of draws is far more accurate than as many random ones.
    spread = np.outer(np.sqrt([2, 3, 5]), np.arange(1, RACES + 1)) % 1
    gumbel: Array = -np.log(-np.log(spread))
    return gumbel


def _simulated_loss(logits: Array, target: Array) -> float:
    """Race the logits with Gumbel noise added. The loss is how far the true class finishes behind the winner."""
    scores = logits[:, None] + _noise()
    return float(scores.max(axis=0).mean() - target @ scores.mean(axis=1))


def _by_nudging(logits: Array, target: Array) -> Result:
    loss = _simulated_loss(logits, target)
    return loss, np.array([_simulated_loss(logits + nudge, target) - loss for nudge in NUDGE * np.eye(3)]) / NUDGE


def _descend(evaluate: Callable[[Array], Result | None], logits: Array, rate: float) -> list[Result]:
    path: list[Result] = []
    while len(path) <= STEPS and (result := evaluate(logits)):
        path.append(result)
        logits = logits - rate * result[1]
    return path


@explorer(
    "The true class is A, but the model prefers B. Which way is each logit pushed, and how hard?",
    [Panel("logit", "slope of the loss", "The gradient"), Panel("step", "loss (nats)", "Gradient descent")],
    first=Slider("logit of A", -8, 4, -1, 0.5),
    doubt=Slider("target weight on B and C", 0, 0.6, 0.1, 0.05),
    rate=Slider("step size", 0.1, 6, 0.8, 0.1),
    offset=Slider("added to every logit", 0, 900, 0, 100),
)
def draw(yours: Yours, slopes: Axes, descent: Axes, first: float, doubt: float, rate: float, offset: int) -> str:
    logits, target = np.array([first, 1.0, 0.0]) + offset, np.array([1 - doubt, doubt / 2, doubt / 2])
    truth = _descend(lambda z: _by_nudging(z, target), logits, rate)
    losses, gradient = [loss for loss, _ in truth], truth[0][1]
    slopes.vlines(range(3), 0, gradient, color=SKY, lw=50, label="finite differences")
    slopes.axhline(0, color=INK, lw=0.8)
    descent.plot(losses, color=SKY, lw=6, alpha=0.55, label="by finite differences")
    words = (
        f"Nudging each logit in a simulation gives slopes of about {listed(gradient)}, and {STEPS} steps"
        f" take the loss from {losses[0]:.2f} to {losses[-1]:.2f}."
    )
    if path := _descend(lambda z: yours("loss_and_gradient", z, target, like=(0.0, logits)), logits, rate):
        slopes.plot(path[0][1], "D", color=ORANGE, ms=9, label="yours")
        descent.plot([loss for loss, _ in path], "--", color=ORANGE, lw=2, label="yours")
        words += f" Your slopes are {listed(path[0][1])}; your loss goes from {path[0][0]:.2f} to {path[-1][0]:.2f}."
    slopes.set_xticks(range(3), [f"{name}: {logit:g}" for name, logit in zip("ABC", logits, strict=True)])
    slopes.set(xlim=(-0.6, 2.6), ylim=(-1.1, 1.4))
    slopes.legend(ncols=2).get_lines()[0].set_linewidth(8)
    descent.set(xlim=(0, STEPS), ylim=(0, 1.35 * max(losses)))
    descent.legend()
    return words
