"""The log-likelihood of a run of coin flips, and the bias that maximises it."""

import math
from fractions import Fraction

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

coin = Exercise("bernoulli-mle", title="Maximum likelihood for a coin")


@coin.reference(
    hints=[
        "Take the logarithm on paper first. The product itself is too small for a float once n is in the thousands.",
        "There is one term for the heads and one for the tails.",
        "Treat each term separately: what is it when its count is 0? And when only its probability is 0?",
    ],
)
def log_likelihood(p: float, k: int, n: int) -> float:
    return float(scipy.special.xlogy(k, p) + scipy.special.xlog1py(n - k, -p))


log_likelihood.examples(
    (0.7, 7, 10),
    (0.5, 1, 4),
    (0.25, 0, 2),
    (0.0, 0, 5),
    (1.0, 3, 3),
    (0.0, 1, 5),
    (1.0, 2, 3),
    (0.5, 1000, 2000),
)


def _p(rng: Rng) -> float:
    return round(rng.uniform(0.03, 0.97), 2)


@log_likelihood.cases("a few flips", weight=2)
def few(rng: Rng) -> Cases:
    for n in (2, 3, 5, 8, 13, 20, 35, 50):
        yield _p(rng), rng.integers(1, n), n
    yield from ((_p(rng), k, n) for k, n in ((0, 1), (1, 1), (0, 6), (6, 6)))


@log_likelihood.cases("p at or near 0 or 1")
def ends(rng: Rng) -> Cases:
    n = int(rng.integers(4, 20))
    yield from ((p, k, n) for p in (0.0, 1.0) for k in (0, 1, n - 1, n))
    yield from ((p, 2, n) for p in (1e-30, 1 - 2**-20))


@log_likelihood.cases("thousands of flips")
def many(rng: Rng) -> Cases:
    for n in (3000, 10_000, 20_000):
        yield _p(rng), rng.integers(n // 4, 3 * n // 4), n


def _term(count: int, chance: float) -> float:
    return float(count * np.log(chance)) if count else 0.0


@log_likelihood.misconception(try_next="Which p makes your function largest for 7 heads in 10? Is that believable?")
def failures_dropped(p: float, k: int, n: int) -> float:
    """Your values count the heads only. The tails are data too."""
    return _term(k, p)


@log_likelihood.misconception(try_next="A probability is at most 1. What sign has its logarithm?", credit=0.5)
def negated(p: float, k: int, n: int) -> float:
    """You return the negative log-likelihood, the loss that is minimised. The task asks for the log-likelihood."""
    return -_term(k, p) - _term(n - k, 1 - p)


@log_likelihood.misconception(try_next="For a fair coin, is HT any more likely than HH?", credit=0.5)
def coefficient_included(p: float, k: int, n: int) -> float:
    """You include the binomial coefficient, which counts every order of the flips. The task is about one sequence."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) + _term(k, p) + _term(n - k, 1 - p)


@log_likelihood.misconception(try_next="With k equal to n, how many tails were there?")
def every_flip_a_failure(p: float, k: int, n: int) -> float:
    """Your term for the tails counts all n flips, including those that came up heads."""
    return _term(k, p) + _term(n, 1 - p)


@log_likelihood.misconception(try_next="A coin with p = 0 gives five tails. How likely was that?", credit=0.75)
def zero_times_log_zero(p: float, k: int, n: int) -> float:
    """Your formula is right inside the interval, but at p = 0 or 1 it takes log 0 even for a count of 0."""
    return float(k * np.log(p) + (n - k) * np.log(1 - p))


@log_likelihood.misconception(try_next="A coin with p = 0 gives five tails. How likely was that?", credit=0.75)
def ends_always_impossible(p: float, k: int, n: int) -> float:
    """You treat p = 0 and p = 1 as impossible whatever the data, but such a coin fits some data perfectly."""
    if p in (0, 1):
        return -math.inf
    return k * math.log(p) + (n - k) * math.log(1 - p)


@log_likelihood.misconception(try_next="Print 0.5 ** 2000. What is its logarithm on paper?", credit=0.75)
def log_of_the_product(p: float, k: int, n: int) -> float:
    """You form the likelihood and then take its logarithm. For many flips it has already underflowed to 0."""
    return float(np.log(p**k * (1 - p) ** (n - k)))


@coin.reference(
    hints=[
        "No search is needed: step 2 of your derivation gives a formula.",
        "Check that your formula agrees with step 4 when every flip is a head, and when none is.",
    ],
)
def mle(k: int, n: int) -> Fraction:
    return Fraction(k, n)


mle.examples((7, 10), (1, 4), (3, 3), (0, 5), (1, 1), (2, 3))


@mle.cases("both heads and tails", weight=2)
def mixed(rng: Rng) -> Cases:
    for n in (2, 3, 6, 7, 11, 13, 24, 37, 50, 99):
        yield rng.integers(1, n), n


@mle.cases("all or nearly all flips alike")
def alike(rng: Rng) -> Cases:
    n = int(rng.integers(6, 40))
    yield from ((0, 1), (1, 1), (0, n), (1, n), (n - 1, n), (n, n))


@mle.cases("long runs")
def long(rng: Rng) -> Cases:
    for n in rng.integers(1000, 20_000, size=3):
        yield rng.integers(1, n), n
    yield 1, 20_000


@mle.misconception(try_next="After 3 heads in 3, compare log_likelihood at your estimate with its value at 0.99.")
def add_one_estimate(k: int, n: int) -> float:
    """You add an imaginary head and tail. That is Laplace's estimate: often wise, but not the likelihood's peak."""
    return (k + 1) / (n + 2)


@mle.misconception(try_next="If every flip is a head, should p be large or small?")
def estimates_tails(k: int, n: int) -> float:
    """You estimate the chance of a tail, but p is the chance of a head."""
    return (n - k) / n


@mle.misconception(try_next="Try 9 heads in 10. Is your result a probability?")
def odds_for_probability(k: int, n: int) -> float:
    """You return the odds of a head, which compare heads with tails, not its probability."""
    return k / (n - k)


@mle.misconception(try_next="Should your result be a place on the p axis, or a height of the curve?")
def height_for_place(k: int, n: int) -> float:
    """You return the greatest value of the log-likelihood, not the p at which it is reached."""
    return _term(k, k / n) + _term(n - k, 1 - k / n)


coin.choice(
    "why_the_peak_is_lower",
    right="d",
    wrong={
        "a": (
            "likelihood_compared_across_data",
            "Likelihoods compare values of p on the same data. Per flip, both peaks are −0.611: the fit is the same.",
        ),
        "b": (
            "likelihood_as_probability_of_p",
            "A likelihood is a probability of the data, not of p. Against its rivals, 0.7 has gained support.",
        ),
        "c": (
            "height_as_precision",
            "Precision shows in the width of the peak, not its height. Raise n in the explorer: the peak narrows.",
        ),
    },
)
