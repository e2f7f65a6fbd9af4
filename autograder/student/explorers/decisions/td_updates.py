"""The student's two updates closing in on their targets, and learning to walk beside a cliff."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...values import Array
from .. import BLUE, GREEN, INK, ORANGE, RED, Menu, Panel, Slider, Yours, explorer
from .lifetimes import mean_haul

OLD, REWARD, NEXT_Q, NEXT_ACTION, REPEATS = 3.0, 1.0, np.array([5.0, 2.0]), 1, 8
RULES = {"q_learning": ("Q-learning", "o-"), "sarsa": ("SARSA", "s--")}
ENDINGS = ("goes on", "ends here")

WIDTH, HEIGHT = 8, 4
START, GOAL = (0, 0), (WIDTH - 1, 0)
MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))
EXPLORATION, CLIFF_STEP, CLIFF_GAMMA = 0.1, 0.3, 0.99
MOST_MOVES, SNAPSHOT_EVERY = 6000, 500

Cell = tuple[int, int]


class Snapshot(NamedTuple):
    route: list[Cell]
    falls: int


def _update(yours: Yours, rule: str, q: float, reward: float, next_q: Array, action: int, *settings: Any) -> Any:
    taken = (action,) if rule == "sarsa" else ()
    return yours(rule, q, reward, next_q, *taken, *settings)


def _move(cell: Cell, action: int) -> tuple[Cell, bool]:
    """Where the agent lands, and whether it fell on the way."""
    x = min(max(cell[0] + MOVES[action][0], 0), WIDTH - 1)
    y = min(max(cell[1] + MOVES[action][1], 0), HEIGHT - 1)
    fell = y == 0 and 0 < x < WIDTH - 1
    return (START if fell else (x, y)), fell


def _greedy_route(values: Array) -> list[Cell]:
    route = [START]
    while route[-1] != GOAL and route[-1] not in route[:-1]:
        route.append(_move(route[-1], int(values[route[-1]].argmax()))[0])
    return route


def _train(yours: Yours, rule: str) -> list[Snapshot]:
    rng = np.random.default_rng(0)
    values = np.zeros((WIDTH, HEIGHT, len(MOVES)))
    values[GOAL] = -1000  # never read by an update that respects `done`

    def choose(cell: Cell) -> int:
        return int(rng.integers(len(MOVES)) if rng.random() < EXPLORATION else values[cell].argmax())

    snapshots, cell, action, falls = [], START, choose(START), 0
    for moves in range(1, MOST_MOVES + 1):
        landed, fell = _move(cell, action)
        following, done = choose(landed), landed == GOAL
        old, reward = values[cell].item(action), -100.0 if fell else -1.0
        new = _update(yours, rule, old, reward, values[landed], following, CLIFF_STEP, CLIFF_GAMMA, done)
        if new is None:
            return []
        values[cell][action] = new
        cell, action = (START, choose(START)) if done else (landed, following)
        falls += fell
        if moves % SNAPSHOT_EVERY == 0:
            snapshots.append(Snapshot(_greedy_route(values), falls))
    return snapshots


def _draw_cliff(yours: Yours, cliff: Axes, moves: int) -> str:
    cliff.fill_between([0.5, WIDTH - 1.5], -0.5, 0.5, color=RED, alpha=0.3, lw=0)
    for x, word in ((0, "start"), ((WIDTH - 1) / 2, "cliff"), (WIDTH - 1, "goal")):
        cliff.text(x, -0.35, word, ha="center")
    cliff.plot([0, 0, WIDTH - 1, WIDTH - 1], [0, 1, 1, 0], color=INK, lw=9, alpha=0.3, label="shortest route")
    words = f"The shortest route past the cliff takes {WIDTH + 1} moves."
    for (rule, (name, style)), offset in zip(RULES.items(), (0, 0.12), strict=True):
        if snapshots := yours.remember(rule, partial(_train, yours, rule)):
            route, falls = snapshots[moves // SNAPSHOT_EVERY - 1]
            cliff.plot(*(np.array(route) + offset).T, style, color=ORANGE, ms=5, label=f"your {name}")
            outcome = f"takes {len(route) - 1}" if route[-1] == GOAL else "does not reach the goal"
            words += f" Your {name} fell {falls} times while learning, and its greedy route {outcome}."
    cliff.set(xlim=(-0.5, WIDTH - 0.5), ylim=(-0.5, HEIGHT + 0.4), yticks=range(HEIGHT))
    cliff.legend(loc="upper left", ncols=2)
    return words


def _draw_targets(yours: Yours, line: Axes, step: float, gamma: float, done: bool) -> str:
    best, taken = (mean_haul(np.array([REWARD] if done else [REWARD, prize]), gamma)[0] for prize in NEXT_Q)
    words = ""
    line.axhline(best, color=BLUE, label="best action next")
    line.axhline(taken, color=GREEN, ls=":", lw=2, label="action 1 next")
    line.plot(0, OLD, "D", color=INK, ms=9)
    for rule, (name, style) in RULES.items():
        path = [OLD]
        for _ in range(REPEATS):
            new = _update(yours, rule, path[-1], REWARD, NEXT_Q, NEXT_ACTION, step, gamma, done)
            if new is not None:
                path.append(new)
        if len(path) > 1:
            line.plot(path, style, color=ORANGE, ms=5, label=f"your {name}")
            words += f" Your {name} goes to {path[1]:.2f} and on to {path[-1]:.2f}."
    line.set(xlim=(-0.3, REPEATS + 0.3), ylim=(0, 8))
    line.legend(loc="upper left", ncols=2)
    return (
        f"From the old value {OLD:g}, Q-learning should close in on about {best:.1f}, the simulated worth of taking "
        f"the best action next, and SARSA on about {taken:.1f}, that of taking action 1.{words}"
    )


@explorer(
    "Two agents explore equally often beside a cliff. Which learns the shorter route, and which falls off more?",
    [Panel("updates", "action value", "The worked example, repeated"), Panel("column", "row", "The cliff walk")],
    step=Slider("example: step size", 0.05, 1, 0.5, 0.05),
    gamma=Slider("example: discount γ", 0, 1, 0.9, 0.05),
    episode=Menu("example: the episode", ENDINGS),
    moves=Slider("cliff walk: moves made", SNAPSHOT_EVERY, MOST_MOVES, MOST_MOVES, SNAPSHOT_EVERY),
)
def draw(yours: Yours, line: Axes, cliff: Axes, step: float, gamma: float, episode: str, moves: int) -> str:
    return f"{_draw_targets(yours, line, step, gamma, episode == ENDINGS[1])} {_draw_cliff(yours, cliff, moves)}"
