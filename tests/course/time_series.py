"""Worked values, input strategies and a second right answer, in another style, for each function."""

import heapq
import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from statsmodels.tsa import stattools


def _worked_ar2():
    noise, y = np.random.default_rng(7).normal(size=600), np.zeros(600)
    for t in range(2, 600):
        y[t] = 0.5 * y[t - 1] + 0.3 * y[t - 2] + noise[t]
    return y


AR2 = _worked_ar2()
WALK = 50 + np.cumsum(np.random.default_rng(0).normal(size=400))
WALK_MEAN, WALK_SD = 52.7495018608, 5.3496645868
CALIBRATION, SAME_NOISE, LATER_NOISE = np.split(np.random.default_rng(1).normal(size=41_000), [1000, 21_000])
RADIUS = 1.6308492324

WORKED = {
    "ar1_predictability": [((0.8, 1), (25 / 9, 0.7369655942, 0.64))],
    "split_scale": [
        (([1, 5, 7, 13], 2), (np.array([-1.0, 1.0]), np.array([2.0, 5.0]), 3.0, 2.0)),
        ((WALK, 300), (*np.split((WALK - WALK_MEAN) / WALK_SD, [300]), WALK_MEAN, WALK_SD)),
    ],
    "sample_acf": [(([1, 2, 3, 4, 5], 2), [0.4, -0.1]), ((AR2, 6), stattools.acf(AR2, nlags=6)[1:])],
    "pacf_ols": [
        ((AR2, 3), [0.7124842351, 0.3009080997, 0.0148530015]),
        ((AR2, 20), stattools.pacf_ols(AR2, 20)[1:]),
    ],
    "ar_order": [((stattools.pacf_ols(AR2, 6)[1:], 600, 1.96), 2)],
    "ar1_forecast": [
        ((2, 0.7, 1, 12, 3), ([10.4, 9.28, 8.496], [1, 1.49, 1.7301])),
        (
            (2, 0.7, 1, 12, 100),
            (20 / 3 + 16 / 3 * 0.7 ** np.arange(1, 101), 100 / 51 * (1 - 0.49 ** np.arange(1, 101))),
        ),
    ],
    "kalman_step": [((10, 4, 1, 2, 13), (85 / 7, 10 / 7, 5 / 7))],
    "conformal_radius": [((CALIBRATION, 0.1), RADIUS)],
    "coverage": [((SAME_NOISE, RADIUS), 0.8992), ((2.5 * LATER_NOISE, RADIUS), 0.4936)],
}

levels, variances = st.floats(-100, 100), st.floats(0.001, 100)
quarters = st.integers(-400, 400).map(lambda count: count / 4)
residual_lists = st.lists(quarters, min_size=1, max_size=40)
varied_lists = st.lists(quarters, min_size=2, max_size=30).filter(lambda values: len(set(values)) > 1)


@st.composite
def noisy_series_and_lags(draw):
    """Continuous noise, so that every regression has one solution."""
    nlags = draw(st.integers(1, 6))
    noise = np.random.default_rng(draw(st.integers(0, 2**32))).normal(size=2 * nlags + draw(st.integers(2, 40)))
    return draw(levels) + draw(st.sampled_from([np.array, np.cumsum]))(noise), nlags


STRATEGIES = {
    "ar1_predictability": st.tuples(st.floats(-0.9999, 0.9999), variances),
    "split_scale": st.builds(lambda past, future: (past + future, len(past)), varied_lists, residual_lists),
    "sample_acf": varied_lists.flatmap(lambda y: st.tuples(st.just(y), st.integers(1, len(y) - 1))),
    "pacf_ols": noisy_series_and_lags(),
    "ar_order": st.tuples(
        st.lists(st.integers(-64, 64).map(lambda count: count / 64), min_size=1, max_size=20),
        st.integers(4, 2000) | st.sampled_from([16, 64, 256]),
        st.sampled_from([1.0, 1.96, 2.0, 3.0]),
    ),
    "ar1_forecast": st.tuples(levels, st.floats(-1, 1), st.just(0.0) | variances, levels, st.integers(1, 30)),
    "kalman_step": st.tuples(levels, variances, st.just(0.0) | variances, variances, levels),
    "conformal_radius": st.tuples(residual_lists, st.integers(1, 63).map(lambda count: count / 64)),
    "coverage": st.tuples(residual_lists, quarters.map(abs) | st.just(math.inf)),
}


def ar1_predictability(phi, sigma2):
    return np.array([sigma2 / ((1 - phi) * (1 + phi)), -math.log1p(-phi * phi) / math.log(4), phi * phi])


def split_scale(series, n_train):
    values = [float(value) for value in series]
    mean = sum(values[:n_train]) / n_train
    sd = math.sqrt(sum(value * value for value in values[:n_train]) / n_train - mean * mean)
    scaled = [value / sd - mean / sd for value in values]
    return [scaled[:n_train], scaled[n_train:], mean, sd]


def sample_acf(y, nlags):
    n, mean = len(y), sum(y) / len(y)
    sums = [sum((y[t] - mean) * (y[t - k] - mean) for t in range(k, n)) for k in range(nlags + 1)]
    return tuple(total / sums[0] for total in sums[1:])


def pacf_ols(y, nlags):
    partial = []
    for k in range(1, nlags + 1):
        design = np.array([[*y[t - k : t], 1.0] for t in range(k, len(y))])
        partial.append((np.linalg.inv(design.T @ design) @ design.T @ y[k:])[0])
    return partial


def ar_order(pacf, n, z):
    lag = len(pacf)
    while lag and -z <= pacf[lag - 1] * math.sqrt(n) <= z:
        lag -= 1
    return np.int64(lag)


def ar1_forecast(c, phi, sigma2, y_last, horizon):
    def geometric(ratio, terms):
        return terms if ratio == 1 else (1 - ratio**terms) / (1 - ratio)

    ahead = range(1, horizon + 1)
    return np.array([(c * geometric(phi, h) + phi**h * y_last, sigma2 * geometric(phi**2, h)) for h in ahead]).T


def kalman_step(mean, var, q, r, z):
    if r == 0:
        return [z, 0, 1]
    precision = 1 / Fraction(var + q) + 1 / Fraction(r)
    return [(mean / (var + q) + z / r) / precision, 1 / precision, 1 / (precision * Fraction(r))]


def conformal_radius(residuals, alpha):
    allowed_misses = math.floor(alpha * (len(residuals) + 1))
    return heapq.nlargest(allowed_misses, map(abs, residuals))[-1] if allowed_misses else math.inf


def coverage(residuals, radius):
    return Fraction(sum(1 for residual in residuals if -radius <= residual <= radius), len(residuals))
