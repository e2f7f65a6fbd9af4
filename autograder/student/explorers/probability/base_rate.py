"""Ten thousand messages as dots, and the student's posterior against a count of them."""

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, INK, ORANGE, PURPLE, RED, Panel, Slider, Yours, explorer

COLUMNS, ROWS = 125, 80
MESSAGES = COLUMNS * ROWS
PRIORS = np.geomspace(0.001, 0.5, 19)

# Evenly spread draws, so that even a handful of spam is flagged at nearly the stated rate.
_RANK = (np.arange(MESSAGES) + 0.5) / MESSAGES
_LUCK = (np.arange(MESSAGES) * (np.sqrt(5) - 1) / 2 + 0.5) % 1

# Dots fill the picture in growing squares from one corner, so that small counts form blocks and not thin lines.
_PLACES = np.array(sorted(np.ndindex(COLUMNS, ROWS), key=lambda place: (max(place), place[0] - place[1])))


def _inbox(prior: float, sensitivity: float, specificity: float) -> tuple[Array, Array]:
    """Which messages are spam, and which are flagged."""
    spam = prior > _RANK
    return spam, np.where(spam, sensitivity > _LUCK, specificity < _LUCK)


def _spam_among_flagged(spam: Array, flagged: Array) -> float:
    return float(spam[flagged].mean())


def _draw_dots(dots: Axes, spam: Array, flagged: Array) -> None:
    kinds = (
        ("spam, flagged", spam & flagged, RED, "s", 2.0, 1),
        ("false alarms", ~spam & flagged, BLUE, "o", 2.0, 1),
        ("spam, missed", spam & ~flagged, PURPLE, "x", 2.4, 1),
        ("genuine, passed", ~spam & ~flagged, INK, ".", 1.5, 0.5),
    )
    first = 0
    for name, members, colour, marker, size, alpha in kinds:
        column, row = _PLACES[first : first + members.sum()].T
        dots.plot(
            column,
            row,
            marker,
            color=colour,
            ms=size,
            mew=0.6 * (marker == "x"),
            alpha=alpha,
            label=f"{len(row):,} {name}",
        )
        first += len(row)
    dots.set(xlim=(-1, COLUMNS), ylim=(-2, 1.24 * ROWS), xticks=[], yticks=[])
    dots.legend(loc="upper left", ncols=2, markerscale=3, columnspacing=0.6, handletextpad=0, borderpad=0)


@explorer(
    "The filter stays the same and spam becomes rarer. What happens to the meaning of a flag?",
    [
        Panel("one dot a message", "sorted by outcome", "10,000 messages"),
        Panel("prior", "share of flags that are spam", "What a flag means", xscale="log"),
    ],
    prior=Slider("prior", 0.001, 0.5, 0.02, 0.05, log=True),
    sensitivity=Slider("sensitivity", 0.5, 1, 0.95, 0.01),
    specificity=Slider("specificity", 0.8, 1, 0.99, 0.002),
)
def draw(yours: Yours, dots: Axes, curve: Axes, prior: float, sensitivity: float, specificity: float) -> str:
    spam, flagged = _inbox(prior, sensitivity, specificity)
    _draw_dots(dots, spam, flagged)
    counted = [_spam_among_flagged(*_inbox(each, sensitivity, specificity)) for each in PRIORS]
    curve.plot(PRIORS, counted, "o", color=BLUE, mfc="none", ms=7, label="counted")
    curve.vlines(prior, 0, 1, color=INK, ls=":")
    words = (
        f"Of {flagged.sum():,} flagged messages, {spam[flagged].sum():,} are spam: "
        f"a share of {_spam_among_flagged(spam, flagged):.3f}."
    )
    *answers, here = (yours("posterior", each, sensitivity, specificity) for each in (*PRIORS.tolist(), prior))
    if here is not None:
        curve.plot(PRIORS, answers, color=ORANGE, lw=2, label="yours")
        words += f" Your posterior is {here:.3f}; its curve should pass through the rings."
    curve.set(xlim=(0.0008, 0.6), ylim=(-0.03, 1.2), yticks=[0, 0.25, 0.5, 0.75, 1])
    curve.legend(loc="upper left", ncols=2, borderpad=0)
    return words
