"""A prediction interval from held-out residuals, and how often it covers."""

import math
from bisect import bisect_right
from fractions import Fraction

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng
from autograder.student.values import Array

conformal = Exercise("split-conformal", title="Intervals without a model")


def _residuals(rng: Rng, n: int) -> Array:
    """Distinct in size, and more often negative than not."""
    return np.asarray((1 + rng.choice(20 * n + 50, n, replace=False)) * rng.choice([-1, -1, 1], n) / 100)


@conformal.reference(
    hints=[
        "Only the size of a residual matters. Put the sizes in order, and work out which rank you need.",
        "Ranks count from 1 and positions from 0. Deal with a rank that does not exist before you index.",
    ],
    atol=1e-12,
)
def conformal_radius(residuals: Array, alpha: float) -> float:
    # The quantile of the scores with one more at infinity, which stands for the residual still to come.
    scores = sorted([*map(abs, residuals.tolist()), math.inf])
    needed = (1 - Fraction(alpha)) * len(scores)
    return float(next(score for score in scores if bisect_right(scores, score) >= needed))


conformal_radius.examples(
    ([3.0, -8.0, 1.0, -5.0, 2.0, 7.0, -4.0, 6.0], 0.25),
    ([0.5, -3.0, 1.0, -2.0, 4.0, -6.0, 1.5], 0.25),
    ([1.0, -2.0, 3.0], 0.1),
    ([1.0, -4.0, 2.0, 3.0], 0.25),
    ([2, -2, 0, 5, -2, 1], 0.5),
    ([-3.0], 0.5),
    ([4.0, -1.0, 2.0], 0.9),
)


# Where (1 − alpha)(n + 1) is whole, alpha is exact in binary, so that rounding cannot move the ceiling.
@conformal_radius.cases("ordinary calibration sets", weight=2)
def ordinary(rng: Rng) -> Cases:
    for n, alpha in ((10, 0.2), (12, 0.3), (15, 0.1), (20, 0.1), (25, 0.2), (30, 0.15), (50, 0.05), (1000, 0.1)):
        yield _residuals(rng, n), alpha


@conformal_radius.cases("whole-number ranks, and the first and last rank")
def ranks(rng: Rng) -> Cases:
    for n, alpha in ((7, 0.25), (9, 0.5), (23, 0.125), (7, 0.125), (10, 0.1), (1, 0.5), (6, 0.95), (13, 0.4)):
        yield _residuals(rng, n), alpha


@conformal_radius.cases("too few residuals, ties and extreme units")
def awkward(rng: Rng) -> Cases:
    for n, alpha in ((1, 0.25), (6, 0.125), (8, 0.1), (40, 0.001)):
        yield _residuals(rng, n), alpha
    for n in (10, 17, 26):
        yield rng.integers(-5, 4, n), 0.3
    yield rng.permutation([0.0, 0.0, 0.0, 0.0, 0.0, -2.5]), 0.4
    for unit in (1e-6, 1e6):
        yield _residuals(rng, 12) * unit, 0.2


def _ranked(scores: Array, rank: int) -> float:
    return math.inf if rank > len(scores) else float(np.sort(scores)[rank - 1])


@conformal_radius.misconception(try_next="Among how many residuals is the new one ranked, counting itself?")
def n_for_n_plus_one(residuals: Array, alpha: float) -> float:
    """Your rank leaves no place for the residual still to come, so your intervals cover too rarely."""
    return _ranked(np.abs(residuals), math.ceil((1 - alpha) * len(residuals)))


@conformal_radius.misconception(try_next="Is your radius the size of one of the residuals?")
def interpolated_quantile(residuals: Array, alpha: float) -> float:
    """Your radius is an ordinary quantile, interpolated between residuals, which carries no guarantee."""
    return float(np.quantile(np.abs(residuals), 1 - alpha))


@conformal_radius.misconception(try_next="At which index of a sorted array is the smallest value?", credit=0.25)
def rank_used_as_index(residuals: Array, alpha: float) -> float:
    """Your rank is right, but you pick the residual one place beyond it."""
    rank = math.ceil((1 - alpha) * (len(residuals) + 1))
    return math.inf if rank > len(residuals) else float(np.sort(np.abs(residuals))[rank])


@conformal_radius.misconception(try_next="Sort the sizes and count along them. Which rank did you get?", credit=0.25)
def higher_quantile(residuals: Array, alpha: float) -> float:
    """Your values match `np.quantile` at k/n with method "higher", which lands one place beyond rank k."""
    level = math.ceil((1 - alpha) * (len(residuals) + 1)) / len(residuals)
    return math.inf if level > 1 else float(np.quantile(np.abs(residuals), level, method="higher"))


@conformal_radius.misconception(try_next="Make every residual negative. Can a radius be negative?")
def signed_residuals(residuals: Array, alpha: float) -> float:
    """You rank the residuals with their signs, so a large negative error counts as a small one."""
    return _ranked(residuals, math.ceil((1 - alpha) * (len(residuals) + 1)))


