"""How much of a stationary AR(1) its past explains, as a variance, in bits and as R²."""

import math
from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng

entropy = Exercise("ar1-entropy", title="How predictable is an AR(1)?")


@entropy.reference(
    returns=["marginal variance", "gap", "R²"],
    hints=[
        "Take the variance of both sides of the model. Stationarity makes two of the variances the same unknown.",
        "Both entropy rates are entropies of a Gaussian. Which variance does each forecaster still face?",
        "Subtract the two entropies on paper first: most of the terms cancel.",
    ],
    atol=1e-12,
)
def ar1_predictability(phi: float, sigma2: float) -> tuple[float, ...]:
    # Straight from the definitions, with exact variances and nothing simplified.
    def bits(variance: Fraction) -> float:
        return math.log(math.sqrt(math.tau * math.e * variance), 2)

    innovation = Fraction(sigma2)
    marginal = innovation / (1 - Fraction(phi)) / (1 + Fraction(phi))
    return float(marginal), bits(marginal) - bits(innovation), float(1 - innovation / marginal)


ar1_predictability.examples((0.6, 4.0), (0.8, 1.0), (-0.5, 3.0), (0.0, 2.0), (0.99, 0.25), (-0.9, 19))


@ar1_predictability.cases("positive phi", weight=2)
def positive(rng: Rng) -> Cases:
    for _ in range(7):
        yield round(rng.uniform(0.05, 0.95), 2), round(rng.uniform(0.1, 9), 2)
    yield 0.75, int(rng.integers(2, 30))


@ar1_predictability.cases("phi negative or zero")
def negative(rng: Rng) -> Cases:
    for _ in range(6):
        yield round(rng.uniform(-0.95, -0.05), 2), round(rng.uniform(0.1, 9), 2)
    yield 0.0, round(rng.uniform(3, 9), 2)
    yield 0, int(rng.integers(3, 30))


@ar1_predictability.cases("phi near 0 or ±1, and extreme variances")
def extremes(rng: Rng) -> Cases:
    for phi, scale in ((0.9999, 1), (-0.999, 1e3), (0.995, 1e-6), (0.01, 1e6), (-0.005, 1e-3), (0.3, 1e-6)):
        yield phi, int(rng.integers(2, 10)) * scale


@ar1_predictability.misconception(try_next="Which base of logarithm makes a fair coin worth exactly 1?", credit=0.5)
def gap_in_nats(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your variance and R² are right, but your gap is measured in nats, and the task asks for bits."""
    return sigma2 / (1 - phi**2), -0.5 * math.log(1 - phi**2), phi**2


@ar1_predictability.misconception(
    try_next="Doubling a Gaussian's standard deviation adds one bit. What does it do to the variance?", credit=0.5
)
def gap_doubled(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your variance and R² are right, but your gap is twice what it should be."""
    return sigma2 / (1 - phi**2), -math.log2(1 - phi**2), phi**2


@ar1_predictability.misconception(try_next="Which of the two processes is harder to predict?", credit=0.5)
def gap_reversed(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your gap has the right size and the wrong sign: the two entropy rates are subtracted the other way round."""
    return sigma2 / (1 - phi**2), 0.5 * math.log2(1 - phi**2), phi**2


@ar1_predictability.misconception(try_next="Set phi to 0, so that the two processes are alike. What should the gap be?")
def rate_for_gap(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your second value is the entropy rate of the AR(1) itself, not its distance below that of white noise."""
    return sigma2 / (1 - phi**2), 0.5 * math.log2(2 * math.pi * math.e * sigma2), phi**2


@ar1_predictability.misconception(try_next="If you multiply a random variable by −0.5, what happens to its variance?")
def phi_not_squared(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your variance and gap match a derivation in which phi comes out of a variance unchanged."""
    return sigma2 / (1 - phi), -0.5 * math.log2(1 - phi), phi**2


@ar1_predictability.misconception(try_next="Try phi = −0.5. Can knowing the past make a series harder to predict?")
def phi_never_squared(phi: float, sigma2: float) -> tuple[float, ...]:
    """All three of your values match a derivation in which multiplying by phi multiplies a variance by phi."""
    return sigma2 / (1 - phi), -0.5 * math.log2(1 - phi), phi


@ar1_predictability.misconception(try_next="Try phi = −0.5. Can a share of the variance be negative?", credit=0.5)
def correlation_for_r2(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your variance and gap are right, but your R² is the correlation between neighbouring values."""
    return sigma2 / (1 - phi**2), -0.5 * math.log2(1 - phi**2), phi


@ar1_predictability.misconception(try_next="With phi = 0 and sigma2 = 4, what is the series' variance?", credit=0.5)
def sigma2_squared_again(phi: float, sigma2: float) -> tuple[float, ...]:
    """Your marginal variance treats sigma2 as a standard deviation. It is a variance already."""
    return sigma2**2 / (1 - phi**2), -0.5 * math.log2(1 - phi**2), phi**2


entropy.choice(
    "rates_with_shared_shocks",
    right="b",
    wrong={
        "a": (
            "memory_always_lowers_rate",
            "Memory lowers the rate only against white noise of equal marginal variance. Here the white noise is"
            " narrower. Ask what each forecaster still does not know after seeing the past.",
        ),
        "c": (
            "spread_taken_for_rate",
            "The AR(1) does range more widely, but its past accounts for the extra spread. The entropy rate counts"
            " only what the past leaves unknown.",
        ),
        "d": (
            "negative_phi_seen_as_noisier",
            "A zigzag is as predictable as a slow wave: phi and −phi leave the same one-step forecast error.",
        ),
    },
)
