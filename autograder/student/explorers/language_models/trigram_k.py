"""Training and validation perplexity over k, and the sparsity that parts them."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Menu, Panel, Slider, Yours, explorer
from .excerpts import corpus

TRAINING, VALIDATION = 12_000, 2000
GRID = np.logspace(-4, 1, 16)
TEXTS = ("validation text", "training text")


@cache
def _familiar() -> tuple[Array, Array]:
    """As training grows, the share of the validation text's 1-, 2- and 3-grams that it has met."""
    train, valid = corpus().train, corpus().valid
    sizes = np.geomspace(30, len(train), 14).astype(int)
    met = []
    for n in (1, 2, 3):
        read, asked = (
            np.lib.stride_tricks.sliding_window_view(ids, n) @ corpus().size ** np.arange(n) for ids in (train, valid)
        )
        met.append([np.isin(asked, read[: size - n + 1]).mean() for size in sizes])
    return sizes, np.array(met)


def _sweep(yours: Yours, train: Array, texts: dict[str, Array]) -> dict[str, list[float | None]]:
    V = corpus().size
    return {name: [yours("trigram_perplexity", train, text, V, k) for k in GRID] for name, text in texts.items()}


@explorer(
    "Less smoothing always fits the training text better. What does it do on text that the model has not read?",
    [
        Panel("tokens of training text", "share met in training", "Validation n-grams", xscale="log"),
        Panel("smoothing k", "perplexity", "Your trigram model", xscale="log", yscale="log"),
    ],
    k=Slider("smoothing k", 1e-4, 10, 1, 1 / 3, log=True),
    tuned_on=Menu("choose k on the", TEXTS),
)
def draw(yours: Yours, sparsity: Axes, curves: Axes, k: float, tuned_on: str) -> str:
    train, V = corpus().train[:TRAINING], corpus().size
    sizes, met = _familiar()
    for share, name, style in zip(met, ("words", "pairs", "triples"), (":", "--", "-"), strict=True):
        sparsity.plot(sizes, share, style, color=BLUE if style == "-" else SKY, lw=2, label=name)
    sparsity.axvline(len(train), color=INK, lw=0.8, label="your model")
    sparsity.set(ylim=(0, 1.03))
    sparsity.legend(loc="upper left")
    words = f"Even after {sizes[-1]:,} tokens, {1 - met[2, -1]:.0%} of the validation trigrams are new."

    texts = dict(zip(TEXTS, (corpus().valid[:VALIDATION], train), strict=True))
    sweeps = yours.remember("sweeps", lambda: _sweep(yours, train, texts))
    choices = yours.remember("ks", lambda: {name: yours("best_k", train, ids, V, GRID) for name, ids in texts.items()})
    curves.axhline(V, color=INK, ls=":", label="uniform model")
    place = int(np.argmin(np.abs(np.log(GRID / k))))
    if all(None not in sweep for sweep in sweeps.values()):
        for (name, sweep), style in zip(sweeps.items(), ("-", "--"), strict=True):
            curves.plot(GRID, np.array(sweep), style, color=ORANGE, lw=2, marker="o", markevery=[place], label=name)
        held_out, read = (sweep[place] for sweep in sweeps.values())
        words += (
            f" Trained on {len(train):,} tokens with k = {GRID[place]:.2g}, you score {read:,.0f} on those tokens and"
            f" {held_out:,.0f} on the validation text. As k grows, both curves should rise to the uniform {V:,}."
        )
    if (chosen := choices[tuned_on]) is not None:
        curves.axvline(chosen, color=ORANGE, ls="-.", label="your best_k")
        words += f" On the {tuned_on} you choose k = {chosen:.2g}, which should be the lowest point of its curve."
    curves.set(xlim=(6e-5, 16), ylim=(1, 3 * V))
    curves.legend(loc="lower right", handlelength=3.5, borderpad=0)
    return words
