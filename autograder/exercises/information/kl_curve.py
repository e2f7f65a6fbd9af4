"""The divergence from one coin to each of many, out to the edges."""

import math

import numpy as np
import scipy

from autograder.judge.exercise import Cases, Exercise, Rng

curve = Exercise("kl-curve", title="The price of certainty")


@curve.reference(
    hints=[
        "A coin has two outcomes. Write out both distributions in full for a single q before you handle them all.",
        "At each edge, ask whether the side that the model rules out can really come up. The answer depends on p.",
    ],
    atol=1e-12,
)
def kl_curve(p: float, qs: np.ndarray) -> np.ndarray:
    return np.asarray((scipy.special.rel_entr(p, qs) + scipy.special.rel_entr(1 - p, 1 - qs)) / math.log(2))


kl_curve.examples(
    (0.5, [0.125, 0.5, 0.75]),
    (0.6, [0.0, 0.5, 0.6, 0.9, 1.0]),
    (1.0, [0.0, 0.25, 0.5, 1.0]),
    (0.0, [0.0, 0.5, 0.75, 1.0]),
    (0.25, [0, 1]),
    (0.5, [1e-10, 1e-20]),
    (0.2, [0.7]),
)


def _coins(rng: Rng, count: int) -> np.ndarray:
    return rng.integers(1, 100, size=count) / 100


@kl_curve.cases("both coins can land either way", weight=2)
def interior(rng: Rng) -> Cases:
    for count in (1, 2, 3, 4, 6, 9):
        yield _coins(rng, 1)[0], _coins(rng, count)
    qs = _coins(rng, 3)
    yield qs[1], qs
    yield _coins(rng, 1)[0], np.arange(1, 1000) / 1000


@kl_curve.cases("q is 0 or 1")
def certain_model(rng: Rng) -> Cases:
    for edges in ([0], [1], [0, 1], [1, 1, 0]):
        yield _coins(rng, 1)[0], rng.permutation(np.append(_coins(rng, 3), edges))
    yield _coins(rng, 1)[0], [1, 0]


@kl_curve.cases("p is 0 or 1")
def certain_source(rng: Rng) -> Cases:
    for p in (0, 1):
        yield p, _coins(rng, 3)
        yield float(p), rng.permutation(np.append(_coins(rng, 2), [0, 1]))
        yield p, [0, 1, p]


@kl_curve.cases("very near the edges")
def near_edges(rng: Rng) -> Cases:
    for p in _coins(rng, 2):
        yield p, 10.0 ** -np.sort(rng.integers(3, 100, size=4))
        yield p, 1 - 2.0 ** -np.sort(rng.integers(10, 50, size=3))
    yield 1e-100, [0.0, 1e-100, *_coins(rng, 1)]
    yield 1 - 2**-30, [1.0, *_coins(rng, 2)]


def _term(weight: float, model: float) -> float:
    if weight == 0:
        return 0.0
    return math.inf if model == 0 else weight * math.log2(weight / model)


@kl_curve.misconception(try_next="Try q = 1e-10, 1e-20 and 1e-30. Should the cost ever stop growing?")
def clipped(p: float, qs: np.ndarray) -> list[float]:
    """You keep q a little away from 0 and 1. That puts a ceiling on a cost that has none."""
    return [_term(p, q) + _term(1 - p, 1 - q) for q in np.clip(qs, 1e-12, 1 - 1e-12)]


@kl_curve.misconception(try_next="With p = 0.5 and q = 0, what happens the first time that heads comes up?")
def arguments_reversed(p: float, qs: np.ndarray) -> list[float]:
    """Your curve is the divergence from each model to the true coin: q supplies the weights where p should."""
    return [_term(q, p) + _term(1 - q, 1 - p) for q in qs]


@kl_curve.misconception(try_next="Take any q above p. Can a divergence have the sign that you get?")
def heads_only(p: float, qs: np.ndarray) -> list[float]:
    """You count what heads contributes and leave out tails."""
    return [_term(p, q) for q in qs]


@kl_curve.misconception(try_next="For p = 1 and q = 0.5 the waste is one bit. What do you get?", credit=0.5)
def in_nats(p: float, qs: np.ndarray) -> list[float]:
    """Your values are 0.693 times the right ones: they are in nats, and the task asks for bits."""
    return [(_term(p, q) + _term(1 - p, 1 - q)) * math.log(2) for q in qs]


@kl_curve.misconception(try_next="How high should the curve be at q = p?")
def whole_code_length(p: float, qs: np.ndarray) -> list[float]:
    """Your curve has the right shape and sits too high: it is the cross-entropy, not the extra bits alone."""
    return [-sum(a * np.log2(b) for a, b in ((p, q), (1 - p, 1 - q)) if a > 0) for q in qs]


@kl_curve.misconception(try_next="A coin always lands heads, and the model says so. How many bits are wasted?")
def edges_always_infinite(p: float, qs: np.ndarray) -> list[float]:
    """You return infinity whenever q is 0 or 1, even when the model is certain and right."""
    return [math.inf if q in (0, 1) else _term(p, q) + _term(1 - p, 1 - q) for q in qs]


@kl_curve.misconception(try_next="With p = 1, tails never comes up. What should its term be?")
def undefined_for_a_certain_coin(p: float, qs: np.ndarray) -> np.ndarray:
    """Your function is right until p is 0 or 1. Then one term is 0 times infinity, and it breaks down."""
    return np.asarray(p * np.log2(p / qs) + (1 - p) * np.log2((1 - p) / (1 - qs)))


curve.choice(
    "tenfold_smaller_q",
    right="d",
    wrong={
        "a": (
            "divergence_seen_as_a_gap",
            "The divergence responds to the ratio of p to q, not to their difference. Look at the right-hand panel.",
        ),
        "b": (
            "logarithm_forgotten",
            "The ratio of p to q grows tenfold, but it stands inside a logarithm. What does that do to a factor?",
        ),
        "c": (
            "weight_forgotten",
            "That is the extra surprise each time that heads comes up, and heads does not come up on every toss.",
        ),
    },
)
