"""Standardise a series with statistics that were known at the end of its training part."""

import statistics

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng
from autograder.student.values import Array

Scaled = tuple[Array, Array, float, float]

scaling = Exercise("leak-free-scaling", title="Scaling without a leak")


@scaling.reference(
    returns=["training part", "test part", "mean", "standard deviation"],
    hints=[
        "Stand at the end of the training part. Which lines of the leaking pipeline read values you cannot have yet?",
        "A model fitted to the training part expects every later value in the same units. How many scalers is that?",
    ],
)
def split_scale(series: Array, n_train: int) -> Scaled:
    past = series.tolist()[:n_train]
    fitted = statistics.NormalDist(statistics.fmean(past), statistics.pstdev(past))
    train, test = np.split(np.array([fitted.zscore(value) for value in series.tolist()]), [n_train])
    return train, test, fitted.mean, fitted.stdev


split_scale.examples(
    ([1.0, 5.0, 7.0, 13.0], 2),
    ([2.0, 2.0, 8.0, 8.0, 11.0, 14.0, 20.0], 4),
    ([10, 20, 10, 20, 16, 3], 4),
    ([-1.0, -7.0, 5.0], 2),
    ([0.0, 0.5, 1.0, 4.0, 4.0], 3),
    ([1e-6, 3e-6, 6e-6], 2),
)


def _walk(rng: Rng, length: int) -> Array:
    steps = rng.uniform(0.2, 4, length) * rng.choice([-1, 1, 1], length)
    return np.asarray(rng.normal(0, 30) + np.cumsum(steps)).round(1)


@split_scale.cases("drifting series", weight=2)
def drifting(rng: Rng) -> Cases:
    for length in (6, 7, 8, 9, 10, 12, 15, 20, 400):
        yield _walk(rng, length), int(rng.integers(3, length - 1))


@split_scale.cases("the shortest training and test parts")
def shortest(rng: Rng) -> Cases:
    for length, n_train in ((3, 2), (5, 2), (9, 2), (5, 4), (8, 7), (30, 29)):
        yield _walk(rng, length), n_train


@split_scale.cases("whole numbers, level shifts and extreme units")
def awkward(rng: Rng) -> Cases:
    for length in (6, 9, 14):
        yield rng.choice(np.arange(-20, 40), length, replace=False), length // 2
    yield np.append(_walk(rng, 5), [0.0, 0.0, 0.0]), 5
    yield np.append(_walk(rng, 6), 1e6 + _walk(rng, 3)), 6
    for unit in (1e-4, 1e6):
        yield _walk(rng, 10) * unit, 7


@split_scale.misconception(try_next="Change only the last value of the series. Should your training part move?")
def whole_series_statistics(series: Array, n_train: int) -> Scaled:
    """Your mean and standard deviation come from the whole series, so the future still leaks into the past."""
    mean, sd = series.mean(), series.std()
    scaled = (series - mean) / sd
    return scaled[:n_train], scaled[n_train:], mean, sd


@split_scale.misconception(try_next="Make the last value huge. Which of your four results move, and which may?")
def spread_still_leaks(series: Array, n_train: int) -> Scaled:
    """Your mean is repaired, but your standard deviation still depends on the test part."""
    mean, sd = series[:n_train].mean(), series.std()
    scaled = (series - mean) / sd
    return scaled[:n_train], scaled[n_train:], mean, sd


@split_scale.misconception(try_next="Change series[n_train] alone. Which part does that value belong to?")
def one_value_leaks(series: Array, n_train: int) -> Scaled:
    """Your statistics take in one value too many: the first of the test part."""
    mean, sd = series[: n_train + 1].mean(), series[: n_train + 1].std()
    scaled = (series - mean) / sd
    return scaled[:n_train], scaled[n_train:], mean, sd


@split_scale.misconception(try_next="Add 100 to every test value. Could a model tell, from your scaled test part?")
def each_part_scaled_alone(series: Array, n_train: int) -> Scaled:
    """Your test part is scaled by its own statistics, so the two parts are in different units."""
    train, test = series[:n_train], series[n_train:]
    return (train - train.mean()) / train.std(), (test - test.mean()) / test.std(), train.mean(), train.std()


@split_scale.misconception(try_next="Put the same value in both parts. Should it come out the same in both?")
def later_part_unscaled(series: Array, n_train: int) -> Scaled:
    """Your training part is right, but your test part is still in the original units."""
    train = series[:n_train]
    return (train - train.mean()) / train.std(), series[n_train:], train.mean(), train.std()


@split_scale.misconception(try_next="What does np.std give for your scaled training part?", credit=0.75)
def sample_standard_deviation(series: Array, n_train: int) -> Scaled:
    """The leak is repaired, but your standard deviation divides by one less than the number of training values."""
    mean, sd = series[:n_train].mean(), series[:n_train].std(ddof=1)
    scaled = (series - mean) / sd
    return scaled[:n_train], scaled[n_train:], mean, sd


@split_scale.misconception(try_next="Multiply the series by 10. Should the scaled values change?", credit=0.25)
def divides_by_variance(series: Array, n_train: int) -> Scaled:
    """The leak is repaired, but you use the variance where the standard deviation belongs."""
    mean, sd = series[:n_train].mean(), series[:n_train].var()
    scaled = (series - mean) / sd
    return scaled[:n_train], scaled[n_train:], mean, sd


scaling.choice(
    "effect_of_leak_on_error",
    right="d",
    wrong={
        "a": (
            "leak_always_flatters",
            "A leak need not flatter. Least squares with an intercept absorbs any shift and rescaling, so in original"
            " units its forecasts do not move. The fault is that the training data depend on the future.",
        ),
        "b": (
            "leak_reveals_trend",
            "The leaked mean does reflect the trend, but the intercept absorbs the shift, and converting back"
            " undoes it. A penalised model would notice; this one cannot.",
        ),
        "c": (
            "regression_needs_centred_data",
            "Least squares with an intercept does not need centred data: the intercept takes up any offset.",
        ),
    },
)
