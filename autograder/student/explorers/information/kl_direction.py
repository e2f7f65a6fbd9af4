"""One Gaussian fitted to two modes, in each direction."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .messages import bits_sent, bits_wasted, message_from

X = np.linspace(-8, 8, 65)
MODE_SD = 0.75
SHAPES = [(mean, sd) for mean in np.linspace(-4, 4, 17) for sd in (0.6, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4)]


def _bell(mean: float, sd: float) -> Array:
    heights: Array = np.exp(-(((X - mean) / sd) ** 2) / 2)
    return heights / float(heights.sum())


@cache
def _candidates() -> tuple[Array, list[Array]]:
    """The Gaussians, and a message drawn from each."""
    bells = np.array([_bell(*shape) for shape in SHAPES])
    return bells, [message_from(bell) for bell in bells]


def _describe(index: int) -> str:
    mean, sd = SHAPES[index]
    return f"mean {mean:g} and sd {sd:g}"


@explorer(
    "One Gaussian must stand in for two modes. As they move apart, does it cover both or choose one?",
    [Panel("x", "probability", "Forward: KL(p ‖ q)"), Panel("x", "probability", "Reverse: KL(q ‖ p)")],
    gap=Slider("distance between modes", 0, 8, 6, 1),
    left=Slider("weight of left mode", 0.6, 0.9, 0.6, 0.1),
)
def draw(yours: Yours, forward: Axes, reverse: Axes, gap: int, left: float) -> str:
    p = left * _bell(-gap / 2, MODE_SD) + (1 - left) * _bell(gap / 2, MODE_SD)
    candidates, messages = _candidates()
    data = message_from(p)
    # Two trials by simulation: each candidate encodes p's message, and then p encodes each candidate's.
    trials = {
        "forward": [bits_sent(data, q).mean() for q in candidates],
        "reverse": [bits_wasted(message, q, p).mean() for q, message in zip(candidates, messages, strict=True)],
    }
    words = []
    for ax, (direction, costs) in zip((forward, reverse), trials.items(), strict=True):
        winner = int(np.argmin(costs))
        ax.fill_between(X, p, color=INK, alpha=0.35, lw=0, label="p")
        ax.plot(X, candidates[winner], color=SKY, lw=6, alpha=0.55, label="best in simulation")
        words.append(f"The {direction} trial is won by the Gaussian with {_describe(winner)}.")
        choice = yours("best_fit", p, candidates, direction, like=0)
        if choice in range(len(SHAPES)):
            ax.plot(X, candidates[int(choice)], "--", color=ORANGE, lw=2, label="yours")
            words.append("You choose the same." if choice == winner else f"Yours has {_describe(int(choice))}.")
        elif choice is not None:
            words.append(f"Your result, {choice:.3g}, is not the index of a candidate.")
        ax.set(xlim=(X[0], X[-1]), ylim=(0, 1.25 * candidates.max()))
        ax.legend()
    return " ".join(words)
