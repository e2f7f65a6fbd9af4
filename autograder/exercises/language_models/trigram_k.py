"""A word trigram model, and its smoothing constant chosen on held-out text."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("trigram-k", title="Choosing the smoothing")

TOY = [0, 1, 0, 1, 0, 2]


def _exact_chance(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> Fraction:
    followers = defaultdict(list)
    for a, b, token in np.lib.stride_tricks.sliding_window_view(train, 3).tolist():
        followers[a, b].append(token)
    scored = [(followers[a, b], token) for a, b, token in np.lib.stride_tricks.sliding_window_view(valid, 3).tolist()]
    extra, unit = Fraction(str(k)).as_integer_ratio()
    return Fraction(
        math.prod(seen.count(token) * unit + extra for seen, token in scored),
        math.prod(len(seen) * unit + V * extra for seen, _ in scored),
    )


@exercise.reference(
    hints=[
        "This is your character model with order 3, tuples of ids for strings, and V for 27.",
        "Count in dictionaries. They hold only the trigrams that occur, however large V is.",
    ],
)
def trigram_perplexity(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    chance = _exact_chance(train, valid, V, k)
    return math.exp((math.log(chance.denominator) - math.log(chance.numerator)) / (len(valid) - 2))


trigram_perplexity.examples(
    (TOY, [0, 1, 0, 2], 3, 1),
    ([0, 1, 2, 0, 1], [0, 1, 2, 2, 1], 4, 0.5),
    ([1, 1, 1, 1], [1, 1, 0], 2, 0.1),
    ([0, 1, 2], [2, 1, 0, 1], 5, 2.0),
    ([7, 49_999, 7, 3], [7, 49_999, 7, 7], 50_000, 0.001),
    (TOY, [3] * 80, 50_000, 1.0),
)


def _texts(rng: Rng, train_size: int, valid_size: int, used: int, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """Two samples of one source, in which a pair of tokens fixes the next unless noise replaces it."""
    rule = rng.integers(0, used, (used, used))
    ids = rng.integers(0, used, train_size + valid_size)
    for place in np.flatnonzero(rng.random(len(ids)) > noise):
        ids[place] = rule[ids[place - 2], ids[place - 1]]
    return ids[:train_size], ids[train_size:]


@trigram_perplexity.cases("small vocabularies", weight=2)
def small(rng: Rng) -> Cases:
    for V, k in ((2, 1), (2, 0.2), (3, 0.5), (3, 1.0), (3, 0.05), (3, 2), (4, 0.1), (4, 1.5), (5, 0.3)):
        yield *_texts(rng, 28, 10, V, 0.5), V, k


@trigram_perplexity.cases("very short texts and unseen contexts")
def unseen(rng: Rng) -> Cases:
    for train_size, valid_size, used, V in ((3, 3, 1, 4), (3, 8, 2, 3), (14, 3, 2, 5), (9, 12, 4, 6), (5, 4, 1, 1)):
        yield *_texts(rng, train_size, valid_size, used, 0.8), V, 0.5
    train, valid = _texts(rng, 12, 6, 2, 0.5)
    yield train, valid + 2, 7, 0.1
    yield train, [*train[-4:], 3, *valid], 4, 0.25


@trigram_perplexity.cases("long texts, large vocabularies and extreme k")
def extremes(rng: Rng) -> Cases:
    yield *_texts(rng, 600, 150, 8, 0.3), 8, 1e-4
    yield *_texts(rng, 100, 30, 4, 0.3), 4, 100
    yield *_texts(rng, 300, 300, 20, 0.6), 2000, 0.01
    train, valid = _texts(rng, 60, 20, 4, 0.3)
    yield 49_999 - train * 1000, 49_999 - valid * 1000, 50_000, 1e-3


def _trigram_counts(train: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each trigram of `valid`, its count and its context's count."""
    counts: dict[tuple[int, ...], int] = {}
    ids, held_out = train.tolist(), valid.tolist()
    for a, b, c in zip(ids, ids[1:], ids[2:], strict=False):
        counts[a, b, c] = counts.get((a, b, c), 0) + 1
        counts[a, b] = counts.get((a, b), 0) + 1
    scored = list(zip(held_out, held_out[1:], held_out[2:], strict=False))
    return np.array([counts.get(gram, 0) for gram in scored]), np.array([counts.get(gram[:2], 0) for gram in scored])


