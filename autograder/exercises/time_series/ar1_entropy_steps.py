"""The derivation of `ar1-entropy`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("ar1-entropy", title="How predictable is an AR(1)?")

SHOCKS = {"phi": (-1, 1), "sigma": (0.5, 3)}

steps = exercise.derivation(
    "variance_steps",
    symbols=SHOCKS | {"gamma_0": (0.5, 9)},
    hints=[
        "The shock is independent of the past, so the variances of the two terms add.",
        "What does multiplying a random variable by φ do to its variance?",
    ],
)
steps.write("variance", "phi^2*gamma_0 + sigma^2")
steps.solve("marginal", "sigma^2/(1 - phi^2)", unknown="gamma_0", equals="gamma_0")
steps.misconception(
    "factor_not_squared",
    "variance",
    "phi*gamma_0 + sigma^2",
    "A constant factor comes out of a variance squared.",
    "With a negative φ, could your first term be a variance?",
)

gap = exercise.formula(
    "entropy_gap",
    "-log2(1 - phi^2)/2",
    symbols=SHOCKS,
    without=["sigma", "pi"],
    hints=[
        "Given its whole past, only the shock in y_t is uncertain. The past of white noise tells you nothing.",
        r"Subtract the two Gaussian entropies, and write `\log_2` for bits.",
    ],
)
gap.misconception(
    "gap_in_nats", "-ln(1 - phi^2)/2", "That is the gap in nats.", r"Write `\log_2` for bits.", credit=0.5
)
gap.misconception(
    "half_lost", "-log2(1 - phi^2)", "The ½ of the Gaussian's entropy is lost.", "How many bits does halving σ save?"
)
