"""Polynomial fits to resampled data, and the split of their error into bias, variance and noise."""

import statistics
from typing import Any

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

trade_off = Exercise("bias-variance", title="Bias and variance")


@trade_off.reference(
    atol=1e-7,
    hints=[
        "Start with one row of samples. Indexing an array with that row picks out the resample, repeats and all.",
        "Pick from x and y with the same row, so that the pairs stay together.",
        "Fit, evaluate the fit on grid, and collect one such row of predictions for each row of samples.",
    ],
)
def bootstrap_predictions(
    x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray
) -> np.ndarray:
    # A resample is the original data weighted by how often each point was drawn. Any basis gives the same curve.
    basis, on_grid = (np.polynomial.legendre.legvander(points, degree) for points in (x, grid))
    weights = (np.sqrt(np.bincount(row, minlength=len(x))) for row in samples)
    return np.array([on_grid @ scipy.linalg.lstsq(basis * w[:, None], y * w)[0] for w in weights])


bootstrap_predictions.examples(
    ([0.0, 1.0, 2.0], [0.0, 1.0, 4.0], [[0, 1, 1], [0, 2, 2]], 1, [3.0]),
    ([0.0, 1.0, 2.0], [3.0, 6.0, 12.0], [[0, 0, 1], [2, 1, 0]], 0, [0.0, 1.0, 3.0]),
    ([-1.0, 0.0, 1.0, 2.0], [2.0, 0.0, 1.0, 5.0], [[3, 0, 1, 1], [1, 2, 3, 3]], 2, [-2.0, 0.5]),
    ([0, 1, 2], [1, 0, 2], [[2, 0, 1]], 1, [0, 3]),
    ([-1.0, 0.0, 1.0, 2.0], [2.0, 0.0, 1.0, 5.0], [[0, 1], [2, 3], [3, 0]], 1, [0.0, 1.0]),
)


def _resamples(rng: Rng, n: int, degree: int, rows: int, points: int, length: int = 0) -> tuple[Any, ...]:
    x = rng.permutation(np.linspace(-1, 1, n) + rng.uniform(-0.3, 0.3, size=n) / n).round(2)
    y = (3 * np.sin(3 * x) + rng.normal(1, 1, size=n)).round(1)
    samples: list[np.ndarray] = []
    while len(samples) < rows:
        row = rng.integers(n, size=length or n)
        if len(set(x[row])) > degree:
            samples.append(row)
    return x, y, np.array(samples), degree, rng.uniform(-1.2, 1.2, size=points).round(2)


@bootstrap_predictions.cases("lines and parabolas", weight=2)
def low_degrees(rng: Rng) -> Cases:
    for degree in (1, 2):
        for n, rows, points in ((5, 2, 3), (6, 3, 3), (7, 4, 2), (9, 3, 5)):
            yield _resamples(rng, n, degree, rows, points)


@bootstrap_predictions.cases("degree 0, single rows, whole numbers and other resample sizes")
def edges(rng: Rng) -> Cases:
    yield _resamples(rng, 5, 0, 3, 2)
    yield _resamples(rng, 1, 0, 2, 2)
    yield _resamples(rng, 6, 1, 1, 4)
    yield _resamples(rng, 6, 1, 3, 1)
    yield _resamples(rng, 6, 2, 2, 3, length=3)
    yield _resamples(rng, 5, 1, 2, 3, length=9)
    yield np.arange(-2, 3), rng.integers(-9, 10, size=5), np.array([[0, 1, 1, 3, 4], [4, 2, 2, 0, 1]]), 1, [-3, 0, 2]
    yield [0.0, 0.0, 1.0, 1.0], rng.normal(0, 3, size=4).round(1), np.array([[0, 1, 1, 2], [3, 2, 0, 3]]), 1, [0.5, 2]


@bootstrap_predictions.cases("higher degrees and many resamples")
def high_degrees(rng: Rng) -> Cases:
    for n, degree, rows, points in ((14, 3, 3, 4), (20, 4, 4, 6), (30, 5, 30, 25), (60, 7, 5, 10)):
        yield _resamples(rng, n, degree, rows, points)


