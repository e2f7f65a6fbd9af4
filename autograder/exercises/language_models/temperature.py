"""The softmax with a temperature, down to the greedy limit."""

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("temperature", title="Temperature")


@exercise.reference(
    hints=[
        "The temperature acts on the logits, before anything is exponentiated.",
        "Adding one constant to every logit changes no probability. Which constant keeps every exponent at or below 0?",
        "T = 0 cannot go through the formula. Find which logits equal the largest, and how many they are.",
    ],
)
def softmax_t(logits: np.ndarray, T: float) -> np.ndarray:
    # Logits as far apart as the cases' are greedy, to the last digit, long before T is this small.
    return np.array(scipy.special.softmax(logits / (T or 1e-100)))


softmax_t.examples(
    ([2.0, 1.0, 0.0], 0.5),
    ([-1, 3, 0, 1], 2),
    ([0.0, 1.0], 1.0),
    ([1.0, 3.0, 2.0], 0.0),
    ([4, 1, 4], 0),
    ([1000.0, 998.0], 2.5),
    ([-1000.0, -999.0], 1.0),
    ([1.0, 2.0, 1.99], 0.001),
    ([5.0], 3.0),
    ([0.0, 1000.0], 1000.0),
)


def _logits(rng: Rng, size: int) -> np.ndarray:
    return rng.normal(0, 2, size).round(1)


@softmax_t.cases("ordinary logits and temperatures", weight=2)
def ordinary(rng: Rng) -> Cases:
    for size, T in ((2, 0.3), (3, 0.7), (4, 1.0), (5, 1.5), (6, 4.0), (1, 2.0), (8, 1000.0), (2000, 0.8)):
        yield _logits(rng, size), T
    yield rng.integers(-4, 5, 5), 2


@softmax_t.cases("temperatures at and near 0, with ties")
def cold(rng: Rng) -> Cases:
    for size, ties in ((1, 1), (3, 1), (5, 1), (4, 2), (6, 3), (3, 3)):
        logits = rng.integers(-9, 5, size)
        logits[rng.choice(size, ties, replace=False)] = logits.max() + 1
        yield logits, 0
    yield rng.permutation([-2.5, -2.501, -7.0]), 0.0
    for T in (0.001, 0.01):
        yield rng.integers(-3, 4, 4) * T, T


@softmax_t.cases("logits far from 0")
def large(rng: Rng) -> Cases:
    for centre, T in ((990, 0.5), (-990, 0.5), (800, 1.0), (-900, 0.9), (50, 0.05), (990, 3.0)):
        yield centre + _logits(rng, 4), T
    for T in (0.001, 700.0):
        yield rng.permutation([-1000.0, 1000.0, 0.0]), T


def _shared_among_maxima(logits: np.ndarray) -> np.ndarray:
    best = logits == logits.max()
    return np.array(best / best.sum())


def _safe_softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max())
    return np.array(weights / weights.sum())


@softmax_t.misconception(try_next="Try T = 100. Should a hot model be nearly greedy or nearly uniform?")
def multiplies_by_temperature(logits: np.ndarray, T: float) -> np.ndarray:
    """Your values match logits multiplied by T, so heat sharpens the distribution when it should flatten it."""
    return _safe_softmax(logits * T) if T else _shared_among_maxima(logits)


@softmax_t.misconception(try_next="Add up your result for T = 0.5. What should the total be?")
def scales_probabilities(logits: np.ndarray, T: float) -> np.ndarray:
    """Your values match a softmax taken first and divided by T afterwards."""
    return _safe_softmax(logits) / T if T else _shared_among_maxima(logits)


@softmax_t.misconception(try_next="Compare your results for T = 0.5 and T = 5. At which step does T drop out?")
def temperature_cancels(logits: np.ndarray, T: float) -> np.ndarray:
    """Your values are the plain softmax at every positive T. A factor applied after exponentiating cancels."""
    return _safe_softmax(logits) if T else _shared_among_maxima(logits)


@softmax_t.misconception(try_next="Should [1000, 999] and [1, 0] give different probabilities?", credit=0.5)
def overflows(logits: np.ndarray, T: float) -> np.ndarray:
    """Your formula is right, but the exponential overflows or rounds to 0 when the scaled logits are far from 0."""
    return np.exp(logits / T) / np.exp(logits / T).sum() if T else _shared_among_maxima(logits)


@softmax_t.misconception(try_next="Try [4, 1, 4] at T = 0.1, then 0.01. What is it approaching?", credit=0.75)
def first_maximum_takes_all(logits: np.ndarray, T: float) -> np.ndarray:
    """At T = 0 you give everything to the first of the largest logits, even when several are tied."""
    return _safe_softmax(logits / T) if T else np.where(np.arange(len(logits)) == np.argmax(logits), 1.0, 0.0)


@softmax_t.misconception(try_next="What does the task ask for when T is exactly 0?")
def divides_by_zero(logits: np.ndarray, T: float) -> np.ndarray:
    """Your values are right for positive T, but T = 0 goes through the same formula and divides by zero."""
    return _safe_softmax(logits / T)


exercise.choice(
    "effect_of_doubling_temperature",
    right="d",
    wrong={
        "a": (
            "odds_scale_with_temperature",
            "It is the logits that are halved. What does halving an exponent do to a number?",
        ),
        "b": (
            "heat_sharpens",
            "That is what halving the temperature does. Raise T in the explorer and watch the tallest bar.",
        ),
        "c": (
            "temperature_cancels_in_odds",
            "The normalising sum cancels from the ratio, but T sits inside the exponent and stays.",
        ),
    },
)
