"""The truth behind these explorers: write out a long message, and meter what each symbol costs to send."""

from functools import cache

import numpy as np

from ...values import Array

LENGTH = 2000


@cache
def _shuffle() -> Array:
    return np.random.default_rng(3).permutation(LENGTH)


def message_from(source: Array) -> Array:
    """A shuffled deck of symbols: the message starts out noisy and ends in its source's proportions."""
    copies = np.diff(np.rint(LENGTH * np.cumsum(source)).astype(int), prepend=0)
    message: Array = np.repeat(np.arange(len(source)), copies)[_shuffle()]
    return message


def bits_sent(message: Array, belief: Array) -> Array:
    """The length of each word of the message, in an ideal code built on `belief`, as a meter reads it."""
    lengths: Array = -np.log2(belief).round(4)
    return lengths[message]


def bits_wasted(message: Array, source: Array, belief: Array) -> Array:
    wasted: Array = bits_sent(message, belief) - bits_sent(message, source)
    return wasted


def four_symbols(first: float) -> Array:
    """A, B, C and D, of which the last three share what A leaves in the ratio 5:3:2."""
    return np.append(first, (1 - first) * np.array([0.5, 0.3, 0.2]))