@bootstrap_predictions.misconception(try_next="Print your rows. If they are all alike, what variance will you find?")
def samples_ignored(x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray) -> np.ndarray:
    """Every one of your rows is the fit to the original data, so the resampling has no effect."""
    return np.array([np.polyval(np.polyfit(x, y, degree), grid) for _ in samples])


@bootstrap_predictions.misconception(try_next="Print the pairs that you fit. Is each one a point of the data?")
def pairs_broken(x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray) -> np.ndarray:
    """You resample x but leave y in its original order, so inputs are matched with other points' outputs."""
    return np.array([np.polyval(np.polyfit(x[row], y, degree), grid) for row in samples])


@bootstrap_predictions.misconception(try_next="At degree 0, should the rows (0, 0, 1) and (0, 1, 1) give the same fit?")
def repeats_dropped(x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray) -> np.ndarray:
    """You use each chosen point once. A point that was drawn twice should pull on the fit twice."""
    return np.array([np.polyval(np.polyfit(x[np.unique(row)], y[np.unique(row)], degree), grid) for row in samples])


@bootstrap_predictions.misconception(
    try_next="Print the shape of your result for 2 resamples and 3 points.", credit=0.5
)
def transposed(x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray) -> np.ndarray:
    """Your predictions are right, but each resample has a column where it should have a row."""
    return np.array([np.polyval(np.polyfit(x[row], y[row], degree), grid) for row in samples]).T


@bootstrap_predictions.misconception(try_next="Fit points on the line y = 2x + 5. Which coefficient comes first?")
def coefficients_reversed(
    x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray
) -> np.ndarray:
    """You fit the polynomial with its coefficients in one order and evaluate it with them in the other."""
    return np.array([np.polyval(np.polyfit(x[row], y[row], degree)[::-1], grid) for row in samples])


@bootstrap_predictions.misconception(try_next="Change grid and nothing else. Should your result change?")
def predicts_at_the_data(
    x: np.ndarray, y: np.ndarray, samples: np.ndarray, degree: int, grid: np.ndarray
) -> np.ndarray:
    """You evaluate each fit at the inputs x, not at the points of grid."""
    return np.array([np.polyval(np.polyfit(x[row], y[row], degree), x) for row in samples])


