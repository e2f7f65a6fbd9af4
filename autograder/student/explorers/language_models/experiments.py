"""Games of chance that show what the exercises compute, by playing them."""

from functools import cache

import numpy as np

from ...values import Array

_DICE = np.geomspace(1, 1e5, 2000)


def matching_die(chances: Array) -> float:
    """Of a shelf of fair dice, the sides of the one whose rolls are about as hard to guess as this text."""
    return float(_DICE[np.argmin(np.abs(len(chances) * np.log(_DICE) + np.log(chances).sum()))])


def from_the_hat(reach: Array, slips: Array, V: int, k: float) -> Array:
    """Draw from a hat with a slip of width 1 for each observed token and one of width k for each possible token."""
    hat = np.concatenate([slips, np.arange(V)])
    edges = np.array([0, len(slips), len(slips) + k * V])
    return np.array(hat[np.interp(reach * edges[-1], edges, [0, len(slips), len(hat)]).astype(int)])


def hat_shares(slips: Array, V: int, k: float) -> Array:
    """How often each token comes out of the hat, over evenly spread draws."""
    reach = np.linspace(0, 1, 100_000, endpoint=False)
    return np.bincount(from_the_hat(reach, slips, V, k), minlength=V) / len(reach)


@cache
def _luck(runners: int) -> Array:
    return np.random.default_rng(0).gumbel(size=(20_000, runners))


def race_winners(logits: Array, T: float) -> Array:
    """Who wins each of many races, when every logit is helped by T times some Gumbel noise."""
    return np.array(np.argmax(logits + T * _luck(len(logits)), axis=1))


def shares(tokens: Array, V: int) -> Array:
    return np.bincount(tokens, minlength=V) / len(tokens)
