import math

from numpy.random import default_rng

from autograder import Exercise, call

exercise = Exercise("arguments", title="An audit sample")


@exercise.reference()
def audit_mean(values: list[float], transform, rng, size=2):
    return math.fsum(transform(values[i]) for i in rng.permutation(len(values))[:size]) / size


audit_mean.examples(([1, 4, 9], math.sqrt, default_rng(1)), call([1, 2, 5, 8], lambda x: x + 1, default_rng(2), size=3))


@audit_mean.cases("several transforms and sample sizes")
def samples(rng):
    for size in (1, 3, 5):
        yield rng.uniform(1, 90, 6).round(1), math.log, rng
        yield call(rng.uniform(1, 90, 6).round(1), lambda x: x**2, rng, size=size)
