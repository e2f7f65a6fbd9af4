"""Worked values, input strategies and a second right answer, in another style, for each function."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

WORKED = {
    "q_learning": [((3, 1, (5, 2), 0.5, 0.9, False), 4.25), ((3, 1, (5, 2), 0.5, 0.9, True), 2.0)],
    "sarsa": [((3, 1, (5, 2), 1, 0.5, 0.9, False), 2.9), ((3, 1, (5, 2), 1, 0.5, 0.9, True), 2.0)],
    "returns_to_go": [(((1, 0, 2, -1, 3), 0.9), np.array([3.8593, 3.177, 3.53, 1.7, 3]))],
    "next_target": [((3.8593, 1, 0.9), 3.177)],
}

values, shares = st.floats(-100, 100), st.floats(0, 1)
sequences = st.lists(values, min_size=1, max_size=20) | st.lists(st.integers(-100, 100), min_size=1, max_size=20)

STRATEGIES = {
    "q_learning": st.tuples(values, values, sequences, shares, shares, st.booleans()),
    "sarsa": sequences.flatmap(
        lambda next_q: st.tuples(
            values, values, st.just(next_q), st.integers(0, len(next_q) - 1), shares, shares, st.booleans()
        )
    ),
    "returns_to_go": st.tuples(sequences, shares),
    "next_target": st.tuples(values, values, st.floats(1e-3, 1)),
}


def sarsa(q, reward, next_q, next_action, step, gamma, done):
    return np.average([q, reward + (1 - done) * gamma * next_q[next_action]], weights=[1 - step, step])


def q_learning(q, reward, next_q, step, gamma, done):
    return sarsa(q, reward, next_q, np.argmax(next_q), step, gamma, done)


def returns_to_go(rewards, gamma):
    return tuple(
        sum(reward * gamma**wait for wait, reward in enumerate(rewards[t:].tolist())) for t in range(len(rewards))
    )


def next_target(target, reward, gamma):
    return Fraction(target - reward) * Fraction(gamma) ** -1
