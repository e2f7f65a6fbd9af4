"""A fast, confined autograder for nbgrader courses that explains every lost point.

The public names load on first use: the sandbox imports this package too, and must never hold the judge.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.course.in_kernel import score
    from autograder.integrations.hub.services import configure_hub
    from autograder.integrations.nbgrader.plugin import configure
    from autograder.judge.cases import call
    from autograder.judge.exercise import Exercise
    from autograder.judge.ready_made import (
        any_order,
        estimates,
        predictions,
        same_distribution,
        same_plot,
        same_table,
        up_to_labels,
        up_to_scale,
        up_to_sign,
    )
    from autograder.reports.explorer import explore_class

__version__ = "0.2.0"
__all__ = [
    "Exercise",
    "any_order",
    "call",
    "configure",
    "configure_hub",
    "estimates",
    "explore_class",
    "predictions",
    "same_distribution",
    "same_plot",
    "same_table",
    "score",
    "up_to_labels",
    "up_to_scale",
    "up_to_sign",
]

_HOMES = {
    "Exercise": "autograder.judge.exercise",
    "call": "autograder.judge.cases",
    **dict.fromkeys(("any_order", "up_to_sign", "up_to_scale", "up_to_labels"), "autograder.judge.ready_made"),
    **dict.fromkeys(("same_table", "same_distribution", "same_plot"), "autograder.judge.ready_made"),
    **dict.fromkeys(("predictions", "estimates"), "autograder.judge.ready_made"),
    "score": "autograder.course.in_kernel",
    "kit_file": "autograder.course.in_kernel",
    "configure": "autograder.integrations.nbgrader.plugin",
    "configure_hub": "autograder.integrations.hub.services",
    "explore_class": "autograder.reports.explorer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
