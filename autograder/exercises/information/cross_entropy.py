"""The cross-entropy of a model against a source, in bits."""

import math

import numpy as np
import scipy

from autograder.exercises.distributions import distribution, positive_pairs, zeros_in_p, zeros_in_q
from autograder.judge.exercise import Cases, Exercise, Rng

cross_entropy = Exercise("cross-entropy", title="Cross-entropy")


@cross_entropy.reference(
    hints=[
        "One distribution sets the length of each code word. The other sets how often that word is sent.",
        "A word that is never sent costs nothing, however long it is. What if a word is needed and does not exist?",
    ],
)
def cross_entropy_bits(p: np.ndarray, q: np.ndarray) -> float:
    return math.fsum(-scipy.special.xlogy(p, q)) / math.log(2)


cross_entropy_bits.examples(
    ([0.25, 0.25, 0.5], [0.5, 0.375, 0.125]),
    ([0.4, 0.6], [0.9, 0.1]),
    ([0.5, 0.5], [0.5, 0.5]),
    ([0, 1, 0], [0.25, 0.125, 0.625]),
    ([0.5, 0.5], [1, 0]),
    ([0.5, 0.5, 0.0], [0.25, 0.75, 0.0]),
    ([0.5, 0.5], [1e-20, 1.0]),
)


cross_entropy_bits.cases("every outcome is possible", weight=2)(positive_pairs)
cross_entropy_bits.cases("outcomes that p rules out")(zeros_in_p)
cross_entropy_bits.cases("outcomes that q rules out or nearly rules out", weight=2)(zeros_in_q)


@cross_entropy_bits.cases("long distributions")
def long(rng: Rng) -> Cases:
    for size in (50, 300, 1000):
        yield distribution(rng, size, parts=100_000), distribution(rng, size, parts=100_000)


@cross_entropy_bits.misconception(try_next="With p = (1, 0), only one code word is ever sent. Who chose its length?")
def arguments_swapped(p: np.ndarray, q: np.ndarray) -> float:
    """Your code is built for p and your outcomes are drawn from q. The two have changed places."""
    p, q = p[q > 0], q[q > 0]
    return float(-np.sum(q * np.log2(p)))


@cross_entropy_bits.misconception(try_next="Keep q = (0.9, 0.1) and change p. Should the cost stay the same?")
def entropy_of_model(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are the entropy of q: what the model expects to pay, whatever really happens."""
    q = q[q > 0]
    return float(-np.sum(q * np.log2(q)))


@cross_entropy_bits.misconception(try_next="With a perfect model of a fair coin, can you report the tosses in 0 bits?")
def excess_only(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are the KL divergence: the bits that the model wastes, and not all that it spends."""
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log2(p / q)))


@cross_entropy_bits.misconception(try_next="With a fair coin as p and q, the cost is one bit. Is yours?", credit=0.5)
def in_nats(p: np.ndarray, q: np.ndarray) -> float:
    """Your values are 0.693 times the right ones: they are in nats, and the task asks for bits."""
    p, q = p[p > 0], q[p > 0]
    return float(-np.sum(p * np.log(q)))


@cross_entropy_bits.misconception(try_next="What sign has the logarithm of a probability? Can a length have that sign?")
def sign_lost(p: np.ndarray, q: np.ndarray) -> float:
    """Your values have the right size and the wrong sign. They are a log-likelihood, not a code length."""
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log2(q)))


@cross_entropy_bits.misconception(
    try_next="Try p = (0.5, 0.5) and q = (1, 0). Should this beat the true model's 1 bit?"
)
def impossible_outcomes_skipped(p: np.ndarray, q: np.ndarray) -> float:
    """You leave out the outcomes that q rules out, even when they happen, so they are sent free of charge."""
    p, q = p[q > 0], q[q > 0]
    return float(-np.sum(p * np.log2(q)))


@cross_entropy_bits.misconception(try_next="Pass (1, 0) as both p and q. What does a word that is never sent cost?")
def undefined_at_shared_zero(p: np.ndarray, q: np.ndarray) -> float:
    """Your function is right until p and q rule out the same outcome. Then 0 times infinity breaks it."""
    return float(-np.sum(p * np.log2(q)))


@cross_entropy_bits.misconception(try_next="Pass (1, 0) as both p and q. Is this model wrong about anything?")
def any_zero_is_infinite(p: np.ndarray, q: np.ndarray) -> float:
    """You return infinity for every zero in q, even for an outcome that p rules out too."""
    if np.any(q == 0):
        return math.inf
    return float(-np.sum(p * np.log2(q)))


cross_entropy.choice(
    "reading_a_loss_plateau",
    right="a",
    wrong={
        "b": (
            "loss_can_always_reach_zero",
            "No model can predict what the inputs do not reveal. Find the cost when q equals p exactly.",
        ),
        "c": (
            "confidence_always_pays",
            "That would leave accuracy as it is and raise the loss. Try q = (0.99, 0.01), and then q = (1, 0).",
        ),
        "d": (
            "loss_taken_for_divergence",
            "The loss equals the divergence only when the label is certain. Work out both for q = p = (0.9, 0.1).",
        ),
    },
)
