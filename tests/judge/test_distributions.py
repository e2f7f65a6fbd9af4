import math

import numpy as np
import pytest

from autograder.student.compare import Tolerance
from autograder.student.distributions import SameDistribution, largest_gap
from tests.judge.parts import function, share

RNG = "np.random.default_rng(0)"


@pytest.mark.parametrize("draws", [50, 100, 400, 2000])
def test_the_limit_keeps_the_stated_chance_by_the_exact_distribution(draws):
    """By reflection, two samples of n part by k/n or more with a chance of at most 2 C(2n, n - k) / C(2n, n)."""
    k = math.floor(SameDistribution(draws).limit() * draws) + 1
    features, cases = 13, 100
    assert 2 * math.comb(2 * draws, draws - k) / math.comb(2 * draws, draws) * features * cases < 1e-6


@pytest.mark.parametrize("sample", ["normal", "poisson", "standard_cauchy"])
def test_simulated_false_failures_are_as_rare_as_the_limit_says(sample):
    """One in a million cannot be seen in a quick test, so the same formula is also tried where it can."""
    comparer, draw = SameDistribution(100), getattr(np.random.default_rng(1), sample)
    gaps = np.array([largest_gap(draw(size=100), draw(size=100), Tolerance()) for _ in range(2000)])
    assert gaps.max() < comparer.limit()
    assert (gaps > comparer.limit(13 * 0.05)).mean() < 0.05


def test_a_90_percent_bootstrap_interval_is_told_from_a_95_percent_one():
    def interval(ends):
        return f"np.percentile(rng.choice(x, (500, len(x))).mean(axis=1), {ends})"

    part = function(
        interval([2.5, 97.5]), f"(np.arange(12.0) ** 2, {RNG})", "compare=ag.same_distribution(100)", "x, rng"
    )
    assert [share(part, f"lambda x, rng: {interval(ends)}") for ends in ([2.5, 97.5], [5, 95])] == [1, 0]


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("rng.permutation(x)", "x[np.argsort(np.random.rand(len(x)))]", "rng.choice(x, len(x))"),
        (
            "rng.choice(['H', 'T'], p=[0.8, 0.2])",
            "'H' if np.random.default_rng().random() < 0.8 else 'T'",
            "rng.choice(['H', 'T'])",
        ),
        ("[0] * rng.geometric(0.5)", "np.zeros(1 + rng.negative_binomial(1, 0.5))", "[0] * rng.geometric(0.2)"),
        ("rng.normal(x[0])", "x[0] - rng.standard_normal()", "np.random.default_rng(3).normal(x[0])"),
    ],
)
def test_other_random_results(reference, right, wrong):
    part = function(reference, f"([0.1, 0.7, 0.2, 3.3, 9], {RNG})", "compare=ag.same_distribution", "x, rng")
    assert [share(part, f"lambda x, rng: {answer}") for answer in (reference, right, wrong)] == [1, 1, 0]
