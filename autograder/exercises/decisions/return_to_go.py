"""Discounted returns-to-go, and the target that a Decision Transformer carries from step to step."""

from fractions import Fraction

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

to_go = Exercise("return-to-go", title="Return-to-go")


@to_go.reference(
    hints=[
        "Which entry can you write down without any arithmetic?",
        "Write out two neighbouring returns in full. One of them contains the other.",
        "An array made with np.zeros_like(rewards) holds whole numbers if the rewards do.",
    ],
)
def returns_to_go(rewards: np.ndarray, gamma: float) -> np.ndarray:
    # The definition itself: each return is its own weighted sum, with no recursion.
    discounts = float(gamma) ** np.arange(len(rewards))
    return np.array([rewards[t:] @ discounts[: len(rewards) - t] for t in range(len(rewards))])


returns_to_go.examples(
    ([1.0, 2.0, 8.0], 0.5),
    ([1.0, 0.0, 2.0, -1.0, 3.0], 0.9),
    ([1, 0, 2], 0.75),
    ([2.0, -1.0, 4.0], 1.0),
    ([3.0, 5.0, -2.0], 0.0),
    ([7.0], 0.9),
    ([1.0, 2.0, 3.0], 1e-200),
)


def _rewards(rng: Rng, length: int) -> np.ndarray:
    return rng.normal(1, 4, size=length).round(1)


def _gamma(rng: Rng) -> float:
    return round(rng.uniform(0.3, 0.99), 2)


@returns_to_go.cases("short episodes", weight=2)
def short(rng: Rng) -> Cases:
    for length in (2, 3, 3, 4, 5, 6, 8, 12):
        yield _rewards(rng, length), _gamma(rng)


@returns_to_go.cases("whole-number and sparse rewards")
def whole_numbers(rng: Rng) -> Cases:
    for length in (3, 5, 7):
        yield rng.integers(-5, 10, size=length), _gamma(rng)
    yield np.array([0, 0, 0, 0, 1]), _gamma(rng)
    yield np.zeros(3), _gamma(rng)


@returns_to_go.cases("a discount at or near 0 or 1, and a single step")
def limits(rng: Rng) -> Cases:
    for gamma in (0.0, 1.0, 0.001, 0.999):
        yield _rewards(rng, 5), gamma
    yield _rewards(rng, 1), _gamma(rng)


@returns_to_go.cases("long episodes and large rewards")
def long(rng: Rng) -> Cases:
    yield _rewards(rng, 500), 0.99
    yield _rewards(rng, 400), 0.1
    yield rng.uniform(1e5, 1e6, size=6).round(), _gamma(rng)


@returns_to_go.misconception(try_next="Change only the first reward. Which returns should change?")
def sums_the_past(rewards: np.ndarray, gamma: float) -> list[float]:
    """You accumulate forwards, so each entry holds the reward collected so far, not the reward still to come."""
    total, returns = 0.0, []
    for reward in rewards:
        total = reward + gamma * total
        returns.append(total)
    return returns


