"""The derivation of `map-ridge`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("map-ridge", title="The L2 penalty as a Gaussian prior")

steps = exercise.derivation(
    "posterior_steps",
    symbols={
        "n": range(4, 5),
        "d": range(2, 3),
        "X[n,d]": (-2, 2),
        "y[n]": (-2, 2),
        "w[d]": (-2, 2),
        "sigma": (0.5, 2),
        "tau": (0.5, 2),
        "w_hat[d]": "w",
    },
    hints=[
        "The posterior is the likelihood times the prior, over something that does not depend on w.",
        "Each density is a product of Gaussians, so minus its logarithm is a sum of squares, which is a squared norm.",
        "Gather the terms in w on one side. To take w out of a multiple of w, write that multiple with the identity I.",
    ],
)
steps.write("posterior", "||y - X w||^2/(2 sigma^2) + ||w||^2/(2 tau^2)", up_to_constant="w", weight=2)
steps.derivative("gradient", "-X^T (y - X w)/sigma^2 + w/tau^2", by="w")
steps.solve("weights", "(X^T X + (sigma^2/tau^2) I)^(-1) X^T y", unknown="w")
steps.misconception(
    "halves_dropped",
    "posterior",
    "||y - X w||^2/sigma^2 + ||w||^2/tau^2",
    "Both terms have lost the 2 of the Gaussian's exponent. A factor is not a constant that can be dropped.",
    "Take minus the logarithm of the density of a single weight.",
)
steps.misconception(
    "prior_left_out",
    "posterior",
    "||y - X w||^2/(2 sigma^2)",
    "This is the likelihood alone. The prior depends on w too.",
    "Write Bayes' rule first, and mark each factor that holds w.",
)

variance = exercise.formula(
    "tau_squared",
    "1/(2*lambda)",
    symbols={"lambda": (0, 5), "sigma": (0.5, 2)},
    hints=["Compare what multiplies the squared norm of w in your first step with what multiplies it in J."],
)
variance.misconception(
    "two_lost", "1/lambda", "The 2 of the Gaussian's exponent is lost.", "Put your answer back into the prior's term."
)
variance.misconception(
    "deviation_for_variance", "1/sqrt(2*lambda)", "That is τ, and the question asks for τ².", "Square it.", credit=0.5
)
