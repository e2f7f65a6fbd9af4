"""Both cut-offs on sorted bars, and the draws that pick each surviving word."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, RED, SKY, Panel, Slider, Yours, explorer, listed
from .experiments import race_winners, shares

RANKED = np.array([2.4, 2.0, 1.5, 1.2, 0.8, 0.5, 0.0, -0.4, -1.0, -1.8])
IDS = np.array([6, 2, 8, 0, 4, 9, 1, 7, 3, 5])  # of the tokens, from best to worst
DRAWS = np.linspace(0, 0.99, 34)
NOISE = 0.009  # how far a simulated share may stray


def _is_close_call(shortlisted: Array, top_p: float, kept: int) -> bool:
    """Whether chance alone could move the simulated cut to this many tokens."""
    fewest, most = np.quantile(shortlisted, [top_p - NOISE, top_p + NOISE], method="lower") + 1
    return bool(fewest <= kept <= most)


@explorer(
    "Raise the temperature and leave both filters alone. Which of the two cut-offs moves?",
    [
        Panel("token id, most probable first", "probability", "What survives"),
        Panel("uniform draw u", "token id", "Which token each draw picks"),
    ],
    T=Slider("temperature T", 0.2, 5, 1.6, 0.1, log=True),
    top_k=Slider("top_k", 1, 10, 6, 1),
    top_p=Slider("top_p", 0.01, 0.99, 0.75, 0.01),
)
def draw(yours: Yours, bars: Axes, line: Axes, T: float, top_k: int, top_p: float) -> str:
    # The truth is found by throwing simulated picks away. A pick is known by its rank.
    V, ranks = len(IDS), np.arange(len(IDS))
    picks = race_winners(RANKED, T)
    shortlisted = picks[picks < top_k]
    last = int(np.quantile(shortlisted, top_p, method="lower"))
    accepted = picks[picks <= last]
    bars.vlines(ranks, 0, shares(accepted, V), color=SKY, lw=18, alpha=0.7)
    bars.plot([], [], "s", color=SKY, ms=9, label="picks that pass")
    bars.plot(ranks, shares(picks, V), "_", color=INK, ms=18, mew=2, label="all picks")
    highest = 1.5 * shares(accepted, V).max()
    bars.vlines(top_k - 0.46, 0, 0.68 * highest, color=RED, ls="--", label="top-k cut")
    bars.vlines(last + 0.46, 0, 0.68 * highest, color=GREEN, ls=":", lw=2.5, label="top-p cut")
    words = (
        f"Top-k keeps {top_k} of the {V} tokens and top-p keeps {last + 1} of those, which make up"
        f" {len(accepted) / len(picks):.0%} of the simulated picks."
    )
    if (probs := yours("filter_probs", RANKED[np.argsort(IDS)], T, top_k, top_p, like=RANKED)) is not None:
        bars.plot(ranks, probs[IDS], "D", color=ORANGE, label="yours")
        kept = np.flatnonzero(probs)
        words += f" You keep {len(kept)}, with a total of {probs.sum():.2f} and the ids [{listed(kept, 'd')}]."
        if len(kept) != last + 1 and _is_close_call(shortlisted, top_p, len(kept)):
            words += " Here top_p is so near a boundary that the simulation may be the one that is out: move it a step."
    bars.set_xticks(ranks, map(str, IDS))
    bars.set(xlim=(-0.6, V - 0.3), ylim=(-0.02 * highest, highest))
    bars.legend(ncols=2)

    lined_up = np.sort(IDS[accepted])[::10]
    line.plot(np.linspace(0, 1, len(lined_up)), lined_up, color=BLUE, label="passing picks, lined up by id")
    words += " Among the draws, each surviving token owns a stretch of u as long as its probability."
    passing = shares(IDS[accepted], V)
    tokens = [yours("draw", passing, u) for u in DRAWS.tolist()]
    if None not in tokens:
        line.plot(DRAWS, tokens, "D", color=ORANGE, ms=4, label="your draw")
        words += f" As u grows, your draw picks {listed((token for token, _ in groupby(tokens)), 'g')}."
    line.set(yticks=ranks, xlim=(-0.02, 1.01), ylim=(-0.5, V + 1.5))
    line.legend(loc="upper left")
    return words
