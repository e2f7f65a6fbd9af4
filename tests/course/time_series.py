"""Worked values, input strategies and a second right answer, in another style, for each function."""

from fractions import Fraction

from hypothesis import strategies as st

WORKED = {
    "kalman_step": [((10, 4, 1, 2, 13), (85 / 7, 10 / 7, 5 / 7))],
}

levels, variances = st.floats(-100, 100), st.floats(0.001, 100)

STRATEGIES = {
    "kalman_step": st.tuples(levels, variances, st.just(0.0) | variances, variances, levels),
}


def kalman_step(mean, var, q, r, z):
    if r == 0:
        return [z, 0, 1]
    precision = 1 / Fraction(var + q) + 1 / Fraction(r)
    return [(mean / (var + q) + z / r) / precision, 1 / precision, 1 / (precision * Fraction(r))]
