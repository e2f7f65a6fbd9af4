"""Softmax cross-entropy and its gradient with respect to the logits."""

import math

import numpy as np
import scipy

from autograder.exercises.distributions import distribution
from autograder.judge.exercise import Cases, Exercise, Rng

softmax_gradient = Exercise("softmax-gradient", title="The softmax gradient")


@softmax_gradient.reference(
    returns=["loss", "gradient"],
    hints=[
        "Raising one logit changes every probability, because they share a denominator. Do the derivation first.",
        "Adding one constant to all the logits changes nothing. Which constant makes every exponential safe?",
        "A probability can underflow to 0 while its logarithm is an ordinary number. Find the logarithm directly.",
    ],
)
def loss_and_gradient(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    return math.fsum(-target * scipy.special.log_softmax(logits)), scipy.special.softmax(logits) - target


loss_and_gradient.examples(
    ([2.0, 1.0, 0.0], [1.0, 0.0, 0.0]),
    ([0.0, 0.0], [0.25, 0.75]),
    ([1, -1, 3], [0, 1, 0]),
    ([0.5, -1.0, 2.0], [0.2, 0.3, 0.5]),
    ([1000.0, 999.0], [0.0, 1.0]),
    ([-1000.0, -1000.0], [1.0, 0.0]),
    ([0.0, -1000.0], [0.0, 1.0]),
)


def _logits(rng: Rng, size: int) -> np.ndarray:
    return rng.normal(0, 2, size).round(1)


def _label(rng: Rng, size: int) -> np.ndarray:
    return rng.permutation(np.arange(size) == 0).astype(int)


@loss_and_gradient.cases("one true class", weight=2)
def labels(rng: Rng) -> Cases:
    for size in (2, 3, 3, 5, 10, 1000):
        yield _logits(rng, size), _label(rng, size).astype(float)
    yield rng.integers(-5, 6, size=4), _label(rng, 4)
    yield np.full(4, _logits(rng, 1)), _label(rng, 4)
    yield _logits(rng, 1), [1.0]


@loss_and_gradient.cases("targets spread over several classes", weight=2)
def soft_targets(rng: Rng) -> Cases:
    for size in (2, 3, 4, 8):
        yield _logits(rng, size), distribution(rng, size)
    yield _logits(rng, 5), np.insert(distribution(rng, 3), [0, 2], 0)
    yield rng.integers(-5, 6, size=3), distribution(rng, 3)
    yield _logits(rng, 300), distribution(rng, 300, parts=100_000)


@loss_and_gradient.cases("logits that are all very large or all very small")
def far_from_zero(rng: Rng) -> Cases:
    for offset in (985, -985):
        yield _logits(rng, 3) + offset, _label(rng, 3)
        yield _logits(rng, 4) + offset, distribution(rng, 4)


@loss_and_gradient.cases("logits far apart")
def far_apart(rng: Rng) -> Cases:
    # Classes that underflow have weight, so that an unsafe answer fails alike whether or not it skips zero weights.
    for gap in (50, 900):
        yield _logits(rng, 3) - np.array([0, gap, 0]), [0, 1, 0]
    yield _logits(rng, 3) + np.array([60, 0, 0]), [1.0, 0.0, 0.0]
    yield rng.permutation([1000, 0, -1000]), distribution(rng, 3)
    yield rng.permutation([1000.0, 1000.0, -1000.0, 999.0]), distribution(rng, 4)


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - np.max(logits)
    return np.asarray(shifted - np.log(np.sum(np.exp(shifted))))


@loss_and_gradient.misconception(try_next="Raise the logit of the true class a little. Does the loss rise or fall?")
def gradient_negated(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your loss is right, but your gradient points downhill. A gradient points the way in which the loss rises."""
    log_q = _log_softmax(logits)
    return -np.sum(target * log_q), target - np.exp(log_q)


@loss_and_gradient.misconception(try_next="Add 10 to every logit. The loss stays the same: should its slope change?")
def logits_minus_target(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your loss is right, but your gradient compares the target with raw logits, which are on another scale."""
    return -np.sum(target * _log_softmax(logits)), logits - target


@loss_and_gradient.misconception(try_next="Raise the logit of a wrong class a little. Does the loss stay the same?")
def diagonal_jacobian(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your gradient lets each logit move only its own probability. Through the denominator it moves all of them."""
    log_q = _log_softmax(logits)
    return -np.sum(target * log_q), -target * (1 - np.exp(log_q))


@loss_and_gradient.misconception(try_next="Evaluate np.exp(1000). Which smaller logits give the same probabilities?")
def overflows(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your mathematics is right, but you exponentiate the logits as they come, and large ones overflow."""
    q = np.exp(logits) / np.sum(np.exp(logits))
    return -np.sum(target * np.log(q)), q - target


@loss_and_gradient.misconception(try_next="For logits (0, -1000), find the second log-probability on paper.")
def log_of_underflow(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """You avoid overflow, but a tiny probability rounds to 0 before you take its logarithm, so the loss is infinite."""
    weights = np.exp(logits - np.max(logits))
    q = weights / np.sum(weights)
    return -np.sum(target * np.log(q)), q - target


@loss_and_gradient.misconception(try_next="Two equal logits should give a loss of 0.693. What do you get?", credit=0.5)
def loss_in_bits(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your gradient is right, but your loss is in bits. This exercise works in nats."""
    log_q = _log_softmax(logits)
    return -np.sum(target * log_q) / np.log(2), np.exp(log_q) - target


@loss_and_gradient.misconception(try_next="Should the targets (0.6, 0.4) and (1, 0) give the same loss?")
def target_taken_as_one_class(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your loss looks only at the target's likeliest class. A target may spread its weight over several."""
    log_q = _log_softmax(logits)
    return -log_q[np.argmax(target)], np.exp(log_q) - target


@loss_and_gradient.misconception(try_next="With ten equal logits the loss should be ln 10. What do you get?")
def loss_averaged_over_classes(logits: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """Your loss is divided by the number of classes. The target's weights already make it an average."""
    log_q = _log_softmax(logits)
    return -np.mean(target * log_q), np.exp(log_q) - target


softmax_gradient.choice(
    "slope_when_confidently_wrong",
    right="b",
    wrong={
        "a": (
            "saturation_stops_learning",
            "The probability is flat there, but the loss is its logarithm. Compare the loss at -50 with that at -49.",
        ),
        "c": (
            "chain_rule_cut_short",
            "That is the slope with respect to the probability. The logit moves the probability very little here.",
        ),
        "d": (
            "slope_taken_for_loss",
            "About 50 is the size of the loss. The slope is how much the loss changes when the logit rises by 1.",
        ),
    },
)
