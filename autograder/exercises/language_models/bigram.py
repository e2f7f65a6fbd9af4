"""A bigram table with add-k smoothing, and text generated from it."""

from bisect import bisect_right
from collections import Counter
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("bigram", title="A bigram model")

TOY = [0, 1, 0, 1, 0, 2]


@exercise.reference(
    atol=1e-15,
    hints=[
        "Write out the overlapping pairs of the toy text. There are five, and each adds 1 to one cell.",
        "Each row is a unigram model of the tokens that came straight after one context, so each row sums to 1.",
    ],
)
def bigram(ids: np.ndarray, V: int, k: float) -> list[list[float]]:
    # With k as a ratio of integers, each probability is one exact division.
    extra, unit = float(k).as_integer_ratio()
    pairs, starts = Counter(pairwise(ids.tolist())), Counter(ids[:-1].tolist())
    return [[(pairs[a, b] * unit + extra) / (starts[a] * unit + V * extra) for b in range(V)] for a in range(V)]


bigram.examples(
    (TOY, 3, 1),
    ([0, 0, 0, 1], 2, 0.5),
    ([2, 0, 1, 2, 0], 4, 0.25),
    ([1, 0], 2, 2.0),
    ([1], 2, 0.1),
)


def _chain(rng: Rng, size: int, V: int) -> np.ndarray:
    """Mostly steps of +1, so that the order within a pair matters."""
    return np.array(np.cumsum(np.where(rng.random(size) < 0.6, 1, rng.integers(0, V, size))) % V)


@bigram.cases("small vocabularies", weight=2)
def small(rng: Rng) -> Cases:
    for V, k in ((2, 1), (2, 0.3), (3, 0.5), (3, 2), (3, 1.0), (4, 0.1), (4, 1.5), (5, 0.25), (6, 1)):
        yield _chain(rng, int(rng.integers(8, 25)), V), V, k


@bigram.cases("very short texts and unseen contexts")
def unseen(rng: Rng) -> Cases:
    for size, used, V in ((1, 2, 3), (2, 3, 3), (2, 2, 4), (3, 3, 5), (9, 3, 5), (7, 2, 4), (4, 1, 1)):
        yield _chain(rng, size, used), V, int(rng.integers(1, 20)) / 10


@bigram.cases("long texts, and very small and very large k")
def extremes(rng: Rng) -> Cases:
    for size, V, k in ((2000, 12, 1e-4), (500, 50, 0.01), (1000, 8, 100), (10, 3, 100.0), (12, 4, 1e-4)):
        yield _chain(rng, size, V), V, k


def _pair_counts(first: np.ndarray, second: np.ndarray, V: int) -> np.ndarray:
    counts = np.zeros((V, V))
    np.add.at(counts, (first, second), 1)
    return counts


def _by_rows(counts: np.ndarray) -> np.ndarray:
    return np.array(counts / counts.sum(axis=1, keepdims=True))