def _smoothed_score(seen: np.ndarray, totals: np.ndarray, V: int, k: float) -> float:
    return float(np.exp(-np.mean(np.log((seen + k) / (totals + k * V)))))


@trigram_perplexity.misconception(try_next="Set k to 1000. A model drowned in smoothing should score about V.")
def total_gains_k_once(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """Each token's count gains k, but the context's total gains k only once."""
    return _smoothed_score(*_trigram_counts(train, valid), 1, k)


@trigram_perplexity.misconception(try_next="Keep `train` and change `valid`. Does your result move?")
def scores_training_text(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """You score the text that the counts came from, and `valid` plays no part."""
    return _smoothed_score(*_trigram_counts(train, train), V, k)


@trigram_perplexity.misconception(try_next="For one context, add up your probabilities of all V tokens.")
def divides_by_all_trigrams(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """You divide by the number of all the trigrams in `train`, not of those that start with this context."""
    seen, _ = _trigram_counts(train, valid)
    return _smoothed_score(seen, np.full(len(seen), len(train) - 2), V, k)


@trigram_perplexity.misconception(try_next="What does the formula give when both counts are 0?")
def unseen_contexts_skipped(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """You leave out the tokens whose context never occurs in training, which flatters the model."""
    seen, totals = _trigram_counts(train, valid)
    return _smoothed_score(seen[totals > 0], totals[totals > 0], V, k)


@trigram_perplexity.misconception(try_next="How many tokens of [0, 1, 0, 2] have two tokens before them?", credit=0.5)
def divides_by_valid_length(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """You average over all the tokens of `valid`, including the first two, which are never scored."""
    return float(_smoothed_score(*_trigram_counts(train, valid), V, k) ** ((len(valid) - 2) / len(valid)))


@trigram_perplexity.misconception(try_next="Does the last pair of `train` start a trigram?", credit=0.5)
def last_pair_counted(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """You count every occurrence of a context, including one at the very end that nothing follows."""
    seen, totals = _trigram_counts(train, valid)
    return _smoothed_score(seen, totals + ((valid[:-2] == train[-2]) & (valid[1:-1] == train[-1])), V, k)


@trigram_perplexity.misconception(try_next="Print `0.001 ** 200`. Can you avoid forming that number?", credit=0.5)
def product_underflows(train: np.ndarray, valid: np.ndarray, V: int, k: float) -> float:
    """Your formula is right, but on a long text the product of the probabilities rounds to 0."""
    seen, totals = _trigram_counts(train, valid)
    return float(np.prod((seen + k) / (totals + k * V)) ** (-1 / len(seen)))


@exercise.reference(
    hints=[
        "The counts always come from `train`. Each k is judged by how well the model then predicts `valid`.",
        "`min` and `np.argmin` settle a tie for whichever comes first, and the grid may be in any order.",
    ],
)
def best_k(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    # The least perplexity is the greatest likelihood, which fractions compare exactly.
    return float(max(grid.tolist(), key=lambda k: (_exact_chance(train, valid, V, k), -k)))


best_k.examples(
    (TOY, [0, 1, 0, 1, 1], 3, [0.01, 0.5, 10.0]),
    (TOY, [0, 1, 0, 2], 3, [1.0, 0.1, 10.0]),
    (TOY, [0, 1, 1], 3, [1, 5, 2]),
    ([0, 0, 0, 0, 0, 0, 1], [0, 0, 1, 0, 0, 0], 2, [0.1, 2.0, 0.5]),
    ([0, 0, 0], [1, 1, 0], 2, [1.0, 0.25, 0.5]),
    (TOY, [0, 1, 2], 3, [0.3]),
)

GRID = [0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]


@best_k.cases("grids in increasing order", weight=2)
def increasing(rng: Rng) -> Cases:
    for used, noise in ((2, 0.2), (3, 0.1), (3, 0.3), (3, 0.5), (3, 0.9), (4, 0.2), (4, 0.4), (5, 0.3)):
        yield *_texts(rng, 32, 16, used, noise), used + 1, GRID
    yield *_texts(rng, 200, 60, 6, 0.3), 2000, [1e-4, 3e-4, *GRID[:4]]


@best_k.cases("grids in any order")
def shuffled(rng: Rng) -> Cases:
    for noise in (0.1, 0.2, 0.3, 0.4, 0.6):
        yield *_texts(rng, 40, 25, 4, noise), 4, rng.permutation(GRID)
    yield *_texts(rng, 30, 25, 3, 1.0), 3, rng.permutation([1, 4, 20, 100])


@best_k.cases("ties and very short grids")
def ties(rng: Rng) -> Cases:
    # No context is seen, so every k gives 1/V. With one scored token and powers of two, no route rounds a tie away.
    for grid in ([1.0, 0.25, 0.5], [0.5, 1.0], [1.0, 0.5]):
        yield rng.integers(0, 2, 8), rng.integers(2, 4, 3), 4, grid
    yield np.zeros(rng.integers(3, 9), dtype=int), [1, 1, 0], 2, [2, 1]
    yield *_texts(rng, 20, 10, 3, 0.5), 3, [0.7]
    for grid in ([1e-4, 0.4], [2.0, 1e-4]):
        yield *_texts(rng, 30, 25, 3, 0.8), 3, grid


def _sweep(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> np.ndarray:
    seen, totals = _trigram_counts(train, valid)
    return np.array([_smoothed_score(seen, totals, V, k) for k in grid])


@best_k.misconception(try_next="Does the training text hold any trigram that the model has not seen?")
def tuned_on_training(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """Your choices match tuning on the training text, where less smoothing never looks worse."""
    return float(np.sort(grid)[np.argmin(_sweep(train, train, V, np.sort(grid)))])


@best_k.misconception(try_next="Print the perplexity for each k. Is a better model more perplexed or less?")
def highest_perplexity(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """You choose the k with the highest perplexity."""
    return float(np.sort(grid)[np.argmax(_sweep(train, valid, V, np.sort(grid)))])


@best_k.misconception(try_next="Is your result one of the values in the grid?", credit=0.5)
def returns_position(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """You return the position of the best k in the grid, not k itself."""
    return int(np.argmin(_sweep(train, valid, V, grid)))


@best_k.misconception(try_next="Is your result one of the values in the grid?")
def returns_perplexity(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """You return the lowest perplexity, not the k that achieves it."""
    return float(_sweep(train, valid, V, grid).min())


@best_k.misconception(try_next="Check your `trigram_perplexity` first. Does it approach V as k grows?")
def smoothing_is_free(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """Your choices match a model whose totals gain k only once, so that more smoothing never looks worse."""
    return float(np.sort(grid)[np.argmin(_sweep(train, valid, 1, np.sort(grid)))])


@best_k.misconception(try_next="Reverse the grid in a case where every k ties. Should the answer change?", credit=0.75)
def tie_to_first_listed(train: np.ndarray, valid: np.ndarray, V: int, grid: np.ndarray) -> float:
    """In a tie you return the k that is listed first, which need not be the smallest."""
    return float(grid[np.argmin(_sweep(train, valid, V, grid))])


exercise.choice(
    "why_trigram_loses",
    right="c",
    wrong={
        "a": (
            "distant_word_uninformative",
            "The earlier word does help: compare what follows 'of' with what follows 'republic of'.",
        ),
        "b": (
            "more_context_always_wins",
            "More context cannot hurt a model that knows the true probabilities. This one must estimate them.",
        ),
        "d": (
            "orders_not_comparable",
            "Both models predict one token at a time from the same vocabulary, so their perplexities do compare.",
        ),
    },
)
