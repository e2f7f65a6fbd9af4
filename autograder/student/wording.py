"""Values, written so that a person can read them in a sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .values import Opaque, Table

_MOST_ITEMS = 12
_MOST_CHARACTERS = 60
_MOST_SHOWN = 1000


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, np.generic):
        return show(value.item(), digits)
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, str) and len(value) > _MOST_CHARACTERS:
        return f"{value[:_MOST_CHARACTERS]!r}… ({len(value):,} characters)"
    if isinstance(value, list | np.ndarray):
        if len(value) > _MOST_ITEMS:
            return f"[{', '.join(show(item, digits) for item in value[:4])}, … {len(value):,} in all]"
        return f"[{', '.join(show(item, digits) for item in value)}]"
    if isinstance(value, dict):
        entries = [f"{show(key)}: {show(item, digits)}" for key, item in list(value.items())[:_MOST_ITEMS]]
        return "{" + ", ".join(entries) + (", …}" if len(value) > _MOST_ITEMS else "}")
    if isinstance(value, Table):
        if value.columns is None:
            return f"Series({show(value.data[0], digits)})"
        return f"DataFrame({show(dict(zip(map(str, value.columns), value.data, strict=True)), digits)})"
    return f"<{value.type_name}>" if isinstance(value, Opaque) else repr(value)


def show_apart(got: Any, want: Any) -> tuple[str, str]:
    """Both values, with as few digits as tell them apart."""
    digits = next((n for n in (4, 6, 9) if show(got, n) != show(want, n)), 15)
    return show(got, digits)[:_MOST_SHOWN], show(want, digits)


def show_call(name: str, parameters: Sequence[str], arguments: Sequence[Any]) -> str:
    given = (f"{parameter}={show(value, 10)}" for parameter, value in zip(parameters, arguments, strict=True))
    return f"{name}({', '.join(given)})"


def describe(value: Any) -> str:
    """The form of a value, without its contents."""
    if isinstance(value, np.ndarray):
        return _count(len(value), "number") if value.ndim == 1 else f"an array of shape {value.shape}"
    if isinstance(value, list):
        return _count(len(value), "value")
    if isinstance(value, dict):
        return f"a dictionary with the keys {show(list(value))}"
    if isinstance(value, Table):
        kind = "a Series with" if value.columns is None else f"a DataFrame with the columns {show(value.columns)} and"
        return f"{kind} the index {show(value.index)}"
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name}"
    if isinstance(value, bool):
        return "True or False"
    return "None" if value is None else "text" if isinstance(value, str) else "a single number"


def _count(size: int, noun: str) -> str:
    return f"a sequence of {size:,} {noun}{'' if size == 1 else 's'}"
