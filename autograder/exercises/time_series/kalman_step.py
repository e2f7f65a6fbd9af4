"""One predict-and-update cycle of a local-level Kalman filter."""

from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng

kalman = Exercise("kalman-step", title="One Kalman cycle")


@kalman.reference(
    returns=["mean", "variance", "gain"],
    hints=[
        "There are two stages. Time passes first, which changes the variance and leaves the mean alone.",
        "The gain is the share of the total uncertainty about the reading that belongs to your prediction.",
    ],
)
def kalman_step(mean: float, var: float, q: float, r: float, z: float) -> tuple[Fraction, ...]:
    # Exact conditioning of the joint Gaussian of level and reading.
    level_var, noise = Fraction(var) + Fraction(q), Fraction(r)
    reading_var = level_var + noise
    posterior_mean = (noise * Fraction(mean) + level_var * Fraction(z)) / reading_var
    return posterior_mean, level_var * noise / reading_var, level_var / reading_var


kalman_step.examples(
    (10.0, 4.0, 3.0, 2.0, 13.0),
    (10.0, 4.0, 1.0, 2.0, 13.0),
    (-2.0, 0.5, 0.25, 3.0, 4.0),
    (5.0, 1.0, 0.0, 3.0, 1.0),
    (0.0, 0.0, 2.0, 6.0, -8.0),
    (7.0, 3.0, 2.0, 0.0, 9.0),
)


def _draw(rng: Rng) -> tuple[float, ...]:
    mean, z = rng.normal(0, 20, size=2).round(1)
    var, q, r = rng.uniform(0.1, 9, size=3).round(2)
    return mean, var, q, r, z


@kalman_step.cases("ordinary noise levels", weight=2)
def ordinary(rng: Rng) -> Cases:
    for _ in range(8):
        yield _draw(rng)
    yield tuple(rng.integers(1, 30, size=5))


@kalman_step.cases("a variance of zero")
def zeros(rng: Rng) -> Cases:
    for place in (1, 2, 3, 1, 2, 3):
        yield tuple(0.0 if i == place else value for i, value in enumerate(_draw(rng)))


@kalman_step.cases("very precise and very noisy sensors")
def extremes(rng: Rng) -> Cases:
    for scale in (1e-4, 1e-2, 1e3, 1e6):
        mean, var, q, r, z = _draw(rng)
        yield mean, var, q, r * scale, z


@kalman_step.misconception(try_next="Set q to 100. Should the gain move?")
def skips_predict(mean: float, var: float, q: float, r: float, z: float) -> tuple[float, ...]:
    """Your values match a filter that updates without first adding the process noise."""
    gain = var / (var + r)
    return mean + gain * (z - mean), (1 - gain) * var, gain


@kalman_step.misconception(try_next="Make the sensor useless with r = 1e6. Should your belief follow the reading?")
def noises_swapped(mean: float, var: float, q: float, r: float, z: float) -> tuple[float, ...]:
    """Your values match a filter in which the process noise q and the sensor noise r have changed places."""
    gain = (var + r) / (var + r + q)
    return mean + gain * (z - mean), (1 - gain) * (var + r), gain


@kalman_step.misconception(try_next="With a perfect sensor, r = 0, how far should the mean move towards z?")
def gain_from_sensor_noise(mean: float, var: float, q: float, r: float, z: float) -> tuple[float, ...]:
    """Your gain is the sensor's share of the uncertainty, so a noisier sensor is trusted more."""
    gain = r / (var + q + r)
    return mean + gain * (z - mean), (1 - gain) * (var + q), gain


@kalman_step.misconception(try_next="When the gain is near 1, how much uncertainty should be left?", credit=0.5)
def keeps_removed_variance(mean: float, var: float, q: float, r: float, z: float) -> tuple[float, ...]:
    """Your mean and gain are right, but your variance is the part that the reading removes, not the part left."""
    gain = (var + q) / (var + q + r)
    return mean + gain * (z - mean), gain * (var + q), gain


@kalman_step.misconception(try_next="Which variance describes your belief at the moment when z arrives?", credit=0.5)
def shrinks_old_variance(mean: float, var: float, q: float, r: float, z: float) -> tuple[float, ...]:
    """Your mean and gain are right, but the variance that you shrink is the one from before the predict stage."""
    gain = (var + q) / (var + q + r)
    return mean + gain * (z - mean), (1 - gain) * var, gain


kalman.choice(
    "why_gain_exceeds_half",
    right="c",
    wrong={
        "a": (
            "sensor_seen_as_noisier",
            "A noisier sensor earns less trust and a smaller gain. Compare r with the variance after predicting.",
        ),
        "b": (
            "gain_depends_on_surprise",
            "The reading does not enter the gain. Change z in the worked example: only the mean moves.",
        ),
        "d": (
            "newer_always_wins",
            "Being newer earns a reading nothing. Raise r in the explorer and the gain falls far below ½.",
        ),
    },
)
