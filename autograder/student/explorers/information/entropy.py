"""Entropy against a count of the messages that a source is likely to produce."""

import math

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer

LENGTH = 10**6
LETTERS = "ABCDEFGH"


def _source(first: float, outcomes: int) -> Array:
    return np.append(first, np.full(outcomes - 1, (1 - first) / (outcomes - 1)))


def _serial_bits(first: float, outcomes: int) -> Array:
    """Bits a symbol to number the messages of this length and mix: a multinomial coefficient, split by letter."""
    counts = LENGTH * _source(first, outcomes)
    orderings = np.array([math.lgamma(count + 1) for count in counts])
    bits: Array = (counts / LENGTH * math.lgamma(LENGTH + 1) - orderings) / (LENGTH * math.log(2))
    return bits


@explorer(
    "As A becomes more likely, when is the source hardest to predict, and which outcomes supply the uncertainty?",
    [Panel("outcome", "probability, or bits", "Each outcome's share"), Panel("probability of A", "bits", "The total")],
    first=Slider("probability of A", 0, 1, 0.7, 0.01),
    outcomes=Slider("outcomes", 2, 8, 4, 1),
)
def draw(yours: Yours, bars: Axes, total: Axes, first: float, outcomes: int) -> str:
    source = _source(first, outcomes)
    shares, places = _serial_bits(first, outcomes), np.arange(outcomes)
    width = 130 / (outcomes + 3)
    bars.vlines(places - 0.17, 0, source, color=INK, lw=width, label="probability (left)")
    bars.vlines(places + 0.17, 0, shares, color=SKY, lw=width, label="share of the bits (right)")
    bars.set_xticks(places, list(LETTERS[:outcomes]))
    bars.set(xlim=(-0.6, outcomes - 0.4), ylim=(0, 1.24))
    for handle in bars.legend().get_lines():
        handle.set_linewidth(8)

    firsts = np.linspace(0, 1, 41)
    counted = [_serial_bits(each, outcomes).sum() for each in firsts]
    total.plot(firsts, counted, color=SKY, lw=6, alpha=0.55, label="by counting messages")
    total.plot(first, shares.sum(), "o", color=BLUE, ms=8)
    total.set(xlim=(-0.03, 1.03), ylim=(-0.05, 1.45 * max(counted)))

    words = (
        f"To number all long messages with these proportions takes {shares.sum():.3f} bits per symbol,"
        f" of which A supplies {shares[0]:.3f}."
    )
    *curve, entropy = (yours("entropy_bits", _source(each, outcomes)) for each in (*firsts, first))
    if entropy is not None:
        total.plot(firsts, curve, "--", color=ORANGE, lw=2, label="yours")
        words += f" Your entropy is {entropy:.3f}; your dashed curve should follow the broad one from end to end."
    total.legend()
    return words
