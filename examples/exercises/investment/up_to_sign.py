import numpy as np

from autograder import Exercise, up_to_sign

exercise = Exercise("up-to-sign", title="The first principal component")


@exercise.reference(compare=up_to_sign)
def main_direction(X):
    return np.linalg.eigh(np.cov(X.T)).eigenvectors[:, -1]


main_direction.examples(([[0, 10], [3, 14], [6, 18]],), ([[1, 5], [2, 1], [4, 2], [9, 0]],))


@main_direction.cases("two to four correlated columns")
def clouds(rng):
    for rows, columns in ((4, 2), (6, 3), (20, 3), (50, 4)):
        yield ((rng.normal(5, 1, (rows, columns)) @ rng.normal(size=(columns, columns))).round(2),)
