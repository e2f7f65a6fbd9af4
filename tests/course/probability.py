"""Worked values, input strategies and a second right answer, in another style, for each function."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

WORKED = {
    "p_all_red": [((3, 7, 2), 1 / 15)],
    "posterior": [((0.02, 0.95, 0.99), 95 / 144)],
    "log_likelihood": [((0.7, 7, 10), -6.1086430205), ((0.7, 70, 100), -61.0864302055)],
    "mle": [((7, 10), 0.7)],
    "prior_variance": [((0.5,), 1.0)],
    "map_weights": [(([[1], [2], [3]], (1, 2, 2), 1, 1), np.array([11 / 16]))],
    "bernoulli_variance": [((0.5,), 0.25)],
    "most_uncertain": [((0, 1), 0.5)],
    "bootstrap_predictions": [(((0, 1, 2), (0, 1, 4), [[0, 1, 1], [0, 2, 2]], 1, (3,)), np.array([[3.0], [6.0]]))],
    "bias_variance": [(([[1, 2], [3, 6]], (1, 1), 0.25), (5, 2.5, 7.75))],
}

chances = st.sampled_from([0.0, 1.0]) | st.floats(1e-6, 1 - 1e-6)
values, scales, sizes = st.floats(-10, 10), st.floats(0.01, 100), st.integers(1, 6)


@st.composite
def urns(draw):
    red, blue = draw(st.tuples(st.integers(0, 1000), st.integers(0, 1000)).filter(any))
    return red, blue, draw(st.integers(0, red + blue))


@st.composite
def flips(draw):
    n = draw(st.integers(1, 20_000))
    return draw(st.integers(0, n)), n


@st.composite
def regressions(draw):
    rows, columns = draw(sizes), draw(sizes)
    X, y = draw(arrays(float, (rows, columns), elements=values)), draw(arrays(float, rows, elements=values))
    return X, y, draw(scales), draw(scales)


@st.composite
def resamples(draw):
    x = np.array(draw(st.lists(st.integers(-6, 6), min_size=1, max_size=10, unique=True))) / 2
    degree = draw(st.integers(0, min(4, len(x) - 1)))
    repeats = draw(st.lists(st.integers(0, len(x) - 1), max_size=6))
    samples = [draw(st.permutations(range(len(x))))[: degree + 1] + repeats for _ in range(draw(sizes))]
    grid = draw(arrays(float, draw(sizes), elements=st.floats(-3, 3)))
    return x, draw(arrays(float, len(x), elements=values)), samples, degree, grid


@st.composite
def fits(draw):
    rows, points = draw(sizes), draw(sizes)
    preds, truth = draw(arrays(float, (rows, points), elements=values)), draw(arrays(float, points, elements=values))
    return preds, truth, draw(st.floats(0, 10))


def can_flag(settings):
    prior, sensitivity, specificity = settings
    return (prior > 0 and sensitivity > 0) or (prior < 1 and specificity < 1)


STRATEGIES = {
    "p_all_red": urns(),
    "posterior": st.tuples(chances, chances, chances).filter(can_flag),
    "log_likelihood": st.builds(lambda p, counts: (p, *counts), chances, flips()),
    "mle": flips(),
    "prior_variance": st.tuples(st.floats(1e-6, 1e6)),
    "map_weights": regressions(),
    "bernoulli_variance": st.tuples(chances),
    "most_uncertain": st.tuples(chances, chances).map(sorted),
    "bootstrap_predictions": resamples(),
    "bias_variance": fits(),
}


def p_all_red(red, blue, draws):
    return math.perm(red, draws) / math.perm(red + blue, draws)


def posterior(prior, sensitivity, specificity):
    joint = np.array([prior, 1 - prior]) * [sensitivity, 1 - specificity]
    return 1 - (joint / joint.sum())[1]


def log_likelihood(p, k, n):
    return np.log([p] * k + [1 - p] * (n - k)).sum()


def mle(k, n):
    return np.mean(np.arange(n) < k)


def prior_variance(lam):
    return Fraction(1, 2) / Fraction(lam)


def map_weights(X, y, lam, noise_var):
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    return list(right.T @ (singular / (singular**2 + 2 * lam * noise_var) * (left.T @ y)))


def bernoulli_variance(p):
    return 0.25 - (p - 0.5) ** 2


def most_uncertain(lo, hi):
    return np.median([lo, 0.5, hi])


def bootstrap_predictions(x, y, samples, degree, grid):
    predictions = []
    for row in samples:
        design = np.array([[float(x[i]) ** power for power in range(degree + 1)] for i in row])
        weights = np.linalg.inv(design.T @ design) @ design.T @ y[row]
        predictions.append([sum(w * point**power for power, w in enumerate(weights)) for point in grid])
    return predictions


def bias_variance(preds, truth, noise_var):
    bias2 = variance = 0
    for column, true in zip(preds.T.tolist(), truth, strict=True):
        mean = sum(column) / len(column)
        bias2 += (mean - true) ** 2 / len(truth)
        variance += (sum(value**2 for value in column) / len(column) - mean**2) / len(truth)
    return np.array([bias2, variance, bias2 + variance + noise_var])
