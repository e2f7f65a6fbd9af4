"""A next-word distribution from greedy to uniform, against simulated picks."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .experiments import race_winners, shares

WORDS = ("signed", "ratified", "broken", "lost", "blue", "eaten")
LOGITS = np.array([3.0, 2.2, 1.5, 0.5, -1.0, -2.0])
TEMPERATURES = np.linspace(0, 6, 25)


@cache
def _picked(T: float) -> Array:
    return shares(race_winners(LOGITS, T), len(WORDS))


def _bits(T: float, probs: Array) -> float:
    """The average surprise, under `probs`, of a thousand typical picks."""
    picks = np.repeat(np.arange(len(WORDS)), np.rint(1000 * _picked(T)).astype(int))
    return float(np.mean(np.log2(1 / probs[picks])))


@explorer(
    "“The treaty was …” As the temperature rises, which words gain, and can the favourite ever be overtaken?",
    [Panel("next word", "probability", "The distribution"), Panel("temperature T", "entropy (bits)", "Its entropy")],
    T=Slider("temperature T", 0, 6, 0.6, 0.05),
)
def draw(yours: Yours, bars: Axes, curve: Axes, T: float) -> str:
    picked, places = _picked(T), np.arange(len(WORDS))
    bars.vlines(places, 0, picked, color=SKY, lw=28, alpha=0.7)
    bars.plot([], [], "s", color=SKY, ms=9, label="simulated picks")
    words = f"In simulated picks “{WORDS[0]}” has {picked[0]:.1%} and “{WORDS[-1]}” {picked[-1]:.1%}."
    if (probs := yours("softmax_t", LOGITS, T, like=LOGITS)) is not None:
        bars.plot(places, probs, "D", color=ORANGE, label="yours")
        words += f" You give them {probs[0]:.1%} and {probs[-1]:.1%}; each diamond should sit on top of its bar."
    bars.set_xticks(places, WORDS)
    bars.set(xlim=(-0.6, 5.6), ylim=(-0.02, 1.05))
    bars.legend()

    ceiling = np.log2(len(WORDS))
    curve.axhline(ceiling, color=INK, ls=":", label="uniform")
    curve.plot(TEMPERATURES, [_bits(each, _picked(each)) for each in TEMPERATURES], color=BLUE, label="simulated")
    curve.plot(T, _bits(T, picked), "o", color=BLUE, ms=11, mfc="none", label="this temperature")
    sweep = {each: yours("softmax_t", LOGITS, each, like=LOGITS) for each in TEMPERATURES[::2].tolist()}
    if all(each is not None for each in sweep.values()):
        curve.plot(list(sweep), [_bits(*each) for each in sweep.items()], "D", color=ORANGE, ms=5, label="yours")
    curve.set(xlim=(-0.15, 6.15), ylim=(-0.1, 3))
    curve.legend(loc="lower right")
    return words + f" The entropy is {_bits(T, picked):.2f} bits, between 0 for greedy and {ceiling:.2f} for uniform."
