"""The sample ACF and PACF, and the order of an autoregression read from the PACF."""

import math
from fractions import Fraction

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng
from autograder.student.values import Array

order = Exercise("ar-order", title="Reading the order of an autoregression")


def _series(rng: Rng, length: int, first: float = 0.5, second: float = 0.3) -> Array:
    """An AR(2) about a level away from zero."""
    y = rng.normal(0, 3, length)
    for t in range(2, length):
        y[t] += first * y[t - 1] + second * y[t - 2]
    return np.asarray(y + rng.choice([-20, -8, 10, 30])).round(2)


def _in_other_units(rng: Rng) -> Cases:
    for length in (12, 16, 25):
        yield rng.choice(np.arange(-10, 40), length, replace=False), 3
    for unit in (1e-3, 1e3):
        yield _series(rng, 20) * unit, 3
    yield _series(rng, 600), 8


@order.reference(
    hints=[
        "Centre the series once, with the mean of all its values. Every lag uses that one centred series.",
        "At lag k, line up two slices that are k steps apart. The denominator is the same at every lag.",
    ]
)
def sample_acf(y: Array, nlags: int) -> Array:
    # Wiener–Khinchin: the autocovariance is the inverse transform of the power spectrum. Padding stops wrap-around.
    power = np.abs(np.fft.rfft(y - np.mean(y), 2 * len(y))) ** 2
    autocovariance = np.fft.irfft(power)
    return np.asarray(autocovariance[1 : nlags + 1] / autocovariance[0])


sample_acf.examples(
    ([1.0, 2.0, 3.0, 4.0, 5.0], 2),
    ([4.0, 0.0, 4.0, 0.0], 3),
    ([2, 7, 1, 8, 2, 9], 2),
    ([-3.0, -1.0, 0.0, -4.0, -2.0], 1),
    ([1.0, 4.0], 1),
)


@sample_acf.cases("autoregressive series", weight=2)
def acf_ordinary(rng: Rng) -> Cases:
    for length in (8, 12, 20, 40):
        yield _series(rng, length), int(rng.integers(2, 6))
        yield _series(rng, length, -0.6, 0.2), int(rng.integers(2, 6))


@sample_acf.cases("one lag, and every possible lag")
def acf_edges(rng: Rng) -> Cases:
    for length in (3, 5, 9):
        yield _series(rng, length), 1
        yield _series(rng, length), length - 1
    yield rng.choice(50, 2, replace=False), 1


sample_acf.cases("whole numbers, extreme units and a long series")(_in_other_units)


@sample_acf.misconception(try_next="Add 100 to every value. Should a correlation change?")
def mean_not_removed(y: Array, nlags: int) -> list[float]:
    """Your values match products of the raw series, whose mean was never removed."""
    return [y[k:] @ y[:-k] / (y @ y) for k in range(1, nlags + 1)]


@sample_acf.misconception(try_next="Why is your first value the same for every series?", credit=0.5)
def lag_zero_included(y: Array, nlags: int) -> list[float]:
    """Your values are right, but there is one too many: they begin at lag 0."""
    d = y - y.mean()
    return [d[k:] @ d[: len(d) - k] / (d @ d) for k in range(nlags + 1)]


@sample_acf.misconception(try_next="Print the lags that your loop visits. Which should come first?", credit=0.5)
def lags_one_early(y: Array, nlags: int) -> list[float]:
    """Your values begin at lag 0 and stop one lag short."""
    d = y - y.mean()
    return [d[k:] @ d[: len(d) - k] / (d @ d) for k in range(nlags)]


@sample_acf.misconception(try_next="Compare your divisor at each lag with the task's.", credit=0.5)
def averages_each_sum(y: Array, nlags: int) -> list[float]:
    """You average each lag's products over their own number. That is another estimator, and it can exceed 1."""
    d = y - y.mean()
    return [np.mean(d[k:] * d[:-k]) / y.var() for k in range(1, nlags + 1)]


