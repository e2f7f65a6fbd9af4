import numpy as np

from autograder import Exercise, same_distribution

exercise = Exercise("random-results", title="A bootstrap interval")


@exercise.reference(compare=same_distribution(draws=100))
def interval(x, rng, level=0.95):
    means = rng.multinomial(len(x), np.ones(len(x)) / len(x), 500) @ x / len(x)
    return np.quantile(means, [(1 - level) / 2, (1 + level) / 2])


interval.examples(([20.4, 26.0, 25.9, 27.5, 24.6, 28.5, 43.4, 42.8, 27.8, 32.6], np.random.default_rng(0)))


@interval.cases("skewed samples")
def samples(rng):
    yield from ((rng.lognormal(3, 0.5, size).round(1), rng) for size in (12, 20))


@interval.misconception(try_next="How much of the distribution lies beyond each end of a 95% interval?")
def five_percent_in_each_tail(x, rng):
    """Your results match a 90% interval, which cuts 5% from each tail."""
    return interval(x, rng, 0.9)
