"""Means and variances of an AR(1)'s future values, given its last one."""

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng
from autograder.student.values import Array

Forecast = tuple[Array, Array]

forecast = Exercise("ar1-forecast", title="Forecasting an AR(1)")


@forecast.reference(
    returns=["means", "variances"],
    hints=[
        "At horizon 0 you know the value exactly. What are its mean and its variance?",
        "Take the mean, then the variance, of both sides of the model. Each turns one horizon's value into the next.",
    ],
    atol=1e-10,
)
def ar1_forecast(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    # The moving-average form: row h holds the weight that each future step has in y at horizon h + 1.
    steps = np.arange(horizon)
    weights = np.tril(float(phi) ** np.abs(steps[:, None] - steps))
    return c * weights.sum(axis=1) + phi * y_last * weights[:, 0], sigma2 * (weights**2).sum(axis=1)


ar1_forecast.examples(
    (2.0, 0.5, 4.0, 12.0, 3),
    (2.0, 0.7, 1.0, 12.0, 3),
    (3.0, -0.5, 2.0, 10.0, 4),
    (5.0, 0.0, 3.0, -7.0, 2),
    (0.5, 1.0, 2.0, 10.0, 3),
    (1.0, -1.0, 0.5, 4.0, 3),
    (1, 0.25, 3, 6, 1),
    (-1.0, 0.5, 0.0, 6.0, 2),
)


def _draw(rng: Rng, phi: float, horizon: int) -> tuple[float, float, float, float, int]:
    return round(rng.uniform(-5, 5), 2), phi, round(rng.uniform(0.2, 9), 2), round(rng.normal(0, 20), 1), horizon


@ar1_forecast.cases("stationary series, a few steps ahead", weight=2)
def stationary(rng: Rng) -> Cases:
    for sign in (1, 1, 1, 1, 1, -1, -1, -1):
        yield _draw(rng, sign * round(rng.uniform(0.1, 0.95), 2), int(rng.integers(2, 9)))


@ar1_forecast.cases("phi of 0, 1 or −1, or close to them")
def edges(rng: Rng) -> Cases:
    for phi in (0.0, 1.0, -1.0, 1, 0.999, -0.99, 0.01):
        yield _draw(rng, phi, int(rng.integers(3, 8)))


@ar1_forecast.cases("one step, long horizons, whole numbers and extreme noise")
def extremes(rng: Rng) -> Cases:
    for phi, horizon in ((0.6, 1), (-0.3, 1), (0.97, 200), (-0.8, 60)):
        yield _draw(rng, phi, horizon)
    for sigma2 in (0, 3, 1e-4, 1e6):
        yield int(rng.integers(1, 9)), 0.35, sigma2, int(rng.integers(15, 40)), 4
    yield 0.0, 0.9, 2.5, round(rng.uniform(1, 9), 1), 5


def _iterate(start: float, factor: float, constant: float, steps: int) -> Array:
    values = [start]
    for _ in range(steps):
        values.append(constant + factor * values[-1])
    return np.array(values[1:])


@ar1_forecast.misconception(try_next="Put y_last = c into the model. Is the next value expected to be c again?")
def intercept_taken_for_mean(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your means settle at c, as if the intercept were the mean of the series."""
    return c + phi ** np.arange(1, horizon + 1) * (y_last - c), _iterate(0, phi**2, sigma2, horizon)


@ar1_forecast.misconception(try_next="Work out two steps by hand. How many times does c enter?")
def intercept_added_once(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your means add the intercept once, although the model adds it at every step."""
    return c + phi ** np.arange(1, horizon + 1) * y_last, _iterate(0, phi**2, sigma2, horizon)


@ar1_forecast.misconception(try_next="Ask for horizon = 1. Can tomorrow's value have variance 0?", credit=0.25)
def starts_at_horizon_zero(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your forecasts begin with the value that is already known, and stop one step short."""
    return np.r_[y_last, _iterate(y_last, phi, c, horizon - 1)], np.r_[0, _iterate(0, phi**2, sigma2, horizon - 1)]


@ar1_forecast.misconception(try_next="Try phi = −1. Can a new shock bring the variance back to 0?", credit=0.25)
def variance_decays_like_mean(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your means are right, but your variances are carried forward by the same factor as the means."""
    return _iterate(y_last, phi, c, horizon), _iterate(0, phi, sigma2, horizon)


@ar1_forecast.misconception(try_next="Set phi to 0. Should ten steps ahead be less certain than one?", credit=0.25)
def random_walk_variance(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your means are right, but your variances are those of a random walk, in which no shock ever fades."""
    return _iterate(y_last, phi, c, horizon), sigma2 * np.arange(1, horizon + 1)


@ar1_forecast.misconception(try_next="How many unknown shocks lie between now and three steps ahead?", credit=0.25)
def constant_variance(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your means are right, but your variances count only the latest shock, at every horizon."""
    return _iterate(y_last, phi, c, horizon), np.full(horizon, sigma2)


@ar1_forecast.misconception(try_next="With sigma2 = 4, what is the variance one step ahead?", credit=0.5)
def standard_deviations(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your second result holds standard deviations, and the task asks for variances."""
    return _iterate(y_last, phi, c, horizon), np.sqrt(_iterate(0, phi**2, sigma2, horizon))


@ar1_forecast.misconception(try_next="What is 1 + x + x² at x = 1, and what does your formula make of it?")
def breaks_at_unit_root(c: float, phi: float, sigma2: float, y_last: float, horizon: int) -> Forecast:
    """Your closed forms are right for a stationary series, but divide by zero when phi is 1 or −1."""
    decay = phi ** np.arange(1, horizon + 1)
    return c * (1 - decay) / (1 - phi) + decay * y_last, sigma2 * (1 - decay**2) / (1 - phi**2)


forecast.choice(
    "intervals_from_estimates",
    right="a",
    wrong={
        "b": (
            "estimates_treated_as_truth",
            "Gaussian shocks make the interval exact for the true parameters. Estimates add an error of their own,"
            " for which the variance formula has no term.",
        ),
        "c": (
            "estimation_widens_intervals",
            "Honest intervals would be wider, but nothing in your function knows that its inputs are estimates.",
        ),
        "d": (
            "first_step_seen_as_exact",
            "Even the first forecast uses the estimated c and phi, so its error is more than the next shock.",
        ),
    },
)