@sample_acf.misconception(try_next="How many different means does the task's formula use?", credit=0.25)
def correlates_two_slices(y: Array, nlags: int) -> list[float]:
    """Your values are Pearson correlations of two slices, each with a mean and a spread of its own."""
    return [np.corrcoef(y[k:], y[:-k])[0, 1] for k in range(1, nlags + 1)]


@sample_acf.misconception(try_next="Multiply the series by 10. Should a correlation change?")
def autocovariance(y: Array, nlags: int) -> list[float]:
    """Your values are autocovariances, which still carry the square of the series' units."""
    d = y - y.mean()
    return [d[k:] @ d[:-k] / len(y) for k in range(1, nlags + 1)]


@sample_acf.misconception(try_next="In a series of five values, how many pairs are two steps apart?")
def wraps_around(y: Array, nlags: int) -> list[float]:
    """Your lagged series wraps round, so its first values are paired with its last."""
    d = y - y.mean()
    return [d @ np.roll(d, k) / (d @ d) for k in range(1, nlags + 1)]


@order.reference(
    hints=[
        "Each lag has a regression of its own, and you keep one coefficient from each.",
        "For k = 2, write out the rows by hand: the first target is y[2]. What stands beside it in the design matrix?",
        "Every column is a slice of y as long as the target, apart from the intercept's column of ones.",
    ]
)
def pacf_ols(y: Array, nlags: int) -> list[float]:
    # Frisch–Waugh: QR removes the intercept and the nearer lags from both ends of each window.
    partial = []
    for k in range(1, nlags + 1):
        windows = np.lib.stride_tricks.sliding_window_view(y, k + 1)
        _, r = np.linalg.qr(np.c_[np.ones(len(windows)), windows[:, 1:-1], windows[:, 0], windows[:, -1]])
        partial.append(float(r[k, k + 1] / r[k, k]))
    return partial


pacf_ols.examples(
    ([1.0, 3.0, 2.0, 5.0, 4.0, 8.0, 6.0, 7.0], 2),
    ([0.0, 8.0, 12.0, 14.0, 15.0], 1),
    ([2, 7, 1, 8, 2, 8, 1, 9, 4, 5], 3),
    ([-1.0, 2.0, 0.0, -3.0, 1.0, 4.0], 2),
    ([5.0, 1.0, 4.0, 2.0], 1),
)


@pacf_ols.cases("autoregressive series", weight=2)
def pacf_ordinary(rng: Rng) -> Cases:
    for length in (14, 20, 30, 50):
        yield _series(rng, length), int(rng.integers(2, 5))
        yield _series(rng, length, -0.6, 0.2), int(rng.integers(2, 5))


@pacf_ols.cases("one lag, and the shortest series allowed")
def pacf_edges(rng: Rng) -> Cases:
    for length, nlags in ((4, 1), (9, 1), (25, 1), (6, 2), (8, 3), (12, 5)):
        yield _series(rng, length), nlags


pacf_ols.cases("whole numbers, extreme units and a long series")(_in_other_units)


def _lagged(y: Array, k: int) -> Array:
    return np.column_stack([y[k - j : -j] for j in range(1, k + 1)])


def _slopes(y: Array, k: int) -> Array:
    design = np.column_stack([np.ones(len(y) - k), _lagged(y, k)])
    return np.asarray(np.linalg.lstsq(design, y[k:], rcond=None)[0][1:])


@pacf_ols.misconception(try_next="In an AR(1), does y[t-2] tell you anything about y[t] once you know y[t-1]?")
def acf_for_pacf(y: Array, nlags: int) -> list[float]:
    """Your values are the ordinary autocorrelations: nothing holds the lags in between fixed."""
    d = y - y.mean()
    return [d[k:] @ d[:-k] / (d @ d) for k in range(1, nlags + 1)]


@pacf_ols.misconception(try_next="Print the shape of your design matrix at lag 3. How many columns should it have?")
def nearer_lags_left_out(y: Array, nlags: int) -> list[float]:
    """Your values match regressions on lag k alone, so the nearer lags are not held fixed."""
    return [np.polyfit(y[:-k], y[k:], 1)[0] for k in range(1, nlags + 1)]