@trade_off.reference(
    returns=["bias²", "variance", "total"],
    hints=[
        "Work at one grid point first: that is one column of preds, with one entry for each fit.",
        "Bias compares the column's mean with the truth. Variance compares its entries with their own mean.",
        "Square at each grid point, and only then average over the grid.",
    ],
)
def bias_variance(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    # The total is measured directly, so that agreeing with it confirms the decomposition.
    columns = preds.T.tolist()
    bias2 = statistics.fmean((statistics.fmean(fits) - true) ** 2 for fits, true in zip(columns, truth, strict=True))
    variance = statistics.fmean(map(statistics.pvariance, columns))
    return bias2, variance, statistics.fmean(((preds - truth) ** 2).flat) + noise_var


bias_variance.examples(
    ([[1.0, 2.0], [3.0, 6.0]], [1.0, 1.0], 0.25),
    ([[1.0, 0.0, 4.0], [3.0, 0.0, 8.0]], [0.0, 2.0, 6.0], 0.5),
    ([[0.0], [3.0], [6.0]], [3.0], 2.0),
    ([[2.0, 5.0]], [1.0, 2.0], 0.0),
    ([[1, 0], [2, 1]], [0, 2], 1),
)


def _fits(rng: Rng, rows: int, points: int) -> tuple[np.ndarray, np.ndarray, float]:
    truth = rng.normal(0, 3, size=points).round(1)
    preds = truth + rng.normal(0, 2, size=points) + rng.normal(0, 1.5, size=(rows, points))
    return preds.round(1), truth, round(rng.uniform(0.1, 3), 2)


@bias_variance.cases("a few fits on a small grid", weight=2)
def few(rng: Rng) -> Cases:
    for shape in ((2, 2), (2, 3), (3, 2), (3, 3), (4, 4), (5, 3), (3, 6), (8, 5)):
        yield _fits(rng, *shape)


@bias_variance.cases("one fit, one point, whole numbers, and terms that vanish")
def vanishing(rng: Rng) -> Cases:
    for shape in ((1, 4), (5, 1), (1, 1)):
        yield _fits(rng, *shape)
    preds, truth, noise_var = _fits(rng, 4, 3)
    yield preds, truth, 0.0
    yield preds, preds.mean(axis=0), noise_var
    yield preds[[0, 0, 0]], truth, noise_var
    yield np.array([truth, truth]), truth, noise_var
    yield rng.integers(-9, 10, size=(4, 3)), rng.integers(-9, 10, size=3), 2


@bias_variance.cases("many fits, and large or small values")
def scales(rng: Rng) -> Cases:
    yield _fits(rng, 100, 30)
    for scale in (1e-2, 1e2, 1e4):
        preds, truth, noise_var = _fits(rng, 4, 3)
        yield preds * scale, truth * scale, noise_var * scale**2


@bias_variance.misconception(try_next="Try fits that scatter evenly round the truth. What should their bias be?")
def mse_as_bias(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your bias² is the mean squared error of the single fits. That already contains their variance."""
    bias2, variance = np.mean((preds - truth) ** 2), preds.var(axis=0).mean()
    return bias2, variance, bias2 + variance + noise_var


@bias_variance.misconception(try_next="Try a fit that is 5 too high at one point and 5 too low at another.")
def averaged_before_squaring(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """You average the bias over the grid before squaring, so errors of opposite sign cancel."""
    bias2, variance = np.mean(preds.mean(axis=0) - truth) ** 2, preds.var(axis=0).mean()
    return bias2, variance, bias2 + variance + noise_var


@bias_variance.misconception(try_next="With no noise, does your total equal the mean squared error?", credit=0.5)
def sample_variance(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your variance divides by one less than the number of fits. The parts then add up to more than the error."""
    bias2, variance = np.mean((preds.mean(axis=0) - truth) ** 2), preds.var(axis=0, ddof=1).mean()
    return bias2, variance, bias2 + variance + noise_var


@bias_variance.misconception(try_next="Would a perfect model predict a new, noisy observation exactly?", credit=0.5)
def noise_left_out(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your bias² and variance are right, but your total leaves out the noise in a new observation."""
    bias2, variance = np.mean((preds.mean(axis=0) - truth) ** 2), preds.var(axis=0).mean()
    return bias2, variance, bias2 + variance


@bias_variance.misconception(try_next="Is noise_var σ or σ²?", credit=0.5)
def noise_squared(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your bias² and variance are right, but your total squares noise_var, which is a variance already."""
    bias2, variance = np.mean((preds.mean(axis=0) - truth) ** 2), preds.var(axis=0).mean()
    return bias2, variance, bias2 + variance + noise_var**2


@bias_variance.misconception(try_next="Try identical rows that each trace a steep curve. Do the fits disagree?")
def variance_of_all_entries(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your variance pools all the predictions, so it counts the curve's own shape as disagreement between fits."""
    bias2, variance = np.mean((preds.mean(axis=0) - truth) ** 2), preds.var()
    return bias2, variance, bias2 + variance + noise_var


@bias_variance.misconception(try_next="Try identical rows that each trace a steep curve. Do the fits disagree?")
def variance_along_the_grid(preds: np.ndarray, truth: np.ndarray, noise_var: float) -> tuple[float, ...]:
    """Your variance measures how each fit changes along the grid, not how the fits differ at one point."""
    bias2, variance = np.mean((preds.mean(axis=0) - truth) ** 2), preds.var(axis=1).mean()
    return bias2, variance, bias2 + variance + noise_var


trade_off.choice(
    "why_bootstrap_bias_is_larger",
    right="c",
    wrong={
        "a": (
            "too_few_resamples",
            "More resamples only locate their own mean better, and that mean stays near the fit to your one data set.",
        ),
        "b": (
            "bootstrap_measures_bias",
            "Bias is defined by the average over fresh data sets, and that average lies almost on the true curve.",
        ),
        "d": (
            "resampling_adds_noise_term",
            "The noise variance is 0.09, far more than the gap, and it enters the total as a separate term.",
        ),
    },
)
