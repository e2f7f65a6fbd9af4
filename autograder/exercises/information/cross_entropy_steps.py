"""The derivation of `cross-entropy`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("cross-entropy", title="Cross-entropy")

steps = exercise.derivation(
    "excess_steps",
    symbols={"n": range(3, 5), "p[n]": "distribution", "q[n]": "distribution", "a": (0, 1), "b": (0, 1)},
    start=r"\sum_i p_i \log_2(1/q_i) - \sum_i p_i \log_2(1/p_i)",
    hints=[
        "Both sums have the same weights, and a difference of logarithms is the logarithm of a quotient.",
        r"`\log` alone is the natural logarithm here. The derivative of log₂ u is u'/(u ln 2).",
    ],
)
steps.equal("excess", r"\sum_i p_i \log_2(p_i/q_i)", form="one log", weight=2)
steps.derivative("slope", "(-a/b + (1-a)/(1-b))/ln(2)", by="b", start="-a*log2(b) - (1-a)*log2(1-b)")
steps.solve("best", "a", unknown="b")
steps.misconception(
    "quotient_upside_down",
    "excess",
    r"\sum_i p_i \log_2(q_i/p_i)",
    "The quotient is upside down: dividing by 1/p multiplies by p.",
    "Can a code made for the wrong source be the shorter one?",
)
steps.misconception(
    "differentiated_in_nats",
    "slope",
    "-a/b + (1-a)/(1-b)",
    "That is the derivative in nats. A logarithm to base 2 brings a constant factor.",
    "Write log₂ b with natural logarithms first.",
)
