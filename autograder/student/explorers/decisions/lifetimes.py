"""Discounting without a discount: an agent that survives each step with chance gamma, and counts rewards in full."""

from functools import cache

import numpy as np

from ...values import Array

LONGEST = 30
_AGENTS = 20_000


@cache
def _luck() -> Array:
    """A row a step. Each agent's worst draw so far decides whether it is still alive."""
    return np.maximum.accumulate(np.random.default_rng(0).random((LONGEST - 1, _AGENTS)))


def mean_haul(rewards: Array, gamma: float) -> Array:
    """What an agent that starts at each step collects, on average, before it dies or the episode ends."""
    lives = 1 + (_luck()[: len(rewards) - 1] < gamma).sum(axis=0)
    banked = np.append(0, np.cumsum(rewards))
    return np.array([banked.take(start + lives, mode="clip").mean() - banked[start] for start in range(len(rewards))])
