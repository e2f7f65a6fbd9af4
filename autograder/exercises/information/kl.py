"""The Kullback-Leibler divergence between two discrete distributions, in bits."""

import math

import numpy as np
import scipy

from autograder.exercises.distributions import distribution, positive_pairs, zeros_in_p, zeros_in_q
from autograder.judge.exercise import Cases, Exercise, Rng

kl = Exercise("kl", title="KL divergence")


@kl.reference(
    hints=[
        "The outcomes are drawn from p, so p supplies the weights. Single terms may be negative.",
        "There are two kinds of zero. Settle the outcomes that p rules out first, and only then look for zeros in q.",
    ],
    atol=1e-12,
)
def kl_bits(p: np.ndarray, q: np.ndarray) -> float:
    return math.fsum(scipy.special.rel_entr(p, q)) / math.log(2)


kl_bits.examples(
    ([0.5, 0.5], [0.125, 0.875]),
    ([0.4, 0.6], [0.5, 0.5]),
    ([0.5, 0.25, 0.25], [0.25, 0.25, 0.5]),
    ([0.3, 0.7], [0.3, 0.7]),
    ([1, 0], [0.25, 0.75]),
    ([0.5, 0.5], [1, 0]),
    ([0.5, 0.5, 0.0], [0.25, 0.75, 0.0]),
    ([0.5, 0.5], [1e-20, 1.0]),
)


kl_bits.cases("every outcome is possible", weight=2)(positive_pairs)
kl_bits.cases("outcomes that p rules out")(zeros_in_p)
kl_bits.cases("outcomes that q rules out or nearly rules out", weight=2)(zeros_in_q)


@kl_bits.cases("long and nearly equal distributions")
def extremes(rng: Rng) -> Cases:
    for size in (50, 300, 1000):
        yield distribution(rng, size, parts=100_000), distribution(rng, size, parts=100_000)
    for gap in (1e-3, 1e-4):
        p = distribution(rng, 3)
        yield p, np.round(p + np.array([gap, 0, -gap]), 4)


@kl_bits.misconception(try_next="Take p = (1, 0) and q = (0.5, 0.5). Does anything happen that q calls impossible?")
def arguments_reversed(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are KL(q ‖ p): you average over the model's outcomes, not over those that really happen."""
    p, q = p[q > 0], q[q > 0]
    return float(np.sum(q * np.log2(q / p)))


@kl_bits.misconception(try_next="For p = (1, 0) and q = (0.5, 0.5) the waste is one bit. What do you get?", credit=0.5)
def in_nats(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are 0.693 times the right ones: they are in nats, and the task asks for bits."""
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log(p / q)))


@kl_bits.misconception(try_next="When q overrates an outcome, is its code word longer or shorter than it need be?")
def absolute_terms(p: np.ndarray, q: np.ndarray) -> float:
    """You make every term positive, so an outcome on which the model saves bits is counted as a cost."""
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(np.abs(p * np.log2(p / q))))


@kl_bits.misconception(try_next="Pass the same distribution twice. How many bits should a perfect model waste?")
def whole_code_length(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are the cross-entropy: all the bits that the model spends, and not just the extra ones."""
    p, q = p[p > 0], q[p > 0]
    return float(-np.sum(p * np.log2(q)))


@kl_bits.misconception(try_next="For an outcome that q underrates, should the term be a cost or a saving?")
def ratio_inverted(p: np.ndarray, q: np.ndarray) -> float:
    """Your values have the right size and the wrong sign, as happens when the ratio is upside down."""
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log2(q / p)))


@kl_bits.misconception(
    try_next="Keep p = (0.5, 0.5) and let q's first entry be 1e-3, 1e-30, then 0. Is the trend kept?"
)
def impossible_outcomes_skipped(p: np.ndarray, q: np.ndarray) -> float:
    """You leave out the outcomes that q rules out, even when they happen. The model's worst error is then free."""
    keep = (p > 0) & (q > 0)
    return float(np.sum(p[keep] * np.log2(p[keep] / q[keep])))


@kl_bits.misconception(try_next="Pass (1, 0) as both p and q. Is this model wrong about anything?")
def any_zero_is_infinite(p: np.ndarray, q: np.ndarray) -> float:
    """You return infinity for every zero in q, even for an outcome that p rules out too."""
    if np.any(q == 0):
        return math.inf
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log2(p / q)))


@kl_bits.misconception(try_next="Evaluate 0 * np.log2(0). What should an outcome that never happens contribute?")
def undefined_at_zero(p: np.ndarray, q: np.ndarray) -> float:
    """Your function is right until p holds a 0. Then it takes the logarithm of 0 and breaks down."""
    return float(np.sum(p * np.log2(p / q)))


kl.choice(
    "meaning_of_a_negative_term",
    right="b",
    wrong={
        "a": (
            "divergence_can_be_negative",
            "The probabilities in q must sum to 1. Try in the explorer to push the total below 0.",
        ),
        "c": (
            "terms_seen_as_distances",
            "The sign carries meaning: compare the two code words for that outcome. Which one is shorter?",
        ),
        "d": (
            "negative_means_reversed",
            "Exchange p and q in the worked example, and work out both terms again. One is still negative.",
        ),
    },
)