@bigram.misconception(try_next="Add up a row of your table, then a column. Which of them should give 1?")
def transposed(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your table has a column for each context, where it should have a row."""
    return _by_rows(_pair_counts(ids[:-1], ids[1:], V) + k).T


@bigram.misconception(try_next="Try the text [0, 1]. Which row should learn something from it?")
def predicts_backwards(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your rows describe the token that comes before the context, not the one that comes after it."""
    return _by_rows(_pair_counts(ids[1:], ids[:-1], V) + k)


@bigram.misconception(try_next="After a given token, some token must come next. What should one row add up to?")
def normalised_jointly(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your whole table sums to 1, so it holds the probabilities of pairs and not of a token given its context."""
    counts = _pair_counts(ids[:-1], ids[1:], V) + k
    return np.array(counts / counts.sum())


@bigram.misconception(try_next="Add up each row of your table. Along which axis did you take the totals?")
def columns_normalised(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your counts are in the right cells, but you divide each by the total of its column."""
    counts = _pair_counts(ids[:-1], ids[1:], V) + k
    return np.array(counts / counts.sum(axis=0))


@bigram.misconception(try_next="Print the shape of your totals. Which axis does NumPy line them up with?")
def totals_broadcast_across(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """You compute the row totals, but broadcasting divides column j by the total of row j."""
    counts = _pair_counts(ids[:-1], ids[1:], V) + k
    return np.array(counts / counts.sum(axis=1))


@bigram.misconception(try_next="Add up one row. How many of its cells gained k?")
def row_gains_k_once(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Each cell of a row gains k, but the total that you divide by gains k only once."""
    counts = _pair_counts(ids[:-1], ids[1:], V)
    return np.array((counts + k) / (counts.sum(axis=1, keepdims=True) + k))


@bigram.misconception(try_next="Add up the row of the text's last token. Does that token start a pair?", credit=0.5)
def last_token_counted(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """You count every occurrence of a context, including one at the very end that nothing follows."""
    return np.array((_pair_counts(ids[:-1], ids[1:], V) + k) / (np.bincount(ids, minlength=V)[:, None] + k * V))


@bigram.misconception(try_next="Run `a = np.zeros(2); a[[0, 0, 0]] += 1` and look at `a`.")
def repeats_counted_once(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """A pair that occurs several times counts only once. That is what `+=` does with arrays of indices."""
    counts = np.zeros((V, V))
    counts[ids[:-1], ids[1:]] += 1
    return _by_rows(counts + k)


@exercise.reference(
    hints=[
        "Lay one row's probabilities end to end along the interval from 0 to 1. In whose stretch does u fall?",
        "The token that you have just picked chooses the row for the next draw.",
    ],
)
def generate(table: np.ndarray, start: int, uniforms: np.ndarray) -> list[int]:
    edges = [list(accumulate(map(Fraction, row))) for row in table.tolist()]
    walk = accumulate(uniforms.tolist(), lambda token, u: bisect_right(edges[token], Fraction(u)), initial=start)
    return list(walk)[1:]


generate.examples(
    ([[0.2, 0.8], [0.7, 0.3]], 0, [0.5, 0.5, 0.1, 0.9, 0.8]),
    ([[1 / 6, 1 / 2, 1 / 3], [0.6, 0.2, 0.2], [1 / 3, 1 / 3, 1 / 3]], 0, [0.5, 0.1, 0.9]),
    ([[0.25, 0.75], [0.5, 0.5]], 0, [0.25, 0.5, 0.0]),
    ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], 1, [0.0, 0.9, 0.0, 0.4]),
    ([[0.9, 0.1], [0.4, 0.6]], 1, [0.3]),
)


def _table(rng: Rng, V: int, parts: int) -> np.ndarray:
    return np.array([rng.multinomial(parts, rng.dirichlet(np.ones(V))) for _ in range(V)]) / parts


def _off_the_edges(rng: Rng, size: int) -> np.ndarray:
    """Halfway between hundredths, where no sum of hundredths can be."""
    return (rng.integers(0, 100, size) * 10 + 5) / 1000


@generate.cases("ordinary tables", weight=2)
def ordinary(rng: Rng) -> Cases:
    for V, size in ((2, 6), (2, 9), (3, 1), (3, 5), (3, 8), (4, 7), (4, 12), (5, 10), (6, 15), (1, 2)):
        yield _table(rng, V, 100), rng.integers(V), _off_the_edges(rng, size)


@generate.cases("zero probabilities and draws exactly on a boundary")
def boundaries(rng: Rng) -> Cases:
    for V in (2, 3, 3, 4, 5, 6):
        yield _table(rng, V, 8), rng.integers(V), rng.integers(0, 8, 12) / 8
    yield np.eye(4, dtype=int)[[2, 0, 3, 1]], rng.integers(4), [0.0, 0.999, 0.5, 0.0]


@generate.cases("long texts")
def long(rng: Rng) -> Cases:
    for V, size in ((3, 100), (10, 300), (30, 200)):
        yield _table(rng, V, 100), rng.integers(V), _off_the_edges(rng, size)


def _first_above(row: np.ndarray, u: float) -> int:
    return int(np.argmax(np.cumsum(row) > u))


@generate.misconception(try_next="Print the row that you use at each step. Should it always be the same one?")
def context_never_advances(table: np.ndarray, start: int, uniforms: np.ndarray) -> list[int]:
    """You draw every token from the row of the starting token."""
    return [_first_above(table[start], u) for u in uniforms]


@generate.misconception(try_next="Change the uniforms and keep the rest. Does your text change?")
def always_most_likely(table: np.ndarray, start: int, uniforms: np.ndarray) -> list[int]:
    """You take the most probable token at every step, so the draws play no part."""
    tokens = [start]
    for _ in uniforms:
        tokens.append(int(np.argmax(table[tokens[-1]])))
    return tokens[1:]


@generate.misconception(try_next="With three draws, how many tokens should come back?", credit=0.75)
def start_included(table: np.ndarray, start: int, uniforms: np.ndarray) -> list[int]:
    """Your tokens are right, but you return the starting token in front of them."""
    tokens = [start]
    for u in uniforms:
        tokens.append(_first_above(table[tokens[-1]], u))
    return tokens


@generate.misconception(try_next="Take the row [0, 1] and u = 0. Can a token of probability 0 be drawn?", credit=0.75)
def boundary_goes_left(table: np.ndarray, start: int, uniforms: np.ndarray) -> list[int]:
    """You stop at a running total that equals u, where the task asks for one that exceeds it."""
    tokens = [start]
    for u in uniforms:
        tokens.append(int(np.searchsorted(np.cumsum(table[tokens[-1]]), u)))
    return tokens[1:]


exercise.choice(
    "chance_of_new_pair",
    right="d",
    wrong={
        "a": (
            "one_unseen_word_only",
            "That is the chance of one particular unseen word. How many unseen words are there?",
        ),
        "b": (
            "k_shared_by_unseen_words",
            "The unseen words do not share one extra count between them: each gets its own.",
        ),
        "c": (
            "smoothing_weighs_as_much_as_data",
            "Data and smoothing do not get equal weight. Compare the real counts in the row with the added ones.",
        ),
    },
)
