"""Zipf's law, and what smoothing does to a unigram model trained on little text."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, SKY, Panel, Slider, Yours, explorer
from .excerpts import corpus
from .experiments import hat_shares, matching_die

TRAINING = 2000
KS = np.geomspace(0.05, 100, 12)


@cache
def _simulated(k: float) -> Array:
    return hat_shares(corpus().train[:TRAINING], corpus().size, k)


@explorer(
    "A model reads at most 2,000 tokens, so many words go unseen. How much probability should it keep for them?",
    [
        Panel("rank of the word", "probability", "Zipf plot", xscale="log", yscale="log"),
        Panel("smoothing k", "perplexity", "On text it has not read", xscale="log"),
    ],
    k=Slider("smoothing k", 0.05, 100, 0.5, 0.1, log=True),
)
def draw(yours: Yours, zipf: Axes, held_out: Axes, k: float) -> str:
    train, V = corpus().train[:TRAINING], corpus().size
    valid = corpus().valid[: 3 * V // 4]  # on a text of V tokens, dividing by V would pass for right
    counts = np.bincount(train, minlength=V)
    by_rank = np.argsort(-counts, kind="stable")
    marked = np.unique(np.geomspace(1, V, 22).round().astype(int))
    # Words of equal count share a probability, so pooling their draws takes the grain out of the simulation.
    pooled = np.bincount(counts, _simulated(k))[counts] / np.bincount(counts)[counts]
    seen = by_rank[: np.count_nonzero(counts)]
    zipf.plot(
        np.arange(len(seen)) + 1, counts[seen] / len(train), color=SKY, lw=5, alpha=0.55, label="share of the text read"
    )
    zipf.plot(np.arange(V) + 1, pooled[by_rank], color=BLUE, label="simulated, smoothed")
    theirs = ""
    if (probs := yours("unigram", train, V, k, like=pooled)) is not None:
        zipf.plot(marked, probs[by_rank[marked - 1]], "D", color=ORANGE, ms=4, label="your unigram")
        theirs += f" You give the unseen words {probs[counts == 0].sum():.1%}, out of a total of {probs.sum():.1%}."
    zipf.set(xlim=(0.85, 1.2 * V), ylim=(1e-5, 1))
    zipf.set_yticks([1e-4, 1e-2, 1], ["10⁻⁴", "10⁻²", "1"])
    zipf.legend()

    die = matching_die(_simulated(k)[valid])
    held_out.axhline(V, color=INK, ls=":", label="uniform model")
    held_out.plot(KS, [matching_die(_simulated(each)[valid]) for each in KS], color=BLUE, label="simulated")
    held_out.plot(k, die, "o", color=BLUE, ms=11, mfc="none", label="this k")
    *scores, here = (yours("unigram_perplexity", _simulated(each), valid) for each in (*KS, k))
    if here is not None:
        theirs += f" Your perplexity for the simulated model is {here:,.0f}."
        held_out.plot(KS, scores, "D", color=ORANGE, ms=5, label="your perplexity")
    held_out.set(ylim=(0, 1.08 * V))
    held_out.legend(loc="upper left", bbox_to_anchor=(0, 0.9))
    return (
        f"{V - len(seen):,} of the {V:,} words were never seen, and smoothing gives them"
        f" {pooled[counts == 0].sum():.0%} of the probability. New text then has a perplexity of about {die:,.0f},"
        f" against {V:,} for the uniform model.{theirs} Your diamonds should lie on the thin lines."
    )
