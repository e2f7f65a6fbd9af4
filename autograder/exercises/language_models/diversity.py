"""Distinct-n: the share of a text's n-grams that are different."""

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("diversity", title="Measuring diversity")


@exercise.reference(
    hints=[
        "Slide a window of n tokens along the text, one step at a time. How many places can it stand in?",
        "A set removes repeats. It can hold tuples, but not lists or arrays.",
    ],
)
def distinct_n(tokens: np.ndarray, n: int) -> float:
    if len(tokens) < n:
        return 0.0
    windows = np.lib.stride_tricks.sliding_window_view(tokens, n)
    return len(np.unique(windows, axis=0)) / len(windows)


distinct_n.examples(
    ([0, 1, 0, 1, 0, 2], 2),
    ([7, 7, 7, 7], 1),
    ([0, 1, 2, 0, 1, 2, 0], 3),
    ([4, 5, 6], 3),
    ([4, 5], 3),
    ([4], 4),
    (np.zeros(0, dtype=int), 1),
    ([1, 11, 1, 2], 2),
)


@distinct_n.cases("short texts with repeats", weight=2)
def short(rng: Rng) -> Cases:
    for n in (1, 1, 2, 2, 2, 2, 3, 3, 3, 4):
        yield rng.integers(0, 2 + (n < 3), int(rng.integers(8, 22))), n


@distinct_n.cases("texts with few n-grams or none")
def few(rng: Rng) -> Cases:
    for size, n in ((0, 1), (0, 2), (1, 1), (1, 2), (2, 5), (3, 4), (3, 3), (5, 5)):
        yield rng.integers(0, 9, size), n
    for size, n in ((3, 2), (6, 4)):
        yield np.full(size, rng.integers(9)), n


@distinct_n.cases("long texts, loops and large ids")
def long(rng: Rng) -> Cases:
    yield rng.integers(0, 30, 1000), 2
    yield rng.choice([1, 11, 111, 2, 12, 21], 200), 3
    yield rng.integers(49_990, 50_000, 300), 1
    yield np.tile(rng.integers(0, 50_000, 7), 40), 6


def _windows(tokens: np.ndarray, n: int) -> list[tuple[int, ...]]:
    ids = tokens.tolist()
    return [tuple(ids[i : i + n]) for i in range(len(ids) - n + 1)]


@distinct_n.misconception(try_next="Try [0, 1, 2] with n = 2. Nothing repeats, so what should the score be?")
def divides_by_tokens(tokens: np.ndarray, n: int) -> float:
    """You divide by the number of tokens, which is more than the number of n-grams once n exceeds 1."""
    grams = _windows(tokens, n)
    return len(set(grams)) / len(tokens) if grams else 0.0


@distinct_n.misconception(try_next="List the bigrams that you find in [0, 1, 2, 3]. Is (1, 2) among them?")
def disjoint_windows(tokens: np.ndarray, n: int) -> float:
    """Your window jumps n tokens at a time, so the n-grams that overlap are missed."""
    grams = _windows(tokens, n)[::n]
    return len(set(grams)) / len(grams) if grams else 0.0


@distinct_n.misconception(try_next="Can a share be greater than 1?")
def raw_count(tokens: np.ndarray, n: int) -> float:
    """You return the number of different n-grams, not their share of all the n-grams."""
    return len(set(_windows(tokens, n)))


@distinct_n.misconception(try_next="Try [4, 5, 6] with n = 3. How many trigrams does your loop visit?")
def last_window_missed(tokens: np.ndarray, n: int) -> float:
    """Your window stops one step early, so the n-gram that ends the text is left out."""
    grams = _windows(tokens, n)[:-1]
    return len(set(grams)) / len(grams) if grams else 0.0


@distinct_n.misconception(try_next="Try [7, 7] with n = 1. How many different tokens are there?")
def only_unrepeated(tokens: np.ndarray, n: int) -> float:
    """You count the n-grams that occur exactly once. One that repeats should still count, once."""
    grams = _windows(tokens, n)
    return sum(grams.count(gram) == 1 for gram in set(grams)) / len(grams) if grams else 0.0


@distinct_n.misconception(try_next="Are (0, 1) and (1, 0) the same bigram?")
def order_ignored(tokens: np.ndarray, n: int) -> float:
    """You treat n-grams with the same tokens as equal, whatever their order."""
    grams = _windows(tokens, n)
    return len({frozenset(gram) for gram in grams}) / len(grams) if grams else 0.0


@distinct_n.misconception(try_next="What keys do you make for (1, 11) and for (11, 1)?", credit=0.75)
def digits_run_together(tokens: np.ndarray, n: int) -> float:
    """You join the ids into a string with nothing between them, so different n-grams can look the same."""
    grams = ["".join(map(str, gram)) for gram in _windows(tokens, n)]
    return len(set(grams)) / len(grams) if grams else 0.0


@distinct_n.misconception(try_next="What does the task ask for when the text is shorter than n?", credit=0.75)
def no_ngrams_unhandled(tokens: np.ndarray, n: int) -> float:
    """Your values are right until the text has no n-grams, and then you divide by zero."""
    grams = _windows(tokens, n)
    return len(set(grams)) / len(grams)


exercise.choice(
    "filters_and_diversity",
    right="b",
    wrong={
        "a": (
            "filters_add_diversity",
            "A filter only takes candidates away. Set the top-k and top-p bars beside the bar for plain sampling.",
        ),
        "c": (
            "filters_below_greedy",
            "Greedy decoding is the harshest filter of all: top-k with k = 1. Raise k from there in the explorer.",
        ),
        "d": (
            "renormalising_restores_diversity",
            "Renormalising hands the tail's probability to tokens that were common already. The tail stays out.",
        ),
    },
)
