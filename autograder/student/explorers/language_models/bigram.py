"""One row of a bigram table, and generated text with its unseen pairs marked."""

from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from ...text import sentence
from ...values import Array
from .. import BLUE, ORANGE, SKY, Panel, Slider, Yours, explorer
from .excerpts import opening
from .experiments import from_the_hat, hat_shares

VOCABULARY, LENGTH, SHOWN, QUOTED = 300, 200, 4, 40


@cache
def _uniforms() -> Array:
    return np.random.default_rng(3).random((3, LENGTH))


@cache
def _followers(context: int) -> Array:
    ids = opening(VOCABULARY)[1]
    return np.extract(ids[:-1] == context, ids[1:])


def _simulated_text(uniforms: Array, start: int, V: int, k: float) -> list[int]:
    text = [start]
    for reach in uniforms:
        text.append(int(from_the_hat(reach, _followers(text[-1]), V, k)))
    return text


def _unseen(text: list[int]) -> list[bool]:
    return [word not in _followers(context) for context, word in pairwise(text)]


@explorer(
    "Smoothing lets any word follow any other. How large can k be before the text stops making sense?",
    [
        Panel("probability", "next word", "One row of the table"),
        Panel("tokens generated", "pairs never seen in training", "Generating from the table"),
    ],
    k=Slider("smoothing k", 1e-4, 1, 0.002, 0.1, log=True),
)
def draw(yours: Yours, row: Axes, walk: Axes, k: float) -> str:
    vocabulary, ids = opening(VOCABULARY)
    V = len(vocabulary)
    # The first word of the commonest pair has a row with a clear favourite.
    pairs = Counter(pairwise(ids.tolist())).most_common()
    start = next(first for (first, _), _ in pairs if vocabulary[first] not in (".", ","))
    counts = np.bincount(_followers(start), minlength=V)
    seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    bars = {f"“{vocabulary[word][:16]}”": [word] for word in seen[:SHOWN]}
    bars |= {"other words seen here": list(seen[SHOWN:]), "all the unseen words": list(np.flatnonzero(counts == 0))}
    simulated, places = hat_shares(_followers(start), V, k), -np.arange(len(bars))
    row.hlines(places, 0, [simulated[group].sum() for group in bars.values()], color=SKY, lw=11, alpha=0.7)
    row.plot([], [], "s", color=SKY, ms=9, label="simulated")
    for place, name in enumerate(bars):
        row.text(0.015, 0.27 - place, name, fontsize=9)
    if (table := yours("bigram", ids, V, k, like=np.zeros((V, V)))) is not None:
        totals = [table[start, group].sum() for group in bars.values()]
        row.plot(totals, places, "D", color=ORANGE, label="your bigram")
    row.set(xlim=(0, 1.03), ylim=(0.5 - len(bars), 0.8), yticks=[], title=f"What follows “{vocabulary[start]}”")
    row.legend()

    for uniforms in _uniforms():
        text, whose = _simulated_text(uniforms, start, V, k), "Simulated"
        (line,) = walk.plot(np.cumsum([0, *_unseen(text)]), color=BLUE, lw=1)
    line.set_label("simulated texts")
    words = f"{np.mean(_unseen(text)):.0%} of the pairs in a simulated text are new to the {len(ids):,} tokens read."
    if table is not None and (tokens := yours("generate", table, start, uniforms, like=uniforms)) is not None:
        text, whose = [start, *map(int, tokens)], "Your"
        walk.plot(np.cumsum([0, *_unseen(text)]), "--", color=ORANGE, lw=2.5, label="your text")
        words += f" In yours it is {np.mean(_unseen(text)):.0%}; the two should differ only by chance."
    walk.set(xlim=(0, LENGTH), ylim=(-4, LENGTH))
    walk.legend(loc="upper left")
    marked = (("▪" if new else "") + vocabulary[word] for word, new in zip(text[1:], _unseen(text), strict=True))
    return f"{words}\n{whose} text, with ▪ at each new pair: {sentence([vocabulary[start], *marked][:QUOTED])} …"
