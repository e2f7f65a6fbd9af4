"""Ridge regression as the most probable weights under a Gaussian prior."""

from fractions import Fraction

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

ridge = Exercise("map-ridge", title="The L2 penalty as a Gaussian prior")


@ridge.reference(
    atol=1e-15,
    hints=[
        "Write the negative logarithm of a Gaussian density with mean 0, and drop what does not depend on w.",
        "What is left is a multiple of w². The penalty is another. Make the two multiples equal.",
    ],
)
def prior_variance(lam: float) -> Fraction:
    # A Gaussian's precision is the curvature of its negative log-density: here, the penalty's second difference.
    below, at, above = (Fraction(lam) * w**2 for w in (-1, 0, 1))
    return 1 / (below - 2 * at + above)


prior_variance.examples((2.0,), (0.5,), (0.125,), (1,), (50.0,))


@prior_variance.cases("ordinary penalties", weight=2)
def ordinary(rng: Rng) -> Cases:
    yield from ((lam,) for lam in rng.uniform(0.05, 8, size=10).round(2))


@prior_variance.cases("whole-number penalties")
def whole(rng: Rng) -> Cases:
    yield from ((lam,) for lam in rng.integers(3, 50, size=4))


@prior_variance.cases("very weak and very strong penalties")
def extreme(rng: Rng) -> Cases:
    yield from ((int(rng.integers(1, 10)) * 10.0**power,) for power in (-6, -4, -2, 2, 4, 5))


@prior_variance.misconception(try_next="Write out the exponent of a Gaussian density. Does anything else divide w²?")
def factor_of_two_lost(lam: float) -> float:
    """Your variance would suit a penalty with λ/2 in front, as some books write it. This one has λ."""
    return 1 / lam


@prior_variance.misconception(try_next="Is your result τ or τ²?", credit=0.5)
def sd_for_variance(lam: float) -> float:
    """You return the prior's standard deviation, not its variance."""
    return float(np.sqrt(1 / (2 * lam)))


@prior_variance.misconception(try_next="A huge penalty pins the weights to 0. Is that a wide prior or a narrow one?")
def precision_for_variance(lam: float) -> float:
    """You return the prior's precision, which grows with the penalty, not its variance."""
    return 2 * lam


@prior_variance.misconception(try_next="A huge penalty pins the weights to 0. Is that a wide prior or a narrow one?")
def grows_with_penalty(lam: float) -> float:
    """Your variance grows with the penalty. If you meant to divide by λ, check your brackets."""
    return 1 / 2 * lam


