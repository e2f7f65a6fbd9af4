"""The student's returns against a simulation, and their target replayed to the end of the episode."""

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, SKY, Panel, Slider, Text, Yours, explorer, listed
from .lifetimes import LONGEST, mean_haul

LARGEST = 1000


def _read(text: str) -> Array:
    try:
        rewards = np.array(text.replace("−", "-").replace(",", " ").split(), dtype=float)
    except ValueError:
        raise ValueError("Type numbers, separated by commas.") from None
    if not 0 < len(rewards) <= LONGEST:
        raise ValueError(f"Type from 1 to {LONGEST} rewards, not {len(rewards)}.")
    if not (np.abs(rewards) <= LARGEST).all():
        raise ValueError(f"Keep each reward between −{LARGEST} and {LARGEST}.")
    # Whole numbers stay integers, as they would in `np.array([1, 0, 2])`.
    return rewards if (rewards % 1).any() else rewards.astype(int)


def _replay(yours: Yours, first: float, rewards: Array, gamma: float) -> list[float]:
    targets = [first]
    for reward in rewards.tolist():
        target = yours("next_target", targets[-1], reward, gamma)
        if target is None:
            return []
        targets.append(target)
    return targets


@explorer(
    "Can you choose rewards, none of them negative, for which the return-to-go both rises and falls?",
    [Panel("step", "reward", "Looking ahead from each step"), Panel("step", "target", "Replaying the episode")],
    typed=Text("rewards", "1, 0, 2, -1, 3"),
    gamma=Slider("discount γ", 0.5, 1, 0.9, 0.01),
)
def draw(yours: Yours, ahead: Axes, replay: Axes, typed: str, gamma: float) -> str:
    try:
        rewards = _read(typed)
    except ValueError as problem:
        ahead.text(0.5, 0.5, str(problem), ha="center", transform=ahead.transAxes)
        return str(problem)
    steps = np.arange(len(rewards) + 1)
    truth = mean_haul(rewards, gamma)
    ahead.vlines(steps[:-1], 0, rewards, color=SKY, lw=min(14, 150 / len(steps)), alpha=0.6, label="reward")
    for ax in (ahead, replay):
        ax.axhline(0, color=INK, lw=0.6)
        ax.plot(truth, "o", color=BLUE, mfc="none", ms=11, mew=1.5, label="simulated return")
    replay.plot(steps[-1], 0, "*", color=GREEN, ms=16, label="nothing left")
    words = (
        f"Agents that survive each step with chance {gamma:g} collect about {truth[0]:.1f} from step 0 on average; "
        "the rings show this for every starting step."
    )
    returns = yours("returns_to_go", rewards, gamma, like=truth)
    if returns is not None:
        ahead.plot(returns, "s-", color=ORANGE, ms=5, label="your returns")
        words += f" Your returns begin {listed(returns[:5])}, and should pass through the rings."
        if targets := _replay(yours, float(returns[0]), rewards, gamma):
            replay.plot(targets, "s-", color=ORANGE, ms=5, label="your target")
            words += f" Replayed from there, your target ends at {round(targets[-1], 2) + 0:.2f}; it should end at 0."
    shown = np.concatenate([rewards, truth, [0]])
    span = np.ptp(shown) or 1
    for ax in (ahead, replay):
        ax.set(xlim=(-0.5, steps[-1] + 0.5), ylim=(shown.min() - 0.1 * span, shown.max() + 0.4 * span))
        ax.set_xticks(steps[:: 1 + len(steps) // 8])
        ax.legend(loc="upper left", ncols=2)
    return words
