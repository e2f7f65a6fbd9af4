"""The derivation of `ar1-forecast`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("ar1-forecast", title="Forecasting an AR(1)")

steps = exercise.derivation(
    "forecast_steps",
    symbols={"c": (-3, 3), "phi": (-1, 1), "sigma": (0.5, 3), "y_T": (-5, 5), "h": range(1, 9)},
    hints=[
        "Write out the first three means, each from the one before, and look for the pattern. Then the variances.",
        "For r other than 1, the sum 1 + r + … + r^(h−1) is (1 − r^h)/(1 − r).",
        "What becomes of a high power of a number between −1 and 1?",
    ],
)
steps.write("mean", "c*(1 - phi^h)/(1 - phi) + phi^h*y_T", without="sum")
steps.limit("far_mean", "c/(1 - phi)", of="h", to="inf")
steps.write("variance", "sigma^2*(1 - phi^(2*h))/(1 - phi^2)", without="sum")
steps.limit("far_variance", "sigma^2/(1 - phi^2)", of="h", to="inf")
steps.misconception(
    "shocks_weighted_by_phi",
    "variance",
    "sigma^2*(1 - phi^h)/(1 - phi)",
    "Each step multiplies the variance by the square of φ, and not by φ.",
    "Work out the variance two steps ahead for φ = −0.5.",
)
steps.misconception(
    "intercept_added_once",
    "mean",
    "c + phi^h*y_T",
    "The intercept is added at every step, and each of those additions then fades like the rest.",
    "Work out the mean two steps ahead by hand.",
)
