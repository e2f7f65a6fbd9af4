"""Both directions of the divergence between two coins, against simulated tosses."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import GREEN, ORANGE, SKY, Panel, Slider, Yours, explorer
from .messages import bits_wasted, message_from

WHOLE = np.array([0, 1e-12, 0.001, 0.005, 0.01, *np.linspace(0.025, 0.975, 39), 0.99, 0.995, 0.999, 1 - 1e-12, 1])


def _coin(heads: float) -> Array:
    return np.array([heads, 1 - heads])


@cache
def _tosses(heads: float) -> Array:
    return message_from(_coin(heads))


def _waste(true: float, believed: float) -> float:
    if believed in (0, 1) and true != believed:
        return np.inf  # the toss that the code has no word for may be too rare for a simulation to meet
    return float(bits_wasted(_tosses(true), _coin(true), _coin(believed)).mean())


def _panel(yours: Yours, ax: Axes, p: float, qs: Array) -> None:
    ax.plot(qs, [_waste(p, q) for q in qs], color=SKY, lw=6, alpha=0.55, label="KL(p ‖ q), simulated")
    ax.plot(qs, [_waste(q, p) for q in qs], ":", color=GREEN, lw=2.5, label="KL(q ‖ p), simulated")
    if (curve := yours("kl_curve", p, qs, like=qs)) is not None:
        ax.plot(qs, curve, "--", color=ORANGE, lw=2, label="yours")


@explorer(
    "A model grows ever more certain that heads cannot happen. In which direction is there a limit to the cost?",
    [Panel("q", "bits", "Every model"), Panel("q", "bits", "Towards the edge", xscale="log")],
    p=Slider("true chance of heads p", 0, 1, 0.6, 0.05),
    depth=Slider("powers of ten shown", 3, 30, 18, 3),
)
def draw(yours: Yours, whole: Axes, edge: Axes, p: float, depth: int) -> str:
    _panel(yours, whole, p, WHOLE)
    whole.set(xlim=(-0.03, 1.03), ylim=(-0.6, 6))
    whole.legend(loc="upper center")

    smallest = 10.0**-depth
    _panel(yours, edge, p, np.geomspace(smallest, 0.5, 25))
    forward, reverse = _waste(p, smallest), _waste(smallest, p)
    top = 1.1 * max(forward, 5)
    edge.set_xticks(np.geomspace(smallest, 1, 4))
    edge.set(xlim=(smallest, 1), ylim=(-0.1 * top, top))

    words = (
        f"At q = {smallest:g}, simulated tosses of the true coin waste {forward:.2f} bits each in the model's code;"
        f" the other way round they waste {reverse:.2f}."
    )
    if (curve := yours("kl_curve", p, np.array([smallest, 0]), like=np.zeros(2))) is not None:
        words += (
            f" Your value there is {curve[0]:.2f}, and at q = 0 it is {curve[1]:.2f}. Your dashed curve should follow"
            " the broad one in both panels, even where that leaves them."
        )
    return words