@returns_to_go.misconception(try_next="Should your last entry depend on rewards that are already past?")
def discounted_running_total(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Your entries are running totals from the start of the episode. A return-to-go looks ahead to its end."""
    return np.cumsum(rewards * gamma ** np.arange(len(rewards)))


@returns_to_go.misconception(try_next="Standing at the last step, how long must you wait for the last reward?")
def discounts_from_time_zero(rewards: np.ndarray, gamma: float) -> list[float]:
    """You discount each reward by its distance from the start of the episode, so only your first entry is right."""
    return [sum(gamma**k * rewards[k] for k in range(t, len(rewards))) for t in range(len(rewards))]


@returns_to_go.misconception(try_next="Try an episode with a single reward of 7. What is there to collect?")
def current_reward_left_out(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Your sums begin one step late: the return at step t leaves out the reward of step t."""
    returns = np.zeros(len(rewards))
    for t in reversed(range(len(rewards) - 1)):
        returns[t] = rewards[t + 1] + gamma * returns[t + 1]
    return returns


@returns_to_go.misconception(try_next="Set gamma to 0. Which rewards should still count?")
def current_reward_discounted(rewards: np.ndarray, gamma: float) -> list[float]:
    """You discount every reward once too often, including the one that arrives at once."""
    total, returns = 0.0, []
    for reward in rewards[::-1]:
        total = gamma * (reward + total)
        returns.append(total)
    return returns[::-1]


@returns_to_go.misconception(try_next="Print the dtype of your result for np.array([1, 0, 2]).", credit=0.75)
def truncated_to_integers(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Your method is right, but whole-number rewards give you an integer array, which cuts off the fractions."""
    total, returns = 0.0, np.zeros_like(rewards)
    for t in reversed(range(len(rewards))):
        total = rewards[t] + gamma * total
        returns[t] = total
    return returns


@returns_to_go.misconception(try_next="Print the dtype of your result for np.array([1, 0, 2]).", credit=0.75)
def truncated_at_every_step(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Your method is right, but with whole-number rewards you work in an integer array, so each step is cut short."""
    returns = rewards.copy()
    for t in reversed(range(len(rewards) - 1)):
        returns[t] = rewards[t] + gamma * returns[t + 1]
    return returns


@returns_to_go.misconception(try_next="Which of your entries equals the last reward? Which should?", credit=0.5)
def left_in_reverse_order(rewards: np.ndarray, gamma: float) -> list[float]:
    """Your returns are right, but they run from the last step to the first."""
    total, returns = 0.0, []
    for reward in rewards[::-1]:
        total = reward + gamma * total
        returns.append(total)
    return returns


@returns_to_go.misconception(try_next="Set gamma to 0. Which rewards should still count?")
def undiscounted(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """You add up the remaining rewards in full, as though gamma were always 1."""
    return np.cumsum(rewards[::-1])[::-1]


@returns_to_go.misconception(try_next="Print 0.1 ** 400. Can you reach each return without dividing?", credit=0.5)
def divides_by_discount(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Your algebra is right, but you divide by a power of gamma, which can be 0 or round to 0."""
    discounts = gamma ** np.arange(len(rewards))
    return np.array(np.cumsum((rewards * discounts)[::-1])[::-1] / discounts)


@to_go.reference(
    hints=[
        "Write the return at step t in terms of that step's reward and the return at step t + 1.",
        "You know two of the three quantities in that equation. Solve for the third.",
    ],
)
def next_target(target: float, reward: float, gamma: float) -> Fraction:
    return Fraction(target) / Fraction(gamma) - Fraction(reward) / Fraction(gamma)


next_target.examples(
    (10.0, 4.0, 0.5),
    (3.8593, 1.0, 0.9),
    (5.0, -1.0, 0.75),
    (6.0, 2.0, 1.0),
    (1.0, 3.0, 0.25),
    (3.0, 3.0, 0.9),
)


@next_target.cases("ordinary steps", weight=2)
def ordinary(rng: Rng) -> Cases:
    for _ in range(8):
        yield round(rng.uniform(5, 40), 1), round(rng.uniform(0.1, 5), 1), _gamma(rng)
    yield rng.integers(10, 30), rng.integers(1, 9), 0.8


@next_target.cases("penalties, zeros and targets already passed")
def signs(rng: Rng) -> Cases:
    small, large = np.sort(rng.uniform(1, 9, size=2)).round(2)
    for target, reward in ((large, -small), (-large, small), (small, large), (0, small), (large, 0), (small, small)):
        yield target, reward, _gamma(rng)


@next_target.cases("a discount of 1, or close to 0")
def extreme_discounts(rng: Rng) -> Cases:
    for gamma in (1.0, 1.0, 0.999, 0.01, 1e-6):
        yield *_rewards(rng, 2), gamma


@next_target.misconception(try_next="Feed it a return from the worked example. Do you get the following one?")
def not_rescaled(target: float, reward: float, gamma: float) -> float:
    """You take off the reward but ignore the discount. The remaining rewards are now one step nearer."""
    return target - reward


@next_target.misconception(try_next="With reward 0 the same prize is one step nearer. Is it worth more or less?")
def discounts_again(target: float, reward: float, gamma: float) -> float:
    """You discount what is left once more, as if the remaining rewards had moved further away."""
    return gamma * (target - reward)


@next_target.misconception(try_next="If the reward equals the target, what should be left to collect?")
def rescales_before_subtracting(target: float, reward: float, gamma: float) -> float:
    """You undo the discount before taking off the reward, but this step's reward was never discounted."""
    return target / gamma - reward


@next_target.misconception(try_next="After collecting a reward, is there more left to collect, or less?")
def steps_backwards(target: float, reward: float, gamma: float) -> float:
    """Your values match a step back in time: from a return to the one before it."""
    return reward + gamma * target


@next_target.misconception(try_next="Replay an episode that ends with a penalty. What is left before it?", credit=0.5)
def clipped_at_zero(target: float, reward: float, gamma: float) -> float:
    """You stop the target at 0, but a return-to-go can be negative."""
    return max((target - reward) / gamma, 0)


to_go.choice(
    "when_return_to_go_falls",
    right="d",
    wrong={
        "a": (
            "dips_need_a_penalty",
            "Try the rewards 5, 1, 1 in the explorer: the return falls at every step, and no reward is negative.",
        ),
        "b": (
            "always_falls",
            "Try the rewards 0, 0, 1 in the explorer: the return rises as the prize comes nearer.",
        ),
        "c": (
            "any_gain_lowers_it",
            "That holds only when γ = 1. Try the rewards 1, 100 with γ = 0.9: the return rises from 91 to 100.",
        ),
    },
)
