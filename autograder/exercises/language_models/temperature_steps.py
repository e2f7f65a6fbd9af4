"""The derivation of `temperature`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("temperature", title="Temperature")

steps = exercise.derivation(
    "temperature_steps",
    symbols={"V": range(5, 12), "m": range(1, 5), "T": (0.2, 5), "a": (-3, 3), "g": (0.1, 3), "b": "a - g"},
    start="exp(a/T) / (m*exp(a/T) + (V - m)*exp(b/T))",
    stated="1/m",
    hints=[
        "Divide the numerator and every term of the denominator by the same exponential.",
        "Only one exponential is left. Where does its exponent go at each end, given that g is positive?",
    ],
)
steps.equal("shift", "1/(m + (V - m)*exp(-g/T))", without=["a", "b"])
steps.limit("cold", "1/m", of="T", to="0+")
steps.limit("hot", "1/V", of="T", to="inf", after="shift")
steps.misconception(
    "gap_has_wrong_sign",
    "shift",
    "1/(m + (V - m)*exp(g/T))",
    "The exponent has the wrong sign: b lies below a, so b − a is negative.",
    "Should a token with a lower logit weigh more than the favourite, or less?",
)
steps.misconception(
    "ties_forgotten",
    "cold",
    "1",
    "That is the limit for a single favourite. Here m tokens tie for the lead.",
    "What would the m probabilities add up to?",
)
