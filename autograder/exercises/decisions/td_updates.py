"""The Q-learning and SARSA updates of one action value."""

from fractions import Fraction
from typing import Any

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

td = Exercise("td-updates", title="Q-learning and SARSA")


def _blend(q: float, reward: float, future: float, step: float, gamma: float, done: bool) -> Fraction:
    # The update as an exact weighted sum of its three inputs.
    weights = 1 - Fraction(step), Fraction(step), Fraction(step) * Fraction(gamma) * (not done)
    return sum((w * Fraction(value) for w, value in zip(weights, (q, reward, future), strict=True)), Fraction())


@td.reference(
    hints=[
        "Build the target first: what this step paid, plus what you now expect from the rest of the episode.",
        "Q-learning supposes that the best action comes next. It needs that action's value, not its index.",
        "With step 0 your result should be q, and with step 1 it should be the target, even when done is true.",
    ],
)
def q_learning(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> Fraction:
    return max(_blend(q, reward, future, step, gamma, done) for future in next_q.tolist())


@td.reference(
    hints=[
        "Only the target differs from Q-learning.",
        "next_action is a position in next_q. SARSA uses the value there, whether or not it is the best.",
    ],
)
def sarsa(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> Fraction:
    return _blend(q, reward, next_q[next_action].item(), step, gamma, done)


def _without_action(cases: Cases) -> Cases:
    return (case[:3] + case[4:] for case in cases)


_EXAMPLES = (
    (4.0, 1.0, [2.0, 10.0, 6.0], 2, 0.25, 0.5, False),
    (3.0, 1.0, [5.0, 2.0], 1, 0.5, 0.9, False),
    (4.0, 2.0, [8.0, 6.0], 1, 0.25, 0.5, True),
    (-1.0, -2.0, [-8.0, -4.0, -6.0], 0, 0.25, 0.5, False),
    (2.0, 3.0, [4.0, 4.0], 1, 1.0, 1.0, False),
    (2.0, 6.0, [7.0], 0, 0.75, 0.0, False),
    (5.0, 1.0, [0.0, 9.0], 0, 0.0, 0.9, False),
)
sarsa.examples(*_EXAMPLES)
q_learning.examples(*_without_action(_EXAMPLES))


def _draw(rng: Rng, **fixed: Any) -> tuple[Any, ...]:
    next_q = fixed.pop("next_q", rng.normal(3, 6, size=rng.integers(2, 6)).round(1))
    drawn = {
        "q": round(rng.normal(0, 6), 1),
        "reward": round(rng.normal(0, 4), 1),
        "next_q": next_q,
        "next_action": rng.integers(len(next_q)),
        "step": round(rng.uniform(0.05, 0.95), 2),
        "gamma": round(rng.uniform(0.3, 0.99), 2),
        "done": False,
    }
    return tuple((drawn | fixed).values())


def _within(rng: Rng) -> Cases:
    for _ in range(6):
        yield _draw(rng)
    for action, best in ((0, 3), (3, 0), (1, 2)):
        yield _draw(rng, next_q=rng.uniform(1, 5, size=4).round(1) + 6 * (np.arange(4) == best), next_action=action)


def _endings(rng: Rng) -> Cases:
    for done in (True, True, True, True, False):
        yield _draw(rng, done=done)
    yield _draw(rng, next_q=np.array([2.0, 7.5]), next_action=0)


def _unusual_values(rng: Rng) -> Cases:
    yield _draw(rng, next_q=-np.sort(rng.uniform(1, 20, size=3)).round(1), next_action=2)
    yield _draw(rng, next_q=np.array([6.5, -1.0, 6.5]), next_action=2)
    yield _draw(rng, next_q=rng.normal(0, 6, size=1).round(1))
    yield _draw(rng, q=3, reward=-1, next_q=rng.integers(-9, 10, size=4))
    yield _draw(rng, next_q=rng.normal(0, 1e6, size=200).round())
    yield _draw(rng, q=0.0, reward=0.0)


def _limits(rng: Rng) -> Cases:
    for end in (0.0, 1.0):
        yield _draw(rng, step=end)
        yield _draw(rng, gamma=end)
        yield _draw(rng, gamma=end, done=True)
    yield _draw(rng, step=1.0, gamma=1.0, next_q=np.array([-3.0, 8.0]), next_action=0)


def _add_group(label: str, weight: float, generate: Any) -> None:
    sarsa.cases(label, weight)(generate)
    q_learning.cases(label, weight)(lambda rng: _without_action(generate(rng)))


_add_group("steps within an episode", 2, _within)
_add_group("steps that may end the episode", 2, _endings)
_add_group("negative, tied, whole-number and very large values", 1, _unusual_values)
_add_group("a step size or discount of 0 or 1", 1, _limits)


@q_learning.misconception(try_next="Add a terrible third action to next_q. Should a greedy learner care?")
def averages_next_values(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your target averages over the next actions. That values a policy that acts at random, not a greedy one."""
    target = reward if done else reward + gamma * np.mean(next_q)
    return float(q + step * (target - q))


@q_learning.misconception(try_next="Multiply next_q by 100. Should your result change?")
def argmax_for_max(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your target uses the position of the best next action where it needs that action's value."""
    target = reward if done else reward + gamma * np.argmax(next_q)
    return float(q + step * (target - q))


@q_learning.misconception(try_next="Set gamma to 0. Should next_q still matter?")
def no_discount(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your target counts the next state's value in full, as though gamma were always 1."""
    target = reward if done else reward + max(next_q)
    return q + step * (target - q)


@q_learning.misconception(try_next="Choose a q that already equals the target. Should it move?")
def old_value_not_subtracted(
    q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool
) -> float:
    """You add a share of the whole target to q, not of the gap between them, so repeated updates never settle."""
    target = reward if done else reward + gamma * max(next_q)
    return q + step * target


@q_learning.misconception(try_next="Once the episode is over, how much reward is still to come?")
def ignores_done(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your target counts the next state's value even when the episode has ended."""
    return float(q + step * (reward + gamma * max(next_q) - q))


@q_learning.misconception(try_next="Set step to 0 and done to True. Should q move?", credit=0.5)
def jumps_to_final_reward(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """On the last step you return the reward itself. Ending an episode changes the target, not how far q moves."""
    if done:
        return reward
    return float(q + step * (reward + gamma * max(next_q) - q))


@q_learning.misconception(try_next="Set step to 0. What should come back?")
def returns_target(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """You return the target, so one experience wipes out all that was learnt before it."""
    return reward if done else reward + gamma * max(next_q)


@q_learning.misconception(try_next="Set step to 0.01. Should the result lie near q or near the target?")
def weights_reversed(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your step is the share of the old value that is kept, so a smaller step learns faster."""
    target = reward if done else reward + gamma * max(next_q)
    return step * q + (1 - step) * target


@q_learning.misconception(try_next="What is the best value in (-8, -4, -6)?", credit=0.5)
def best_starts_at_zero(q: float, reward: float, next_q: np.ndarray, step: float, gamma: float, done: bool) -> float:
    """Your best next value is never below 0, even when every action has a negative value."""
    best = 0.0
    for value in next_q:
        best = max(best, value)
    target = reward if done else reward + gamma * best
    return q + step * (target - q)


@sarsa.misconception(try_next="Change next_action and nothing else. Should your result change?")
def uses_best_action(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """Your values match Q-learning: the target uses the best next action, whichever one the agent takes."""
    target = reward if done else reward + gamma * max(next_q)
    return q + step * (target - q)


@sarsa.misconception(try_next="Multiply next_q by 100. Should your result change?")
def action_for_its_value(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """Your target uses the number of the next action where it needs that action's value."""
    target = reward if done else reward + gamma * next_action
    return q + step * (target - q)


@sarsa.misconception(try_next="Set gamma to 0. Should next_q still matter?")
def sarsa_no_discount(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """Your target counts the next action's value in full, as though gamma were always 1."""
    target = reward if done else reward + next_q[next_action]
    return q + step * (target - q)


@sarsa.misconception(try_next="Choose a q that already equals the target. Should it move?")
def sarsa_old_value_not_subtracted(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """You add a share of the whole target to q, not of the gap between them, so repeated updates never settle."""
    target = reward if done else reward + gamma * next_q[next_action]
    return q + step * target


@sarsa.misconception(try_next="Once the episode is over, how much reward is still to come?")
def sarsa_ignores_done(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """Your target counts the next action's value even when the episode has ended."""
    return float(q + step * (reward + gamma * next_q[next_action] - q))


@sarsa.misconception(try_next="Set step to 0 and done to True. Should q move?", credit=0.5)
def sarsa_jumps_to_final_reward(
    q: float, reward: float, next_q: np.ndarray, next_action: int, step: float, gamma: float, done: bool
) -> float:
    """On the last step you return the reward itself. Ending an episode changes the target, not how far q moves."""
    if done:
        return reward
    return float(q + step * (reward + gamma * next_q[next_action] - q))


td.choice(
    "why_q_learning_falls_more",
    right="b",
    wrong={
        "a": (
            "q_learning_explores_more",
            "Both agents act at random equally often. Compare what one random step costs on each of their routes.",
        ),
        "c": (
            "falls_mean_unconverged",
            "More training does not help: with perfect values it would still walk the edge, and still slip at random.",
        ),
        "d": (
            "sarsa_is_optimal",
            "With no random steps the edge route is the best one, and Q-learning finds it. SARSA's route is longer.",
        ),
    },
)
