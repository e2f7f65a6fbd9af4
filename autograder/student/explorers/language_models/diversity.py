"""Five ways to decode one bigram model, side by side."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from ...text import sentence
from ...values import Array
from .. import BLUE, ORANGE, RED, SKY, Panel, Slider, Yours, explorer, listed
from .excerpts import opening

VOCABULARY, LENGTH, QUOTED = 4000, 150, 16
Rule = Callable[[Array, Array], np.intp]  # from the counts of the candidates and their luck, the place of the winner


@cache
def _candidates() -> dict[int, Array]:
    """For each word, a row of the words that followed it and a row of their counts, commonest first."""
    ids = opening(VOCABULARY)[1].tolist()
    followers: dict[int, Counter[int]] = defaultdict(Counter)
    for context, word in pairwise([*ids, ids[0]]):  # a loop, so that the last word is no dead end
        followers[context][word] += 1
    return {context: np.array(counts.most_common()).T for context, counts in followers.items()}


@cache
def _luck() -> Array:
    return np.random.default_rng(1).gumbel(size=(LENGTH, max(each.shape[1] for each in _candidates().values())))


def _write(rule: Rule) -> tuple[Array, Array]:
    """A text, and at each word how long the writer has been retracing a path that it took before."""
    text, retraced = np.full(LENGTH, opening(VOCABULARY)[1][0]), np.zeros(LENGTH, dtype=int)
    in_step = np.zeros(LENGTH, dtype=int)  # by how many words back the earlier path lies
    for place, luck in enumerate(_luck()[1:], 1):
        words, counts = _candidates()[text[place - 1]]
        text[place] = words[rule(counts, luck[: len(words)])]
        in_step[:place] = (in_step[:place] + 1) * (text[place - 1 :: -1] == text[place])
        retraced[place] = in_step.max()
    return text, retraced


def _race(counts: Array, luck: Array, T: float = 1) -> np.intp:
    return np.argmax(np.log(counts) + T * luck[: len(counts)])


def _head(counts: Array, share: float) -> Array:
    """Line up every observed follower, commonest first, and keep the words met in this share of the line."""
    line = np.repeat(np.arange(len(counts)), counts)
    return counts[: line[int(share * (len(line) - 1))] + 1]


@explorer(
    "One model writes five texts. Which way of choosing the next word repeats itself least?",
    [Panel("position in the text", "strategy", "A mark for each repeated n-gram"), Panel("strategy", "distinct-n")],
    n=Slider("n", 1, 4, 2, 1),
    T=Slider("temperature T", 0.1, 3, 0.5, 0.1),
    top_k=Slider("top_k", 1, 20, 3, 1),
    top_p=Slider("top_p", 0.05, 0.95, 0.5, 0.05),
)
def draw(yours: Yours, echoes: Axes, scores: Axes, n: int, T: float, top_k: int, top_p: float) -> str:
    written = {
        "greedy": _write(lambda counts, luck: _race(counts, luck, 0)),
        "top-k": _write(lambda counts, luck: _race(counts[:top_k], luck)),
        "top-p": _write(lambda counts, luck: _race(_head(counts, top_p), luck)),
        "with T": _write(lambda counts, luck: _race(counts, luck, T)),
        "plain": _write(_race),
    }
    texts = {name: text for name, (text, _) in written.items()}
    repeated = np.array([retraced[n - 1 :] >= n for _, retraced in written.values()])
    rows, positions = np.nonzero(repeated)
    places, unmarked = np.arange(len(texts)), 1 - repeated.mean(axis=1)
    echoes.plot(positions, -rows, "|", color=BLUE, ms=18)
    echoes.set_yticks(-places, texts, rotation=90, va="center", fontsize=9)
    echoes.set(xlim=(0, LENGTH), ylim=(-4.5, 0.5))

    scores.vlines(places, 0, unmarked, color=SKY, lw=30, alpha=0.7)
    scores.plot([], [], "s", color=SKY, ms=9, label="share without a mark")
    measured = [yours("distinct_n", text, n) for text in texts.values()]
    words = f"Each strategy, its share of {n}-grams that are not repeats, and how its text begins."
    if None not in measured:
        scores.plot(places, measured, "D", color=ORANGE, label="yours")
        # A slip of one window is too small to see in a text of this length, so it is written out.
        for place in np.flatnonzero(~np.isclose(measured, unmarked)).tolist():
            gap = measured[place] - unmarked[place]
            scores.text(place, unmarked[place] + 0.05, f"off by\n{gap:+.2g}", color=RED, ha="center", fontsize=9)
        words += f" Your scores are {listed(measured, '.3f')}."
    scores.set_xticks(places, texts)
    scores.set(xlim=(-0.6, 4.6), ylim=(0, 1.35), yticks=[0, 0.25, 0.5, 0.75, 1], title="Diversity")
    scores.legend(loc="upper left", ncols=2)
    vocabulary = opening(VOCABULARY)[0]
    samples = (
        f"{name}, {share:.3f}: {sentence(vocabulary[word] for word in text[:QUOTED])} …"
        for (name, text), share in zip(texts.items(), unmarked, strict=True)
    )
    return "\n".join([words, *samples])
