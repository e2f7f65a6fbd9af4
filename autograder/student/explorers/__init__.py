"""Interactive pictures that run the student's own functions. Each is a drawing function and its controls."""

from importlib import import_module
from pathlib import Path

from ..notebook import callers_namespace, nbgrader_step
from .model import BLUE, GREEN, INK, ORANGE, PURPLE, RED, SKY, Explorer, Menu, Panel, Slider, Text, explorer, listed
from .yours import Yours

__all__ = [
    "BLUE",
    "GREEN",
    "INK",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "Explorer",
    "Menu",
    "Panel",
    "Slider",
    "Text",
    "Yours",
    "built_in",
    "explore",
    "explorer",
    "listed",
]


def built_in(exercise: str) -> Explorer:
    name = exercise.replace("-", "_")
    for path in Path(__file__).parent.glob(f"*/{name}.py"):
        found: Explorer = import_module(f"{__name__}.{path.parent.name}.{name}").draw
        return found
    raise ValueError(f"There is no explorer for {exercise!r}.")


def explore(which: str | Explorer) -> None:
    """Show an explorer, given its exercise's id or the explorer itself. It does nothing during grading."""
    if nbgrader_step() is None:
        from .widget import View

        View(built_in(which) if isinstance(which, str) else which, callers_namespace()).show()
