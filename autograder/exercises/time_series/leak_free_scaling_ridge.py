"""A further question for `leak-free-scaling`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

scaling = Exercise("leak-free-scaling", title="Scaling without a leak")

scaling.choice(
    "why_leak_moves_ridge",
    right="a",
    wrong={
        "b": (
            "leaked_mean_moves_ridge",
            "The intercept is not penalised, so it absorbs any shift. Leak only the mean, and the error stays as it"
            " was. Ask what dividing by a larger s does to the squared errors, beside a penalty that stays the same.",
        ),
        "c": (
            "leak_adds_training_rows",
            "Both regressions are fitted to the same training rows. Only two numbers leak, the mean and the standard"
            " deviation. Ask which of them the penalty can feel.",
        ),
        "d": (
            "errors_in_different_units",
            "Each error is multiplied by its own pipeline's s, so both are in the original units. The two fitted"
            " slopes really do differ.",
        ),
    },
)
