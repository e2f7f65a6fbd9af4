"""A tree of simulated draws, and the student's chance of a run of reds."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...values import Array
from .. import BLUE, ORANGE, RED, SKY, Panel, Slider, Yours, explorer, listed

URNS, MOST_BALLS, MOST_DRAWS = 10_000, 20, 4


@cache
def _noise() -> Array:
    return np.random.default_rng(0).random((URNS, MOST_BALLS))


@cache
def _first_balls(total: int) -> Array:
    """The numbers on the first few balls to leave each shuffled urn."""
    return _noise()[:, :total].argsort(axis=1)[:, :MOST_DRAWS].copy()


def _draw_tree(tree: Axes, is_red: Array) -> None:
    """A node is the colours so far, read as a binary number with red as 1."""
    branches, widths, colours = [], [], []
    nodes = np.zeros(URNS, dtype=int)
    for depth, column in enumerate(is_red.T, start=1):
        nodes = 2 * nodes + column
        counts = np.bincount(nodes, minlength=2**depth)
        for node in np.flatnonzero(counts):
            branches.append([(depth - 1, (node // 2 + 0.5) / 2 ** (depth - 1)), (depth, (node + 0.5) / 2**depth)])
            widths.append(0.6 + 12 * counts[node] / URNS)
            colours.append(RED if node % 2 else BLUE)
        tree.text(depth, 1.04 - 0.5 / 2**depth, f"{counts[-1]:,}", ha="center")
    tree.add_collection(LineCollection(branches, linewidths=widths, colors=colours, capstyle="round"))
    draws = is_red.shape[1]
    tree.set(xlim=(-0.1 * draws, 1.1 * draws), ylim=(0, 1.1), xticks=range(draws + 1), yticks=[])


@explorer(
    "Three balls in ten are red. Of 10,000 urns, how many give red twice running? And four times?",
    [
        Panel("balls drawn", "down for blue, up for red", "10,000 urns, counted along the red path"),
        Panel("balls drawn", "chance that all are red", "A run of reds"),
    ],
    red=Slider("red balls", 1, 10, 3, 1),
    blue=Slider("blue balls", 0, 10, 7, 1),
    draws=Slider("draws", 1, MOST_DRAWS, 2, 1),
)
def draw(yours: Yours, tree: Axes, run: Axes, red: int, blue: int, draws: int) -> str:
    is_red = _first_balls(red + blue) < red
    draws = min(draws, red + blue)
    _draw_tree(tree, is_red[:, :draws])

    shares = np.logical_and.accumulate(is_red, axis=1).mean(axis=0)
    lengths = range(1, len(shares) + 1)
    run.vlines(lengths, 0, shares, color=SKY, lw=30, alpha=0.6)
    run.plot([], [], "s", color=SKY, alpha=0.6, ms=9, label="simulated")
    words = (
        f"With {red} red and {blue} blue, {shares[draws - 1] * URNS:,.0f} of {URNS:,} urns gave nothing but red "
        f"in a draw of {draws}, a share of {shares[draws - 1]:.3f}."
    )
    chances = [yours("p_all_red", red, blue, length) for length in lengths]
    if None not in chances:
        run.plot(lengths, chances, "o-", color=ORANGE, lw=2, label="yours")
        words += (
            f" Your function says {chances[draws - 1]:.3f}. Its dots, at {listed(chances, '.3f')}, should sit on top of"
            " the bars."
        )
    run.set(xlim=(0.5, MOST_DRAWS + 0.5), ylim=(-0.04 * shares[0], 1.35 * shares[0]), xticks=range(1, MOST_DRAWS + 1))
    run.legend()
    return words
