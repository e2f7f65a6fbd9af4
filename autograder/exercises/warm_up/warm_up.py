"""Practice with NumPy and with `check`. No points depend on it."""

from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng
from autograder.student.values import Array

warm_up = Exercise("warm-up", title="A first function")


@warm_up.reference(
    hints=[
        "`values > threshold` is an array of True and False, and in arithmetic those count as 1 and 0.",
        "What is the mean of an array of ones and zeros?",
    ]
)
def share_above(values: Array, threshold: float) -> Fraction:
    return Fraction(len([value for value in values.tolist() if value > threshold]), len(values))


share_above.examples(([3, 8, 1, 9], 2), ([1, 2, 2, 5], 2), ([-1.5, 0.5, -4.0], -2), ([7], 7))


@share_above.cases("small arrays, with ties")
def small(rng: Rng) -> Cases:
    for length in range(3, 12):
        values = rng.integers(-3, 4, length)
        yield values, int(values[0])


@share_above.misconception(try_next="How many values were there in all?")
def count_for_share(values: Array, threshold: float) -> float:
    """You return how many values are above the threshold, and the task asks for their share."""
    return float((values > threshold).sum())


@share_above.misconception(try_next="Is 7 above 7?")
def ties_counted(values: Array, threshold: float) -> float:
    """You also count the values that equal the threshold."""
    return float((values >= threshold).mean())


warm_up.choice(
    "what_a_mask_keeps",
    right="b",
    wrong={
        "a": ("mask_for_values", "That is the mask itself. Inside square brackets, it picks values out."),
        "c": ("places_for_values", "Those are the places of the values that are kept, and not the values."),
        "d": ("mask_zeroes_the_rest", "A mask drops the other values, so the result is shorter."),
    },
)
