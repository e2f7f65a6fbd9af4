"""Random distributions, and pairs of them, for the hidden cases of several exercises."""

import numpy as np

from autograder.judge.exercise import Cases, Rng


def distribution(rng: Rng, size: int, parts: int = 100) -> np.ndarray:
    """Positive multiples of 1/parts that sum to 1."""
    cuts = np.sort(rng.choice(parts - 1, size - 1, replace=False)) + 1
    return np.diff(cuts, prepend=0, append=parts) / parts


def positive_pairs(rng: Rng) -> Cases:
    for size in (2, 2, 3, 3, 4, 5, 8, 12):
        yield distribution(rng, size), distribution(rng, size)
    same = distribution(rng, 4)
    yield same, same


def zeros_in_p(rng: Rng) -> Cases:
    for size, place in ((2, 0), (3, 3), (5, 2)):
        p = np.insert(distribution(rng, size), place, 0)
        yield p, distribution(rng, size + 1)
        yield p, np.insert(distribution(rng, size), place, 0)
    certain = rng.permutation([1, 0, 0, 0])
    yield certain, distribution(rng, 4)
    yield certain, certain
    yield [1.0], [1.0]


def zeros_in_q(rng: Rng) -> Cases:
    for size, place, rare in ((1, 0, 1e-6), (2, 2, 1e-18), (4, 1, 1e-100)):
        p, q = distribution(rng, size + 1), distribution(rng, size)
        yield p, np.insert(q, place, 0)
        yield p, np.insert(q * (1 - rare), place, rare)
    yield [0, 0, 1], [1, 0, 0]
    yield np.append(distribution(rng, 2), 1e-100), np.append(distribution(rng, 2), 0)
