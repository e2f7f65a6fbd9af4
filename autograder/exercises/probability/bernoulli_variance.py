"""The variance of a coin flip, and where in an interval it is greatest."""

import math
from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng

spread = Exercise("bernoulli-variance", title="The most uncertain coin")


@spread.reference(
    atol=1e-15,
    hints=[
        "X takes only two values. What is its mean?",
        "List the two possible squared distances from that mean, and weight each by its probability.",
    ],
)
def bernoulli_variance(p: float) -> Fraction:
    # The definition, in exact arithmetic.
    mean = Fraction(p)
    return (1 - mean) * (0 - mean) ** 2 + mean * (1 - mean) ** 2


bernoulli_variance.examples((0.2,), (0.5,), (0.9,), (0.0,), (1.0,))


@bernoulli_variance.cases("coins that favour tails")
def tails(rng: Rng) -> Cases:
    yield from ((p,) for p in rng.uniform(0.01, 0.49, size=7).round(3))


@bernoulli_variance.cases("fair coins, and coins that favour heads")
def heads(rng: Rng) -> Cases:
    yield from ((p,) for p in (0.5, *rng.uniform(0.51, 0.99, size=6).round(3)))


@bernoulli_variance.cases("certain and nearly certain coins")
def certain(rng: Rng) -> Cases:
    yield from ((0,), (1,))
    for scale in (1e-4, 1e-8):
        small = int(rng.integers(1, 10)) * scale
        yield from ((small,), (1 - small,))


@bernoulli_variance.misconception(try_next="Every flip of a fair coin is ½ from the mean. Square that.", credit=0.5)
def standard_deviation(p: float) -> float:
    """You return the standard deviation, not the variance."""
    return math.sqrt(p * (1 - p))


@bernoulli_variance.misconception(try_next="A coin with p = 1 always lands heads. How much does it vary?")
def squared_mean(p: float) -> float:
    """You return the square of the mean, not the mean squared distance from it."""
    return p**2


@bernoulli_variance.misconception(try_next="A coin with p = 1 always lands heads. How much does it vary?")
def not_centred(p: float) -> float:
    """You return the mean of X², which measures distance from 0, not from the mean of X."""
    return p


@bernoulli_variance.misconception(try_next="With p = 0, how often does the outcome 1 occur? Should it count?")
def outcomes_not_weighted(p: float) -> float:
    """You average the two squared distances equally, but the two outcomes are not equally likely."""
    return (p**2 + (1 - p) ** 2) / 2


@spread.reference(
    hints=[
        "Sketch the variance against p. Where is its peak, and what does it do on either side?",
        "There are three cases: the interval lies left of the peak, lies right of it, or contains it.",
    ],
)
def most_uncertain(lo: float, hi: float) -> float:
    # A smooth function is greatest at an end or at a stationary point.
    return float(max((p for p in (lo, hi, 0.5) if lo <= p <= hi), key=bernoulli_variance))


most_uncertain.examples((0.1, 0.3), (0.6, 0.9), (0.23, 0.6), (0.0, 1.0), (0.5, 0.8), (0.25, 0.25), (0.0, 0.0))


def _three_kinds(rng: Rng, reach: float, digits: int) -> Cases:
    near, far = (round(rng.uniform(low, high) * reach, digits) for low, high in ((0.05, 0.45), (0.55, 0.95)))
    for lo, hi in ((-far, -near), (near, far), (-near, far), (-far, near)):
        yield round(0.5 + lo, digits), round(0.5 + hi, digits)


@most_uncertain.cases("wide intervals", weight=2)
def wide(rng: Rng) -> Cases:
    for _ in range(3):
        yield from _three_kinds(rng, 0.5, 3)


@most_uncertain.cases("intervals that end at 0, ½ or 1")
def touching(rng: Rng) -> Cases:
    low, high = round(rng.uniform(0.05, 0.45), 2), round(rng.uniform(0.55, 0.95), 2)
    yield from ((0, low), (0, high), (low, 0.5), (0.5, high), (low, 1), (high, 1), (0, 1))


@most_uncertain.cases("narrow intervals and single points")
def narrow(rng: Rng) -> Cases:
    yield from _three_kinds(rng, 0.001, 5)
    yield from ((p, p) for p in (0.0, 0.5, 1.0, round(rng.uniform(0.6, 0.9), 2)))


@most_uncertain.misconception(try_next="Try the interval from 0.1 to 0.3. Is your answer inside it?")
def always_half(lo: float, hi: float) -> float:
    """You return the peak of the whole curve, even when the interval does not reach it."""
    return 0.5


@most_uncertain.misconception(try_next="Try the interval from 0.6 to 0.9. Is your answer inside it?", credit=0.5)
def value_for_its_place(lo: float, hi: float) -> float:
    """You return the greatest variance, not the p at which it is reached."""
    p = min(max(0.5, lo), hi)
    return p * (1 - p)


@most_uncertain.misconception(try_next="On the interval from 0 to 1, what is the variance at each end?")
def compares_only_the_ends(lo: float, hi: float) -> float:
    """You choose the better of the two ends, but the greatest variance can lie between them."""
    return lo if lo * (1 - lo) >= hi * (1 - hi) else hi


@most_uncertain.misconception(try_next="Work out the variance at 0.1, 0.2 and 0.3. Which is greatest?")
def midpoint(lo: float, hi: float) -> float:
    """You return the middle of the interval, but the variance curve stays where it is when the interval moves."""
    return (lo + hi) / 2


@most_uncertain.misconception(try_next="Which coin is harder to predict: p = 0.6 or p = 0.9?")
def upper_end_when_outside(lo: float, hi: float) -> float:
    """When the peak is outside the interval you always take the upper end, as if variance only grew with p."""
    return 0.5 if lo <= 0.5 <= hi else hi


spread.choice(
    "effect_of_paying_ten",
    right="a",
    wrong={
        "b": (
            "variance_scales_linearly",
            "The standard deviation grows tenfold. Variance is a mean of squared distances.",
        ),
        "c": (
            "entropy_depends_on_values",
            "Entropy depends on the probabilities alone. Renaming an outcome makes it no harder to guess.",
        ),
        "d": (
            "variance_ignores_values",
            "Variance measures distances between values, and the two outcomes are now further apart.",
        ),
    },
)
