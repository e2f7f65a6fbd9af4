import math

from autograder import Exercise

exercise = Exercise("exceptions", title="Growth rates")


@exercise.reference(raises=ValueError)
def growth_rate(first, last, years):
    if min(first, last, years) <= 0:
        raise ValueError("all three must be positive")
    return math.expm1(math.log(last / first) / years)


growth_rate.examples((100, 121, 2), (80, 20, 2), (100, 121, 0))


@growth_rate.cases("rising, falling and impossible amounts")
def amounts(rng):
    for _ in range(8):
        yield round(rng.uniform(0.1, 9), 1), round(rng.uniform(0.1, 9), 1), rng.integers(1, 20)
    yield from [(0, 5, 3), (5, 0, 3), (-4, -9, 2), (4, 9, -1), (3, 7, 0), (0.5, 0.25, 1)]
