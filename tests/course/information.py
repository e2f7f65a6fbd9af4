"""Worked values, input strategies and a second right answer, in another style, for each function."""

import math
from decimal import Decimal

import numpy as np
from hypothesis import strategies as st

TWO_MODES, BROAD_AND_NARROW = (0.49, 0.02, 0.49), ((1 / 3, 1 / 3, 1 / 3), (0.98, 0.01, 0.01))

WORKED = {
    "entropy_bits": [(((0.5, 0.5),), 1.0), (((0.9, 0.1),), 0.4689955936)],
    "kl_bits": [(((0.4, 0.6), (0.5, 0.5)), 0.0290494055)],
    "cross_entropy_bits": [(((0.4, 0.6), (0.9, 0.1)), 2.0539580943)],
    "best_fit": [((TWO_MODES, BROAD_AND_NARROW, "forward"), 0), ((TWO_MODES, BROAD_AND_NARROW, "reverse"), 1)],
    "kl_curve": [((0.6, (0, 0.5, 0.6, 0.9, 1)), (math.inf, 0.0290494055, 0.0, 0.4490224996, math.inf))],
    "loss_and_gradient": [(((2, 1, 0), (1, 0, 0)), (0.4076059644, (-0.3347590442, 0.2447284711, 0.0900305732)))],
}

sizes = st.integers(1, 8)
chances = st.sampled_from([0.0, 1.0]) | st.floats(1e-100, 1)


def distributions(size):
    weights = st.lists(st.just(0.0) | st.floats(1e-99, 1), min_size=size, max_size=size)
    return weights.filter(any).map(lambda drawn: np.array(drawn) / sum(drawn))


def contests(size):
    candidates = st.lists(distributions(size), min_size=1, max_size=5)
    return st.tuples(distributions(size), candidates, st.sampled_from(["forward", "reverse"]))


def has_clear_winner(contest):
    p, candidates, direction = contest
    best, second, *_ = [*sorted(divergences(p, np.unique(candidates, axis=0), direction)), math.inf]
    return best == math.inf or second - best > 1e-6


pairs = sizes.flatmap(lambda size: st.tuples(distributions(size), distributions(size)))

STRATEGIES = {
    "entropy_bits": st.tuples(sizes.flatmap(distributions)),
    "kl_bits": pairs,
    "cross_entropy_bits": pairs,
    "best_fit": sizes.flatmap(contests).filter(has_clear_winner),
    "kl_curve": st.tuples(chances, st.lists(chances, min_size=1, max_size=8)),
    "loss_and_gradient": sizes.flatmap(
        lambda size: st.tuples(st.lists(st.floats(-1000, 1000), min_size=size, max_size=size), distributions(size))
    ),
}


def entropy_bits(p):
    return cross_entropy_bits(p, p)


def cross_entropy_bits(p, q):
    total = 0
    for weight, belief in zip(p, q, strict=True):
        if weight:
            total += -weight * math.log(belief, 2) if belief else math.inf
    return total


def kl_bits(p, q):
    return cross_entropy_bits(p, q) - entropy_bits(p)


def divergences(p, candidates, direction):
    return [kl_bits(q, p) if direction == "reverse" else kl_bits(p, q) for q in candidates]


def best_fit(p, candidates, direction):
    scores = divergences(p, candidates, direction)
    return scores.index(min(scores))


def kl_curve(p, qs):
    return tuple(kl_bits([1 - p, p], [1 - q, q]) for q in qs)


def loss_and_gradient(logits, target):
    # Decimals hold exp(1000), so this needs no shift; the gradient goes through the full Jacobian's columns.
    weights = [Decimal(logit).exp() for logit in logits.tolist()]
    total = sum(weights)
    terms = [(Decimal(t), weight / total) for t, weight in zip(target.tolist(), weights, strict=True)]
    mass = sum(t for t, _ in terms)
    return [-sum(t * q.ln() for t, q in terms if t), [(mass - t) * q - t * (1 - q) for t, q in terms]]