@pacf_ols.misconception(try_next="Add 100 to every value. Should a partial autocorrelation change?")
def no_intercept(y: Array, nlags: int) -> list[float]:
    """Your regressions have no intercept, so the lags have to explain the series' level too."""
    return [np.linalg.lstsq(_lagged(y, k), y[k:], rcond=None)[0][-1] for k in range(1, nlags + 1)]


@pacf_ols.misconception(try_next="Does each column of your design matrix have mean zero?", credit=0.5)
def centred_for_intercept(y: Array, nlags: int) -> list[float]:
    """You centre the series and fit no intercept. On a long series that is close, but it is another regression."""
    d = y - y.mean()
    return [np.linalg.lstsq(_lagged(d, k), d[k:], rcond=None)[0][-1] for k in range(1, nlags + 1)]


@pacf_ols.misconception(try_next="Print your design matrix for k = 2. Which column is lag 2?", credit=0.25)
def keeps_first_lag(y: Array, nlags: int) -> list[float]:
    """Your regressions are right, but from each you keep the coefficient of lag 1."""
    return [_slopes(y, k)[0] for k in range(1, nlags + 1)]


@pacf_ols.misconception(try_next="Call it with nlags = 1, then 3. Should the value at lag 1 change?")
def one_regression_for_all(y: Array, nlags: int) -> Array:
    """Your values are the coefficients of one regression on all the lags, so only the last is a PACF value."""
    return _slopes(y, nlags)


@pacf_ols.misconception(try_next="With nlags = 3, how many rows can the regression for lag 1 use?", credit=0.5)
def same_rows_at_every_lag(y: Array, nlags: int) -> list[float]:
    """Every one of your regressions drops nlags rows, although the shorter ones can use more of the series."""
    return [_slopes(y[nlags - k :], k)[-1] for k in range(1, nlags + 1)]


@order.reference(
    hints=[
        "First decide, for each lag, whether it is outside the band. The band has two sides.",
        "Lags count from 1 and positions from 0. Quiet lags may come before the one you want.",
    ]
)
def ar_order(pacf: Array, n: int, z: float) -> int:
    # Squaring both sides keeps the comparison exact.
    spikes = [lag for lag, value in enumerate(pacf.tolist(), 1) if n * Fraction(value) ** 2 > Fraction(z) ** 2]
    return max(spikes, default=0)


ar_order.examples(
    ([0.7, 0.05, -0.4, 0.1], 100, 1.96),
    ([0.71, 0.3, 0.01, 0.03], 600, 1.96),
    ([0.1, -0.15, 0.05], 100, 1.96),
    ([0.5, 0.25, -0.25], 64, 2.0),
    ([0.6, 0.25, 0.1], 100, 3.0),
    ([0.0, 0.1, 0.5], 100, 1.96),
    ([-0.5], 25, 2.0),
)


def _with_spikes(rng: Rng, pattern: str, n: int, z: float) -> tuple[Array, int, float]:
    """A PACF with a mark a lag: + and - just outside the band, . inside it, and ^ and _ exactly on its edges."""
    band = z / math.sqrt(n)
    sizes = {"+": (1.01, 1.3), "-": (-1.3, -1.01), ".": (-0.99, 0.99), "^": (1, 1), "_": (-1, -1)}
    return np.round([band * rng.uniform(*sizes[mark]) for mark in pattern], 5), n, z


@ar_order.cases("spikes of either sign, with quiet lags between", weight=2)
def gaps(rng: Rng) -> Cases:
    for pattern in ("+.+..", "+-...", "..-.", "-..+.", "++.-...", "-+-..", ".+", "+" + "." * 34 + "-...."):
        yield _with_spikes(rng, pattern, int(rng.integers(50, 900)), 1.96)


@ar_order.cases("no spike, one lag, and a spike at the last lag")
def ends(rng: Rng) -> Cases:
    for pattern in (".", "......", "+", "-", "...+", "+.+.-", "++++"):
        yield _with_spikes(rng, pattern, int(rng.integers(30, 400)), 1.96)


