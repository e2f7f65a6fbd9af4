import numpy as np

from autograder import Exercise

exercise = Exercise("restrictions", title="A slope by hand")


@exercise.reference(forbid=["loops", "np.polyfit", "np.linalg.solve", "np.linalg.lstsq"])
def slope(x, y):
    return np.polyfit(x, y, 1)[0]


slope.examples(([1, 2, 3], [5, 7, 9]), ([0, 1, 4, 7], [3, 1, 2, -4]))


@slope.cases("noisy lines")
def lines(rng):
    for size in (2, 3, 10, 40):
        yield rng.normal(5, 2, size).round(2), rng.normal(9, 4, size).round(2)
