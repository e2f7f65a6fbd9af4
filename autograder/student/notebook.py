"""Where the kit is running."""

import os
import sys
from collections.abc import Collection
from typing import Any


def nbgrader_step() -> str | None:
    """'autograde' or 'validate' while nbgrader or the sandbox runs the notebook, else None."""
    return os.environ.get("NBGRADER_EXECUTION")


def callers_namespace() -> dict[str, Any]:
    """The variables of the notebook that called the function that calls this one."""
    return sys._getframe(2).f_globals


def answer_name(answer: Any, namespace: dict[str, Any], known: Collection[str]) -> str:
    """An answer is given as the function itself or as its name in quotes."""
    if isinstance(answer, str):
        names = [answer]
    else:
        bound = [name for name in known if name in namespace and namespace[name] is answer]
        names = sorted(bound, key=lambda name: name != getattr(answer, "__name__", None))
    if names and names[0] in known:
        return names[0]
    label = answer if isinstance(answer, str) else getattr(answer, "__name__", "this value")
    raise ValueError(f"No exercise asks for {label!r}. Pass the function itself, or the answer's name in quotes.")
