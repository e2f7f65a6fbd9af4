"""The entropy of a discrete distribution, in bits."""

import math

import numpy as np
import scipy

from autograder.exercises.distributions import distribution
from autograder.judge.exercise import Cases, Exercise, Rng

entropy = Exercise("entropy", title="Entropy")


@entropy.reference(
    hints=[
        "Entropy is an average of surprises. What weight does each outcome have in an average over many draws?",
        "An outcome of probability 0 adds nothing, but NumPy makes 0 times infinity NaN. Deal with it before the log.",
    ],
)
def entropy_bits(p: np.ndarray) -> float:
    return math.fsum(scipy.special.entr(p)) / math.log(2)


entropy_bits.examples(
    ([0.5, 0.25, 0.25],),
    ([0.9, 0.1],),
    ([0.5, 0.5],),
    ([0.5, 0.0, 0.5],),
    ([0, 1, 0],),
    ([0.1, 0.2, 0.3, 0.4],),
    ([1.0],),
)


@entropy_bits.cases("every outcome is possible", weight=2)
def ordinary(rng: Rng) -> Cases:
    for size in (2, 2, 3, 3, 4, 5, 6, 8, 12):
        yield (distribution(rng, size),)
    yield (np.full(16, 1 / 16),)


@entropy_bits.cases("impossible and certain outcomes", weight=2)
def zeros(rng: Rng) -> Cases:
    for size, places in ((2, [0]), (3, [3]), (3, [1, 1]), (4, [0, 2, 4]), (6, [2, 5])):
        yield (np.insert(distribution(rng, size), places, 0),)
    yield (rng.permutation([1, 0, 0, 0]),)
    yield (rng.permutation([1.0, 0.0]),)
    yield ([1],)


@entropy_bits.cases("very rare outcomes and long distributions")
def extremes(rng: Rng) -> Cases:
    for rare in (1e-4, 1e-7, 1e-100):
        yield (rng.permutation([rare, 1 - rare]),)
    for size in (50, 300, 1000):
        yield (distribution(rng, size, parts=100_000),)


@entropy_bits.misconception(try_next="A fair coin holds exactly one bit. What do you get for it?", credit=0.5)
def in_nats(p: np.ndarray) -> float:
    """Your values are 0.693 times the right ones: they are in nats, and the task asks for bits."""
    p = p[p > 0]
    return float(-np.sum(p * np.log(p)))


@entropy_bits.misconception(try_next="What sign has the logarithm of a probability? What sign should a surprise have?")
def sign_lost(p: np.ndarray) -> float:
    """Your values have the right size and the wrong sign. Entropy is never negative."""
    p = p[p > 0]
    return float(np.sum(p * np.log2(p)))


@entropy_bits.misconception(
    try_next="A coin with probabilities 0.999 and 0.001 is almost certain. Is your value small?"
)
def surprises_added(p: np.ndarray) -> float:
    """You add up the surprises of the outcomes without regard to how often each one happens."""
    return float(-np.sum(np.log2(p[p > 0])))


@entropy_bits.misconception(try_next="In 1,000 draws from (0.9, 0.1), how often do you meet each of the two surprises?")
def surprises_averaged_equally(p: np.ndarray) -> float:
    """You take the plain mean of the surprises, as though a rare outcome came up as often as a common one."""
    return float(-np.mean(np.log2(p[p > 0])))


@entropy_bits.misconception(try_next="Should four equally likely outcomes hold more uncertainty than two, or the same?")
def mean_of_weighted_terms(p: np.ndarray) -> float:
    """You weight each surprise and then also divide by the number of possible outcomes, which averages twice."""
    p = p[p > 0]
    return float(-np.mean(p * np.log2(p)))


@entropy_bits.misconception(try_next="Evaluate 0 * np.log2(0). What should an outcome that never happens contribute?")
def undefined_at_zero(p: np.ndarray) -> float:
    """Your function is right until an outcome has probability 0. Then it takes the logarithm of 0 and breaks down."""
    return float(-np.sum(p * np.log2(p)))


entropy.choice(
    "effect_of_a_rare_outcome",
    right="d",
    wrong={
        "a": (
            "entropy_counts_outcomes",
            "Three outcomes hold log₂ 3 bits only when they are equally likely. Try your function on this coin.",
        ),
        "b": (
            "surprise_taken_for_entropy",
            "Twenty bits is the surprise when the edge does come up. How often is that surprise felt?",
        ),
        "c": (
            "uneven_always_means_less",
            "Uniform is the maximum among distributions on the same outcomes. This coin has one more than before.",
        ),
    },
)
