"""A next-word distribution from greedy to uniform, against simulated picks."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .experiments import race_winners, shares

WORDS = ("signed", "ratified", "broken", "lost", "blue", "eaten")
TEMPERATURES = np.linspace(0, 6, 25)


def _logits(second: float) -> Array:
    return np.array([3.0, second, 1.5, 0.5, -1.0, -2.0])


@lru_cache(maxsize=1024)
def _picked(T: float, second: float) -> Array:
    # At T = 0 a trace of luck remains, to settle a tie.
    return shares(race_winners(_logits(second), max(T, 1e-9)), len(WORDS))


def _bits(picked: Array, probs: Array) -> float:
    """The average surprise, under `probs`, of a thousand typical picks."""
    picks = np.repeat(np.arange(len(WORDS)), np.rint(1000 * picked).astype(int))
    return float(np.mean(np.log2(1 / probs[picks])))


@explorer(
    "“The treaty was …” As the temperature rises, which words gain, and can the favourite ever be overtaken?",
    [Panel("next word", "probability"), Panel("temperature T", "entropy (bits)", "Its entropy")],
    T=Slider("temperature T", 0, 6, 0.6, 0.05),
    second=Slider(f"logit of “{WORDS[1]}”", 1.5, 3, 2.25, 0.25),
    offset=Slider("added to every logit", 0, 900, 0, 100),
)
def draw(yours: Yours, bars: Axes, curve: Axes, T: float, second: float, offset: int) -> str:
    logits, picked, places = _logits(second) + offset, _picked(T, second), np.arange(len(WORDS))
    bars.vlines(places, 0, picked, color=SKY, lw=28, alpha=0.7)
    bars.plot([], [], "s", color=SKY, ms=9, label="simulated picks")
    words = f"In simulated picks “{WORDS[0]}” has {picked[0]:.1%} and “{WORDS[-1]}” {picked[-1]:.1%}."
    if (probs := yours("softmax_t", logits, T, like=logits)) is not None:
        bars.plot(places, probs, "D", color=ORANGE, label="yours")
        words += f" You give them {probs[0]:.1%} and {probs[-1]:.1%}; each diamond should sit on top of its bar."
    bars.set_xticks(places, WORDS)
    bars.set(xlim=(-0.6, 5.6), ylim=(-0.02, 1.05), title=f"From logits of {logits[0]:g} down to {logits[-1]:g}")
    bars.legend()

    ceiling = np.log2(len(WORDS))
    curve.axhline(ceiling, color=INK, ls=":", label="uniform")
    simulated = [_picked(each, second) for each in TEMPERATURES]
    curve.plot(TEMPERATURES, [_bits(each, each) for each in simulated], color=BLUE, label="simulated")
    curve.plot(T, _bits(picked, picked), "o", color=BLUE, ms=11, mfc="none", label="this temperature")
    sweep = [yours("softmax_t", logits, each, like=logits) for each in TEMPERATURES[::2].tolist()]
    if sweep[-1] is not None:
        curve.plot(TEMPERATURES[::2], list(map(_bits, simulated[::2], sweep)), "D", color=ORANGE, ms=5, label="yours")
    curve.set(xlim=(-0.15, 6.15), ylim=(-0.1, 3))
    curve.legend(loc="lower right")
    return (
        words + f" The entropy is {_bits(picked, picked):.2f} bits, between 0 for greedy and {ceiling:.2f} for uniform."
    )
