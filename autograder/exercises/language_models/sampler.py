"""Temperature, top-k and top-p filtering, and a draw from what is left."""

from fractions import Fraction
from heapq import nlargest

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("sampler", title="Top-k and top-p sampling")


@exercise.reference(
    hints=[
        "Find the order of the tokens once, from most to least probable, and use it to zero entries where they stand.",
        "A token survives top-p when the tokens ranked above it have not yet reached top_p between them.",
        "To keep tied tokens in index order, sort the negated values with `kind='stable'`.",
    ],
)
def filter_probs(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    # Choose the survivors with exact sums, then take one softmax over them alone.
    kept = nlargest(top_k or len(logits), range(len(logits)), key=logits.tolist().__getitem__)
    if top_p is not None:
        shares = [Fraction(share) for share in scipy.special.softmax(logits[kept] / T)]
        spare = sum(shares) * (1 - Fraction(top_p))
        while shares[-1] <= spare:
            spare -= shares.pop()
            kept.pop()
    probs = np.zeros(len(logits))
    probs[kept] = scipy.special.softmax(logits[kept] / T)
    return probs


filter_probs.examples(
    ([1.0, 3.0, 0.0, 2.0], 1.0, None, 0.8),
    (np.log([0.5, 0.3, 0.15, 0.05]), 1, None, 0.7),
    ([0, 2, 1], 2.0, 2, None),
    ([1.0, 3.0, 0.0, 2.0], 1.0, 2, 0.7),
    ([1.0, 3.0, 0.0, 2.0], 4.0, None, 0.7),
    ([999.0, 1000.0], 0.5, None, None),
    ([1.0, 2.0, 1.0, 1.0], 1.0, 2, None),
    ([0.0, 0.0, 0.0, 0.0], 1.0, None, 0.5),
    ([1.0, 2.0, 0.0], 1.0, 5, 0.01),
    ([0, 1] * 10, 1.0, 5, None),  # on some processors, only a long array shows an unstable sort
)


def _logits(rng: Rng, size: int) -> np.ndarray:
    """All different, and in no order."""
    return np.array(rng.choice(np.arange(-200, 201), size, replace=False) / 100)


@filter_probs.cases("one filter at a time")
def single(rng: Rng) -> Cases:
    for size, T, top_k in ((4, 0.5, None), (4, 1.0, 1), (5, 2, 2), (6, 0.7, 4), (3, 1.5, 3), (3, 1, 7)):
        yield _logits(rng, size), T, top_k, None
    for size, T, top_p in ((4, 1.0, 0.01), (5, 1.0, 0.8), (6, 3.0, 0.6), (8, 0.5, 0.9), (5, 2.0, 0.99)):
        yield _logits(rng, size), T, None, top_p


@filter_probs.cases("temperature, top-k and top-p together", weight=2)
def together(rng: Rng) -> Cases:
    for size, T, top_k, top_p in (
        (5, 2.0, 3, 0.6),
        (6, 1.0, 4, 0.8),
        (8, 4.0, 4, 0.45),
        (9, 0.4, 6, 0.9),
        (10, 3.0, 5, 0.7),
        (7, 1.5, 2, 0.95),
        (300, 0.8, 50, 0.9),
    ):
        yield _logits(rng, size), T, top_k, top_p


@filter_probs.cases("ties, exact boundaries and extreme logits")
def edges(rng: Rng) -> Cases:
    # Halves and quarters from logits of 0 are exact by any route, so these sums do equal top_p.
    for size, top_k, top_p in ((2, None, 0.5), (4, None, 0.25), (4, None, 0.75), (8, 4, 0.5)):
        yield np.zeros(size), 1.0, top_k, top_p
    for size, top_k in ((6, 3), (40, 7)):
        yield rng.permutation(np.arange(size) % 3), 2, top_k, None
    yield rng.permutation(np.arange(30) % 2), 1.0, None, 0.33
    yield _logits(rng, 1), 1.0, 1, 0.5
    for centre, T in ((990, 0.9), (-990, 1.2), (0, 0.001), (0, 1000.0)):
        yield centre + _logits(rng, 6), T, 5, 0.85


def _tempered(logits: np.ndarray, T: float) -> np.ndarray:
    weights = np.exp((logits - logits.max()) / T)
    return np.array(weights / weights.sum())


def _only(probs: np.ndarray, kept: np.ndarray) -> np.ndarray:
    left = np.zeros(len(probs))
    left[kept] = probs[kept]
    return left


def _rescaled(probs: np.ndarray) -> np.ndarray:
    return np.array(probs / probs.sum())


def _cut_top_k(probs: np.ndarray, top_k: int | None) -> np.ndarray:
    return _only(probs, np.argsort(-probs, kind="stable")[:top_k])


def _cut_top_p(probs: np.ndarray, top_p: float | None) -> np.ndarray:
    return probs if top_p is None else _cut_top_k(probs, int(np.sum(np.cumsum(-np.sort(-probs)) < top_p)) + 1)


@filter_probs.misconception(try_next="Before renormalising, add up the tokens that you keep. Do they reach top_p?")
def crossing_token_dropped(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You drop the token that carries the running total past top_p, so those left fall short of it."""
    probs = _rescaled(_cut_top_k(_tempered(logits, T), top_k))
    if top_p is not None:
        probs = _cut_top_k(probs, max(1, int(np.sum(np.cumsum(-np.sort(-probs)) <= top_p))))
    return _rescaled(probs)


@filter_probs.misconception(try_next="Try top_p = 0.01. Which tokens do you keep, and do they reach top_p?")
def nucleus_can_be_empty(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You keep only tokens whose running total stays within top_p. That is one too few, and sometimes none."""
    probs = _rescaled(_cut_top_k(_tempered(logits, T), top_k))
    if top_p is not None:
        probs = _cut_top_k(probs, int(np.sum(np.cumsum(-np.sort(-probs)) <= top_p)))
    return _rescaled(probs)


@filter_probs.misconception(try_next="Raise top_p from 0.1 to 0.9. Should more tokens survive, or fewer?")
def top_p_as_floor(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You compare each token's own probability with top_p, which is a target for the tokens' total."""
    probs = _rescaled(_cut_top_k(_tempered(logits, T), top_k))
    return _rescaled(np.where(probs >= (top_p or 0), probs, 0))


@filter_probs.misconception(try_next="Add up your result. Where did the dropped tokens' probability go?")
def not_renormalised(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You keep the right tokens, but after top-p their probabilities no longer sum to 1."""
    return _cut_top_p(_rescaled(_cut_top_k(_tempered(logits, T), top_k)), top_p)


@filter_probs.misconception(try_next="Add up your result. Where did the dropped tokens' probability go?")
def never_renormalised(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You set probabilities to 0 and leave the others as they were, after both filters."""
    return _cut_top_p(_cut_top_k(_tempered(logits, T), top_k), top_p)


@filter_probs.misconception(try_next="Try logits [0, 5]. At which index should the large probability be?")
def returned_sorted(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """Your probabilities come back from largest to smallest, so an index no longer names its token."""
    return -np.sort(-_rescaled(_cut_top_p(_rescaled(_cut_top_k(_tempered(logits, T), top_k)), top_p)))


@filter_probs.misconception(try_next="What do your probabilities add up to when top-p sees them?", credit=0.5)
def top_p_on_old_mass(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """Your top-p measures the probabilities as they were before top-k, so it can keep too many tokens."""
    return _rescaled(_cut_top_p(_cut_top_k(_tempered(logits, T), top_k), top_p))


@filter_probs.misconception(try_next="Keep top_p at 0.7 and raise T. Should the same tokens survive?")
def temperature_last(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """You choose the survivors at temperature 1, and apply T only afterwards."""
    kept = _cut_top_p(_rescaled(_cut_top_k(_tempered(logits, 1), top_k)), top_p) > 0
    return _tempered(np.where(kept, logits, -np.inf), T)


@filter_probs.misconception(try_next="Try four equal logits and top_k = 1. Which token should be left?", credit=0.75)
def ties_to_highest_index(logits: np.ndarray, T: float, top_k: int | None, top_p: float | None) -> np.ndarray:
    """Among equal tokens you keep the last. Reversing an ascending sort reverses the order of the ties too."""
    return _rescaled(_cut_top_p(_rescaled(_cut_top_k(_tempered(logits[::-1], T), top_k)), top_p))[::-1]


@exercise.reference(
    hints=[
        "Lay the probabilities end to end from 0 to 1, in index order. In whose stretch does u fall?",
        "A stretch includes its left end and not its right, so a token of probability 0 has none.",
    ],
)
def draw(probs: np.ndarray, u: float) -> int:
    # Spend u exactly, one token at a time, until a token costs more than is left.
    left, token = Fraction(u), 0
    while (left := left - Fraction(float(probs[token]))) >= 0:
        token += 1
    return token


draw.examples(
    ([0.2, 0.5, 0.3], 0.8),
    ([0.2, 0.5, 0.3], 0.1),
    ([0.625, 0.375, 0.0, 0.0], 0.7),
    ([0.1, 0.2, 0.3, 0.4], 0.35),
    ([0.25, 0.25, 0.5], 0.5),
    ([0, 0, 1], 0.0),
    ([1.0], 0.999),
)


def _shares(rng: Rng, size: int, parts: int) -> np.ndarray:
    return rng.multinomial(parts, np.ones(size) / size) / parts


@draw.cases("ordinary draws", weight=2)
def ordinary(rng: Rng) -> Cases:
    for size in (1, 2, 3, 3, 4, 4, 5, 6, 8, 10, 12):
        yield _shares(rng, size, 100), (rng.integers(100) * 10 + 5) / 1000


@draw.cases("zero probabilities and draws exactly on a boundary")
def boundaries(rng: Rng) -> Cases:
    for size in (2, 3, 4, 5, 6):
        probs = _shares(rng, size, 64)
        yield probs, probs[: rng.integers(1, size)].sum()
    for zeros in (1, 3):
        yield [*np.zeros(zeros), *_shares(rng, 3, 64)], 0.0
        yield [*_shares(rng, 3, 64), *np.zeros(zeros)], 0.999
    yield [0.25, 0.0, 0.0, 0.75], 0.25
    yield [0, 1, 0], 0.5


@draw.cases("large vocabularies")
def large(rng: Rng) -> Cases:
    for size in (50, 200, 500, 2000):
        yield _shares(rng, size, 1000), (rng.integers(1000) * 10 + 5) / 10_000


@draw.misconception(try_next="Try [0.5, 0.5] with u = 0.7. No single probability exceeds u: which token is due?")
def no_running_total(probs: np.ndarray, u: float) -> int:
    """You compare u with each probability on its own, not with their running total."""
    return int(np.argmax(probs > u))


@draw.misconception(try_next="Try u = 0.01, then u = 0.99. Should they pick the same token?")
def ignores_the_draw(probs: np.ndarray, u: float) -> int:
    """You return the most probable token whatever u is."""
    return int(np.argmax(probs))


@draw.misconception(try_next="Try [0.2, 0.8] with u = 0.1. Whose stretch starts at 0?")
def walks_in_rank_order(probs: np.ndarray, u: float) -> int:
    """You add up the tokens from most to least probable. That is a fair draw, but the task asks for index order."""
    order = np.argsort(-probs, kind="stable")
    return int(order[np.argmax(np.cumsum(probs[order]) > u)])


@draw.misconception(try_next="Try [0, 1] with u = 0. Can a token of probability 0 be drawn?", credit=0.75)
def stops_on_equality(probs: np.ndarray, u: float) -> int:
    """You stop at a running total that equals u, where the task asks for one that exceeds it."""
    return int(np.searchsorted(np.cumsum(probs), u))


exercise.choice(
    "when_small_top_p_is_greedy",
    right="c",
    wrong={
        "a": (
            "small_top_p_always_greedy",
            "Picture 1,000 equally likely tokens. How many of them does it take to reach 0.01?",
        ),
        "b": (
            "top_p_read_as_floor",
            "That treats top_p as a floor for each token. It is a target for their total, counted from the top.",
        ),
        "d": (
            "top_p_read_as_tail",
            "top_p is the probability to keep, not the probability to cut. Lower it in the explorer.",
        ),
    },
)