@conformal_radius.misconception(try_next="With n = 8 and alpha = 0.25, is your rank at least 75% of 9?")
def rank_rounded_down(residuals: Array, alpha: float) -> float:
    """Your rank is rounded down, so the coverage can fall short of 1 − alpha."""
    return _ranked(np.abs(residuals), int((1 - alpha) * (len(residuals) + 1)))


@conformal_radius.misconception(try_next="What is the ceiling of exactly 6?")
def whole_rank_raised(residuals: Array, alpha: float) -> float:
    """Your rank is one too high when (1 − alpha)(n + 1) is a whole number already."""
    return _ranked(np.abs(residuals), int((1 - alpha) * (len(residuals) + 1)) + 1)


@conformal_radius.misconception(try_next="How often does a fourth residual exceed the largest of three?")
def capped_at_largest(residuals: Array, alpha: float) -> float:
    """With too few residuals you return the largest, which cannot deliver the coverage that was asked for."""
    return _ranked(np.abs(residuals), min(math.ceil((1 - alpha) * (len(residuals) + 1)), len(residuals)))


@conformal_radius.misconception(try_next="Lower alpha. Should the interval widen or narrow?")
def alpha_taken_for_coverage(residuals: Array, alpha: float) -> float:
    """You treat alpha as the share to cover. It is the share that may be missed."""
    return _ranked(np.abs(residuals), math.ceil(alpha * (len(residuals) + 1)))


@conformal.reference(
    hints=[
        "An interval covers the truth when the forecast missed by no more than the radius, in either direction.",
        "The mean of an array of True and False is the share that is True.",
    ]
)
def coverage(residuals: Array, radius: float) -> float:
    ordered = np.sort(residuals)
    return float(np.searchsorted(ordered, radius, "right") - np.searchsorted(ordered, -radius, "left")) / len(ordered)


coverage.examples(
    ([0.5, -3.0, 1.0, -1.5, 4.0], 2.0),
    ([2.0, -2.0, 1.0, 3.0], 2.0),
    ([0, 1, -1, 0, 0], 0),
    ([5.0, -70.0], math.inf),
    ([-3.0], 1.0),
)


@coverage.cases("ordinary residuals")
def spread(rng: Rng) -> Cases:
    for n in (5, 7, 9, 12, 15, 25, 40, 2000):
        residuals = _residuals(rng, n)
        yield residuals, round(np.quantile(np.abs(residuals), rng.uniform(0.3, 0.9)), 2) + 0.005


@coverage.cases("residuals exactly on the bound")
def on_the_bound(rng: Rng) -> Cases:
    for radius in (1, 2, 3):
        residuals = rng.permutation(np.r_[rng.integers(-6, 7, 6), radius, -radius, -7])
        yield residuals, radius
        yield residuals / 4, radius / 4


@coverage.cases("a zero or infinite radius, one residual and extreme units")
def extremes(rng: Rng) -> Cases:
    yield np.r_[_residuals(rng, 5), 0, 0], 0.0
    yield _residuals(rng, 6), math.inf
    yield -np.abs(_residuals(rng, 4)), 0.001
    yield _residuals(rng, 1), 9.0
    for unit in (1e-9, 1e6):
        yield _residuals(rng, 11) * unit, 1.505 * unit


@coverage.misconception(try_next="If every residual is 0 and so is the radius, how many are covered?")
def bound_excluded(residuals: Array, radius: float) -> float:
    """You count a residual that lies exactly on the bound as a miss."""
    return float(np.mean(np.abs(residuals) < radius))


@coverage.misconception(try_next="Is a residual of −100 covered by a radius of 1?")
def upper_bound_only(residuals: Array, radius: float) -> float:
    """You test only the upper end of the interval, so every negative residual counts as covered."""
    return float(np.mean(residuals <= radius))


@coverage.misconception(try_next="Repeat every residual twice. Should the coverage change?")
def count_for_share(residuals: Array, radius: float) -> float:
    """Your result is the number of residuals covered, not their share."""
    return float(np.sum(np.abs(residuals) <= radius))


@coverage.misconception(try_next="What should an infinite radius give?")
def miss_rate(residuals: Array, radius: float) -> float:
    """Your result is the share of residuals that the interval misses."""
    return float(np.mean(np.abs(residuals) > radius))


conformal.choice(
    "reading_of_worked_coverage",
    right="d",
    wrong={
        "a": (
            "guarantee_for_every_run",
            "The guarantee averages over calibration sets. Given one set of 1,000, the coverage is Beta(901, 100),"
            " which is under 90% with probability 48.5%.",
        ),
        "b": (
            "only_test_noise",
            "Endless test data would reveal this radius's own coverage, which is 89.7%. The calibration set is"
            " random too, and more test data do not average that away.",
        ),
        "c": (
            "guarantee_seen_as_asymptotic",
            "The rank argument holds at every n. A larger calibration set narrows the scatter of the coverage, and"
            " about half of all sets still fall below 90%.",
        ),
    },
)
