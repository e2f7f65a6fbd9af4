"""The best of several models, by forward and by reverse KL divergence."""

import numpy as np
import scipy

from autograder.exercises.distributions import distribution
from autograder.judge.exercise import Cases, Exercise, Rng

DIRECTIONS = ("forward", "reverse")

kl_direction = Exercise("kl-direction", title="Which way round?")


def _scores(p: np.ndarray, candidates: np.ndarray, direction: str) -> np.ndarray:
    pair = (p, candidates) if direction == "forward" else (candidates, p)
    return np.asarray(scipy.special.rel_entr(*pair).sum(axis=1))


@kl_direction.reference(
    hints=[
        "Give every row a score with the divergence that you have already written. The direction sets the order.",
        "An infinite score is a legitimate one: it loses to any finite score and ties with another infinite one.",
    ],
)
def best_fit(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    return int(np.argsort(_scores(p, candidates, direction), kind="stable")[0])


best_fit.examples(
    ([0.5, 0.5], [[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]], "forward"),
    ([0.49, 0.02, 0.49], [[1 / 3, 1 / 3, 1 / 3], [0.98, 0.01, 0.01]], "forward"),
    ([0.49, 0.02, 0.49], [[1 / 3, 1 / 3, 1 / 3], [0.98, 0.01, 0.01]], "reverse"),
    ([0.6, 0.4], [[0.9, 0.1], [0.6, 0.4], [0.5, 0.5]], "reverse"),
    ([0.5, 0.5, 0.0], [[1.0, 0.0, 0.0], [0.4, 0.4, 0.2]], "forward"),
    ([0.5, 0.5, 0.0], [[0.4, 0.4, 0.2], [1.0, 0.0, 0.0], [0.7, 0.3, 0.0]], "reverse"),
    ([0.5, 0.5], [[0.9, 0.1], [0.25, 0.75], [0.25, 0.75]], "forward"),
    ([0.5, 0.5], [[1, 0], [0, 1]], "forward"),
)


def _contest(rng: Rng, size: int, count: int, parts: int = 100) -> tuple[np.ndarray, np.ndarray]:
    """A source and candidates with a different winner in each direction, both too clear for rounding to matter."""
    while True:
        p = distribution(rng, size, parts)
        candidates = np.array([distribution(rng, size, parts) for _ in range(count)])
        scores = np.array([_scores(p, candidates, direction) for direction in DIRECTIONS])
        forward, reverse = scores.argmin(axis=1)
        best, second = np.sort(scores).T[:2]
        cheapest = (candidates @ -np.log(p)).argmin()  # what ranking by cross-entropy would choose in reverse
        if reverse not in (forward, cheapest) and min(second - best) > 1e-4:
            return p, candidates


def _both_ways(p: object, candidates: object) -> Cases:
    return [(p, candidates, direction) for direction in DIRECTIONS]


@best_fit.cases("the two directions disagree", weight=3)
def disagreements(rng: Rng) -> Cases:
    for size, count in ((3, 4), (3, 6), (4, 3), (5, 5), (6, 4)):
        yield from _both_ways(*_contest(rng, size, count))


@best_fit.cases("zeros and infinite divergences")
def zeros(rng: Rng) -> Cases:
    for size in (3, 4, 5):
        p = distribution(rng, size)
        # Each of these is close to p, and is ruled out in one direction by a single zero.
        narrower = np.round([p[0] + p[-1], *p[1:-1], 0, 0], 2)
        wider = np.append(np.round(0.9 * p, 3), 0.1)
        lopsided = np.eye(size + 1)[p.argmin()]
        yield from _both_ways(np.append(p, 0), rng.permutation([narrower, wider, lopsided]))
    yield [0, 1, 0], [[1, 0, 0], [0, 0, 1], [0, 1, 0]], "reverse"


@best_fit.cases("ties and lone candidates")
def ties(rng: Rng) -> Cases:
    for order in ([2, 0, 1, 1, 0, 2], [2, 2, 1, 0, 0, 1]):
        p, candidates = _contest(rng, 3, 3)
        yield from _both_ways(p, candidates[order])
    yield distribution(rng, 3), np.eye(3, dtype=int), "forward"
    yield [1, 0], [distribution(rng, 2), distribution(rng, 2)], "reverse"
    yield from _both_ways(distribution(rng, 4), [distribution(rng, 4)])


@best_fit.cases("many candidates, many outcomes and tiny probabilities")
def extremes(rng: Rng) -> Cases:
    for size, count in ((8, 100), (200, 6)):
        yield from _both_ways(*_contest(rng, size, count, parts=10_000))
    yield distribution(rng, 2), [[1e-100, 1.0], [1e-60, 1.0], [1e-80, 1.0]], "forward"


def _kl(p: np.ndarray, q: np.ndarray) -> float:
    p, q = p[p > 0], q[p > 0]
    return float(np.sum(p * np.log2(p / q)))


@best_fit.misconception(
    try_next="Which distribution supplies the weights in the forward direction: p or the candidate?"
)
def directions_swapped(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """Asked for the forward fit you give the reverse one, and the other way round."""
    return int(np.argmin([_kl(q, p) if direction == "forward" else _kl(p, q) for q in candidates]))


@best_fit.misconception(try_next="Run the worked example in both directions. Do you get two different answers?")
def symmetrised(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """You combine the two divergences into one symmetric score, so the direction makes no difference."""
    return int(np.argmin([_kl(p, q) + _kl(q, p) for q in candidates]))


@best_fit.misconception(try_next="Put p itself among the candidates. What is its score, and do you choose it?")
def picks_the_largest(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """You choose the candidate with the largest divergence, which is the worst fit."""
    return int(np.argmax([_kl(p, q) if direction == "forward" else _kl(q, p) for q in candidates]))


@best_fit.misconception(try_next="Print the scores of the worked example for each direction. Do they change?")
def always_forward(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """You give the forward fit whichever direction is asked for."""
    return int(np.argmin([_kl(p, q) for q in candidates]))


@best_fit.misconception(try_next="Put p itself among the candidates and ask for the reverse fit. Does p win?")
def ranks_by_cross_entropy(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """You rank by cross-entropy. That is harmless going forward, but in reverse it leaves out a part of the score
    that differs between candidates."""
    pairs = [(p, q) if direction == "forward" else (q, p) for q in candidates]
    return int(np.argmin([-np.sum(a[a > 0] * np.log2(b[a > 0])) for a, b in pairs]))


@best_fit.misconception(try_next="Could you use your result to look up a row of candidates?", credit=0.5)
def returns_the_score(p: np.ndarray, candidates: np.ndarray, direction: str) -> float:
    """You return the smallest divergence itself. The task asks which candidate has it."""
    return min(_kl(p, q) if direction == "forward" else _kl(q, p) for q in candidates)


@best_fit.misconception(try_next="Offer the same candidate twice. Which index do you return?")
def tie_goes_to_the_last(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """When several candidates share the best score, you return the last of them and not the first."""
    scores = [_kl(p, q) if direction == "forward" else _kl(q, p) for q in candidates]
    best = 0
    for index, score in enumerate(scores):
        if score <= scores[best]:
            best = index
    return best


@best_fit.misconception(try_next="Print your scores for p = (0.5, 0.5, 0). What does np.argmin do with a NaN?")
def undefined_at_zero(p: np.ndarray, candidates: np.ndarray, direction: str) -> int:
    """Your choices match scores that become NaN when a weight is 0, so that a NaN is taken for the smallest."""
    pairs = [(p, q) if direction == "forward" else (q, p) for q in candidates]
    return int(np.argmin([np.sum(a * np.log2(a / b)) for a, b in pairs]))


kl_direction.choice(
    "likelihood_fit_to_two_modes",
    right="c",
    wrong={
        "a": (
            "likelihood_seen_as_reverse",
            "The log-likelihood is averaged over the data. Which distribution supplies the weights, then?",
        ),
        "b": (
            "only_the_mean_is_matched",
            "A narrow curve in the gap gives almost every observation a tiny density. What does that cost?",
        ),
        "d": (
            "directions_share_a_minimum",
            "They share a minimum when the model can equal p. One Gaussian cannot: compare the explorer's panels.",
        ),
    },
)
