"""The derivation of `bernoulli-mle`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("bernoulli-mle", title="Maximum likelihood for a coin")

steps = exercise.derivation(
    "likelihood_steps",
    symbols={"p": (0, 1), "k": range(1, 10), "n": range(10, 31), "p_hat": "p"},
    start="ln(p^k * (1-p)^(n-k))",
    hints=[
        "The logarithm of a product is a sum, and the logarithm of a power is a multiple.",
        "By the chain rule, the derivative of ln u is u'/u. What is u' when u is 1 − p?",
        "To solve, first multiply both sides by whatever stands in the denominators.",
    ],
)
steps.equal("expand", "k*ln(p) + (n-k)*ln(1-p)", form="split logs")
steps.derivative("slope", "k/p - (n-k)/(1-p)", by="p")
steps.solve("peak", "k/n", unknown="p")
steps.derivative("curvature", "-k/p^2 - (n-k)/(1-p)^2", by="p", after="slope")
steps.misconception(
    "inner_derivative_forgotten",
    "slope",
    "k/p + (n-k)/(1-p)",
    "The chain rule is missing from the second term: 1 − p falls as p rises.",
    "Can a sum of two positive terms ever be 0?",
)
steps.misconception(
    "every_flip_counted_as_tails",
    "expand",
    "k*ln(p) + n*ln(1-p)",
    "The second term counts all the flips, and only the tails belong there.",
    "What should that term be when every flip is a head?",
)