@ridge.reference(
    atol=1e-8,
    hints=[
        "The objective is a bowl, so its minimum is where the gradient is zero. Step 4 of your derivation has it.",
        "Gather the terms in w into one matrix times w. The penalty adds to that matrix's diagonal only.",
        "np.eye makes an identity matrix, and np.linalg.solve(A, b) finds w from A w = b.",
    ],
)
def map_weights(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    # The objective is one sum of squares, if the prior is written as an extra observation of each weight.
    width, scale = X.shape[1], np.sqrt(2 * noise_var)
    design = np.vstack([X / scale, np.sqrt(lam) * np.eye(width)])
    return np.asarray(scipy.linalg.lstsq(design, np.append(y / scale, np.zeros(width)))[0])


map_weights.examples(
    ([[1.0], [2.0], [3.0]], [1.0, 2.0, 2.0], 0.75, 4.0),
    ([[1.0], [2.0], [3.0]], [1.0, 2.0, 2.0], 1.0, 1.0),
    ([[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]], [1.0, -2.0, 3.0], 2.0, 0.25),
    ([[1, 1], [2, 2]], [2, 4], 0.5, 0.5),
    ([[1.0, 2.0, -1.0]], [8.0], 0.5, 2.0),
)


def _problem(rng: Rng, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(0.5, 1.5, size=(rows, columns)).round(1)
    return X, (X @ rng.normal(0, 2, size=columns) + rng.normal(1, 1, size=rows)).round(1)


def _settings(rng: Rng) -> list[float]:
    return [round(rng.uniform(0.2, 5), 2) for _ in ("lam", "noise_var")]


@map_weights.cases("more observations than weights", weight=2)
def tall(rng: Rng) -> Cases:
    for shape in ((2, 1), (5, 1), (3, 2), (4, 2), (6, 2), (5, 3), (8, 4), (200, 8)):
        yield *_problem(rng, *shape), *_settings(rng)
    yield rng.integers(-4, 5, size=(5, 2)), rng.integers(-9, 10, size=5), *_settings(rng)


@map_weights.cases("too few observations, or columns that repeat")
def underdetermined(rng: Rng) -> Cases:
    for shape in ((1, 1), (1, 3), (2, 4), (3, 3)):
        yield *_problem(rng, *shape), *_settings(rng)
    X, y = _problem(rng, 4, 1)
    yield np.hstack([X, X]), y, *_settings(rng)
    yield np.hstack([X, np.zeros_like(X)]), y, *_settings(rng)


@map_weights.cases("very small and very large penalties and noise")
def extremes(rng: Rng) -> Cases:
    for lam, noise_var in ((1e-6, 2.0), (1e3, 0.5), (3.0, 1e-4), (0.2, 1e3), (1e-3, 1e3), (1e6, 1e-4)):
        yield *_problem(rng, 6, 2), lam, noise_var


def _solve(X: np.ndarray, y: np.ndarray, diagonal: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + diagonal * np.eye(X.shape[1]), X.T @ y)


@map_weights.misconception(try_next="Set noise_var to 1e6. How much should such noisy data move the weights?")
def noise_ignored(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """Your weights are right only when noise_var is 1. The noise decides how much the data count against the prior."""
    return _solve(X, y, 2 * lam)


@map_weights.misconception(try_next="Differentiate the objective as it is written here. Where does noise_var go?")
def textbook_ridge(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """Your weights minimise the plain sum of squares plus the penalty, with no scaling by the noise."""
    return _solve(X, y, lam)


@map_weights.misconception(try_next="Differentiate λw² with respect to w.", credit=0.5)
def penalty_halved(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """Your weights are those for a penalty of half the strength: a factor of 2 is lost in the gradient."""
    return _solve(X, y, lam * noise_var)


@map_weights.misconception(try_next="Repeat every observation 100 times. Should the prior matter as much as before?")
def mean_for_summed_loss(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """You average the squared errors where the objective sums them, so more data never outweigh the prior."""
    return _solve(X, y, 2 * lam * noise_var * len(y))


@map_weights.misconception(try_next="Is noise_var σ or σ²?", credit=0.5)
def noise_var_squared(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """You square noise_var, as though it were a standard deviation."""
    return _solve(X, y, 2 * lam * noise_var**2)


@map_weights.misconception(try_next="Print your matrix for two columns. Which entries did the penalty change?")
def penalty_on_every_entry(X: np.ndarray, y: np.ndarray, lam: float, noise_var: float) -> np.ndarray:
    """You add the penalty to every entry of the matrix. That penalises the sum of the weights, not each weight."""
    return np.linalg.solve(X.T @ X + 2 * lam * noise_var, X.T @ y)


ridge.choice(
    "prior_under_a_mean_loss",
    right="b",
    wrong={
        "a": (
            "same_prior_for_any_loss",
            "A negative log-posterior holds the summed loss. Multiply the library's objective by n, and look at λ.",
        ),
        "c": (
            "averaging_weakens_the_prior",
            "Averaging shrinks the data's term, so the penalty counts for more. That means a narrower prior.",
        ),
        "d": (
            "scales_like_an_sd",
            "That is what happens to the prior's standard deviation. The question asks about its variance.",
        ),
    },
)
