"""The chance of drawing only red balls from an urn, without replacement."""

import math
from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng

urn = Exercise("urn", title="Drawing from an urn")


@urn.reference(
    atol=1e-40,
    hints=[
        "Follow the all-red path of the tree. What is in the urn just before the second draw? And the third?",
        "Each draw contributes one conditional probability. The product rule says how to combine them.",
    ],
)
def p_all_red(red: int, blue: int, draws: int) -> Fraction:
    # Count handfuls: every subset of this size is equally likely.
    return Fraction(math.comb(red, draws), math.comb(red + blue, draws))


p_all_red.examples((3, 7, 2), (4, 1, 3), (3, 1, 1), (2, 3, 3), (5, 0, 5), (2, 2, 0), (0, 4, 2), (1, 3, 4))


@p_all_red.cases("small urns", weight=2)
def small(rng: Rng) -> Cases:
    for draws in (1, 2, 2, 3, 3, 4, 5, 6):
        yield draws + rng.integers(1, 9), rng.integers(1, 12), draws


@p_all_red.cases("no draws, one colour only, and running out of red")
def edges(rng: Rng) -> Cases:
    for _ in range(2):
        red, blue = rng.integers(3, 10, size=2)
        yield from ((red, blue, draws) for draws in (0, red, red + 1, red + blue))
    yield from ((red, 0, red), (0, blue, 2), (0, blue, 0), (1, 0, 1))


@p_all_red.cases("large urns and many draws")
def large(rng: Rng) -> Cases:
    yield rng.integers(500, 1000), rng.integers(500, 1000), 30
    yield rng.integers(900, 1000), rng.integers(2, 9), 400
    yield rng.integers(5, 10), 1000, 5
    yield 1000, 1, rng.integers(300, 400)  # few enough for a recursive answer


@p_all_red.misconception(try_next="With one red ball in the urn, what is the chance of drawing two?")
def with_replacement(red: int, blue: int, draws: int) -> float:
    """Your values match an urn in which each ball is put back, so that every draw has the same chance."""
    return (red / (red + blue)) ** draws


@p_all_red.misconception(try_next="Try an urn with no blue balls. What must the answer be?")
def only_red_falls(red: int, blue: int, draws: int) -> float:
    """Your count of red balls falls with each draw, but the number of balls in the urn does not."""
    return math.prod((red - taken) / (red + blue) for taken in range(draws))


@p_all_red.misconception(try_next="With one red ball in the urn, what is the chance of drawing two?")
def only_total_falls(red: int, blue: int, draws: int) -> float:
    """Your urn gets emptier with each draw, but its count of red balls stays the same."""
    return math.prod(red / (red + blue - taken) for taken in range(draws))


@p_all_red.misconception(try_next="Can two reds in a row be more likely than one?")
def factors_added(red: int, blue: int, draws: int) -> float:
    """You add the chances of the draws. Adding is for alternatives, and here all of the events must happen."""
    return sum((red - taken) / (red + blue - taken) for taken in range(draws))


@p_all_red.misconception(try_next="Work out a single draw by hand. How many balls have left the urn before it?")
def counts_fall_too_early(red: int, blue: int, draws: int) -> float:
    """You take a red ball out of the urn before the first draw is made."""
    return math.prod((red - taken) / (red + blue - taken) for taken in range(1, draws + 1))


@p_all_red.misconception(try_next="Try one draw, then three. Should the answers be the same?")
def always_two_draws(red: int, blue: int, draws: int) -> float:
    """Your values are those for two draws, whatever `draws` is."""
    return red / (red + blue) * (red - 1) / (red + blue - 1)


urn.choice(
    "chance_second_ball_is_red",
    right="a",
    wrong={
        "b": (
            "assumes_first_was_red",
            "That is the chance given a red first ball. Unseen, it may have been blue: add up both branches.",
        ),
        "c": (
            "assumes_first_was_blue",
            "That is the chance given a blue first ball, which is likely but not certain: add up both branches.",
        ),
        "d": (
            "joint_for_marginal",
            "That is the chance that both are red. The second ball can also be red after a blue one.",
        ),
    },
)
