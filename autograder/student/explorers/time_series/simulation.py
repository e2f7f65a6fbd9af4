"""Simulated series that the explorers of this assignment share."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...values import Array


@cache
def shocks(*shape: int) -> Array:
    """Standard normal noise, the same on every call, so that a slider changes the model and not the luck."""
    noise = np.random.default_rng(0).normal(size=shape)
    noise.flags.writeable = False
    return noise


def autoregress(inputs: Array, coefficients: Sequence[float | Array]) -> Array:
    """Each value is its input plus a weighted sum of the values before it. Time runs down the first axis."""
    values = np.array(inputs, dtype=float)
    for t in range(1, len(values)):
        for lag, coefficient in enumerate(coefficients[:t], 1):
            values[t] += coefficient * values[t - lag]
    return values
