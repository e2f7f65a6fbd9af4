"""One bad token in a growing text, against the fair die that is as hard to guess."""

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, RED, Panel, Slider, Yours, explorer
from .experiments import matching_die

USUAL = 0.25
LENGTHS = (2, 3, 5, 8, 15, 30, 60, 120, 300, 1000)


def _text(length: int, bad: float) -> Array:
    return np.where(np.arange(length) == length // 2, bad, USUAL)


@explorer(
    "Every token has probability ¼, except one. How much harm does that one do as the text grows?",
    [
        Panel("tokens read", "log₁₀ of the probability so far", "The text against a fair die"),
        Panel("length of the text", "perplexity", "One bad token, diluted", xscale="log", yscale="log"),
    ],
    length=Slider("length of the text", 2, 100, 8, 1),
    bad=Slider("the bad probability", 1e-4, 0.25, 0.001, 0.1, log=True),
)
def draw(yours: Yours, path: Axes, growth: Axes, length: int, bad: float) -> str:
    text = _text(length, bad)
    so_far = np.cumsum(np.log10([1, *text]))
    die = matching_die(text)
    path.plot(so_far, ".-", color=BLUE, label="the text")
    path.plot(length // 2 + 1, so_far[length // 2 + 1], "X", color=RED, ms=9, label="the bad token")
    words = f"These {length} tokens are as hard to guess as {length} rolls of a fair die with about {die:.3g} sides."
    if (sides := yours("perplexity", text)) is not None:
        path.plot([0, length], [0, -length * np.log10(sides)], "--", color=ORANGE, lw=2.5, label="a die of your size")
        words += f" You say {sides:.3g}; the dashed line should end where the text does."
    path.set(xlim=(0, 1.04 * length), ylim=(1.15 * so_far[-1], 0.3))
    path.legend(loc="lower left")

    dice = [matching_die(_text(each, bad)) for each in LENGTHS]
    growth.plot(LENGTHS, dice, color=BLUE, label="the matching die")
    growth.axhline(1 / USUAL, color=INK, ls=":", label="with no bad token")
    growth.plot(length, die, "o", color=BLUE, ms=11, mfc="none", label="this text")
    scores = [yours("perplexity", _text(each, bad)) for each in LENGTHS]
    words += f" With {LENGTHS[-1]:,} tokens the die has about {dice[-1]:.3g} sides, against 4 with no bad token."
    if None not in scores:
        words += f" There you say {scores[-1]:.3g}."
        growth.plot(LENGTHS, scores, "D", color=ORANGE, ms=5, label="yours")
    growth.set(xticks=[2, 10, 100, 1000], yticks=[2, 4, 10, 30, 100], xlim=(1.7, 1300), ylim=(1.5, 250))
    growth.legend()
    return words