@ar_order.cases("other bands, and values on or near the edge")
def edges(rng: Rng) -> Cases:
    for pattern, n, z in (("+.^", 16, 2), ("-.+_.", 64, 3.0), ("^_", 256, 2.5), (".-^", 1024, 1.0)):
        yield _with_spikes(rng, pattern, n, z)
    for pattern, n, z in (("+.-..", 12, 1.28), ("-+....", 10**6, 3.29), ("..+...", 200, 2.58)):
        yield _with_spikes(rng, pattern, n, z)
    yield np.array([0.0, -0.50001, 0.49999]), 16, 2.0


def _last(outside: Array) -> int:
    return int(np.flatnonzero(outside)[-1]) + 1 if outside.any() else 0


@ar_order.misconception(try_next="Try the PACF [-0.9] with n = 100. Is that series white noise?")
def negative_spikes_missed(pacf: Array, n: int, z: float) -> int:
    """You notice spikes above the band and miss those below it."""
    return _last(pacf > z / np.sqrt(n))


@ar_order.misconception(try_next="If only lag 12 matters, how far back must the model reach?")
def counts_spikes(pacf: Array, n: int, z: float) -> int:
    """Your result is the number of spikes, which differs from the order when a quiet lag lies between them."""
    return int(np.sum(np.abs(pacf) > z / np.sqrt(n)))


@ar_order.misconception(try_next="Try the PACF [0.7, 0.0, 0.5]. Can an AR(1) produce it?")
def stops_at_first_quiet_lag(pacf: Array, n: int, z: float) -> int:
    """You stop at the first lag inside the band, and so miss any spike beyond it."""
    for position, value in enumerate(pacf):
        if abs(value) <= z / np.sqrt(n):
            return position
    return len(pacf)


@ar_order.misconception(try_next="Try the PACF [0.7, 0.5, 0.0]. How many lags does the model need?")
def first_spike(pacf: Array, n: int, z: float) -> int:
    """Your result is the first lag outside the band."""
    outside = np.abs(pacf) > z / np.sqrt(n)
    return int(np.argmax(outside)) + 1 if outside.any() else 0


@ar_order.misconception(try_next="Which lag does pacf[0] hold?", credit=0.25)
def position_for_lag(pacf: Array, n: int, z: float) -> int:
    """You find the right spike, but return its position in the array and not its lag."""
    return max(_last(np.abs(pacf) > z / np.sqrt(n)) - 1, 0)


@ar_order.misconception(try_next="Four times the data should halve a standard error. Does it halve your band?")
def band_without_root(pacf: Array, n: int, z: float) -> int:
    """Your band shrinks in proportion to n, so it is far too narrow."""
    return _last(np.abs(pacf) > z / n)


@ar_order.misconception(try_next="Call it with z = 100. Should any lag count?")
def z_ignored(pacf: Array, n: int, z: float) -> int:
    """Your band is always the 95% one, whatever z is given."""
    return _last(np.abs(pacf) > 1.96 / np.sqrt(n))


@ar_order.misconception(try_next="With n = 64 and z = 2, is 0.25 strictly outside the band?")
def edge_counts_as_spike(pacf: Array, n: int, z: float) -> int:
    """You count a value that lies exactly on the edge of the band as a spike."""
    return _last(np.abs(pacf) >= z / np.sqrt(n))


order.choice(
    "order_rule_with_more_data",
    right="c",
    wrong={
        "a": (
            "more_data_ends_false_spikes",
            "The estimates shrink towards zero, but the band shrinks just as fast. Each idle lag keeps its 5% chance"
            " of a false spike however long the series is.",
        ),
        "b": (
            "one_test_for_many",
            "95% is the chance that one idle lag stays inside. The rule is right only if all 18 of them do.",
        ),
        "d": (
            "narrow_band_catches_everything",
            "The band narrows, but so does the scatter of the estimates at idle lags, and at the same rate.",
        ),
    },
)
