"""Entropy against a count of the messages that a source is likely to produce."""

import math

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, SKY, Panel, Slider, Yours, explorer
from .curves import plot_yours

LENGTH = 10**9
LETTERS = "ABCDEFGH"


def _source(first: float, outcomes: int) -> Array:
    return np.append(first, np.full(outcomes - 1, (1 - first) / (outcomes - 1)))


def _shares(source: Array) -> Array:
    """Bits per symbol to number all long messages in these proportions: a multinomial coefficient, split by letter."""
    orderings = np.array([math.lgamma(count + 1) for count in source * LENGTH])
    shares: Array = (source * math.lgamma(LENGTH + 1) - orderings) / (LENGTH * math.log(2))
    return shares


@explorer(
    "As A becomes more likely, when is the source hardest to predict, and which outcomes supply the uncertainty?",
    [Panel("outcome", "probability, or bits", "Each outcome's share"), Panel("probability of A", "bits", "The total")],
    first=Slider("probability of A", 0, 1, 0.7, 0.01),
    outcomes=Slider("outcomes", 2, 8, 4, 1),
)
def draw(yours: Yours, bars: Axes, total: Axes, first: float, outcomes: int) -> str:
    source = _source(first, outcomes)
    shares, places = _shares(source), np.arange(outcomes)
    width = 130 / (outcomes + 3)
    bars.vlines(places - 0.17, 0, source, color=INK, lw=width, label="probability (left)")
    bars.vlines(places + 0.17, 0, shares, color=SKY, lw=width, label="share of the bits (right)")
    bars.set_xticks(places, list(LETTERS[:outcomes]))
    bars.set(xlim=(-0.6, outcomes - 0.4), ylim=(0, 1.24))
    for handle in bars.legend().get_lines():
        handle.set_linewidth(8)

    firsts = np.linspace(0, 1, 41)
    sources = [_source(each, outcomes) for each in firsts]
    counted = [_shares(each).sum() for each in sources]
    total.plot(firsts, counted, color=SKY, lw=6, label="by counting messages")
    plot_yours(total, firsts, [yours("entropy_bits", each) for each in sources])
    total.plot(first, shares.sum(), "o", color=BLUE, ms=8)
    total.set(xlim=(-0.03, 1.03), ylim=(-0.05, 1.45 * max(counted)))
    total.legend()

    words = (
        f"To number all long messages with these proportions takes {shares.sum():.3f} bits per symbol,"
        f" of which A supplies {shares[0]:.3f}."
    )
    if (entropy := yours("entropy_bits", source)) is not None:
        words += f" Your entropy is {entropy:.3f}; your dashed curve should follow the broad one from end to end."
    return words
