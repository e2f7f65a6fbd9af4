"""Values, written so that a person can read them in a sentence."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .conforming import in_order
from .values.building import fresh
from .values.reading import as_float
from .values.types import (
    Cells,
    Duration,
    Interval,
    Keywords,
    Labels,
    Missing,
    Moment,
    Opaque,
    Period,
    Raised,
    Recipe,
    Table,
    rows,
)

_MOST_ITEMS = 12
_MOST_CHARACTERS = 60
_MOST_SHOWN = 1000


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, np.generic):
        return show(value.item(), digits)
    if isinstance(value, float | complex):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, str | bytes) and len(value) > _MOST_CHARACTERS:
        return f"{value[:_MOST_CHARACTERS]!r}… ({len(value):,} characters)"
    if isinstance(value, list | tuple | np.ndarray | Cells | Labels):
        items = _listed(value.items if isinstance(value, Labels) else value, digits)
        return f"({items}{',' * (len(value) == 1)})" if isinstance(value, tuple) else f"[{items}]"
    if isinstance(value, set | frozenset):
        return f"{{{_listed(in_order(value), digits)}}}" if value else "set()"
    if isinstance(value, dict):
        return _pairs(list(value), list(value.values()), digits)
    if isinstance(value, Table):
        return _table(value, digits)
    text = _single(value, digits)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _listed(items: Any, digits: int) -> str:
    if len(items) > _MOST_ITEMS:
        first = items[:4] if not isinstance(items, Cells) else rows(items)[:4]
        return f"{', '.join(show(item, digits) for item in first)}, … {len(items):,} in all"
    return ", ".join(show(item, digits) for item in rows(items))


def _pairs(keys: list[Any], items: list[Any], digits: int) -> str:
    entries = [f"{show(key)}: {show(item, digits)}" for key, item in zip(keys[:_MOST_ITEMS], items, strict=False)]
    return "{" + ", ".join(entries) + (", …}" if len(keys) > _MOST_ITEMS else "}")


def _table(table: Table, digits: int) -> str:
    first = table.index.levels[0]
    numbered = len(table.index.levels) == 1 and isinstance(first, np.ndarray) and (first == np.arange(len(first))).all()
    index = "" if numbered else f", index={show(table.index)}"
    if table.columns is None:
        return f"Series({show(table.data[0], digits)}{index})"
    return f"DataFrame({_pairs(table.columns.items, table.data, digits)}{index})"


def _single(value: Any, digits: int) -> str:
    if isinstance(value, int) and value.bit_length() > 14_000:  # Python refuses to print these
        return f"{hex(value)[:20]}…{hex(value)[-20:]}"
    if isinstance(value, Moment | Duration | Period):
        try:
            made = fresh(value)
            return str(np.datetime_as_string(made, "auto") if isinstance(made, np.datetime64) else made)
        except (ValueError, KeyError, OverflowError, ImportError, TypeError):
            return repr(value)
    if isinstance(value, Interval):
        left, right = value.closed in ("left", "both"), value.closed in ("right", "both")
        return f"{'(['[left]}{show(value.left, digits)}, {show(value.right, digits)}{')]'[right]}"
    if isinstance(value, Fraction):
        return f"{_single(value.numerator, digits)}/{_single(value.denominator, digits)}"
    match value:
        case Opaque(name) | Missing(name):
            return f"<{name}>"
        case Raised(name):
            return f"raises {name}"
        case Recipe(label):
            return label
    return str(value) if isinstance(value, Decimal | dt.time) else repr(value)


def show_apart(got: Any, want: Any) -> tuple[str, str]:
    """Both values, with as few digits as tell them apart. Long text or numbers are shown around where they part."""
    if isinstance(got, float) and isinstance(want, Fraction):
        want = as_float(want)
    for digits in (4, 6, 9, 15, 17):
        yours, expected = show(got, digits)[:_MOST_SHOWN], show(want, digits)[:_MOST_SHOWN]
        if yours != expected:
            break
    if type(got) is type(want) and isinstance(got, str | bytes | int | Fraction | Decimal) and got != want:
        whole = [_single(each, 17) for each in (got, want)]
        shared = next((i for i, (a, b) in enumerate(zip(*whole, strict=False)) if a != b), min(map(len, whole)))
        if shared > _MOST_CHARACTERS - 10:
            yours, expected = (f"…{text[shared - 20 : shared + 20]}{'…' * (len(text) > shared + 20)}" for text in whole)
    return yours, expected


def show_call(name: str, parameters: Sequence[str], arguments: Sequence[Any]) -> str:
    given = []
    for position, value in enumerate(arguments):
        if isinstance(value, Keywords):
            given += [f"{keyword}={show(item, 10)}" for keyword, item in value.given.items()]
        else:
            label = f"{parameters[position]}=" if position < len(parameters) else ""
            given.append(label + show(value, 10))
    return f"{name}({', '.join(given)})"


_SINGLE = {
    type(None): "None",
    bool: "True or False",
    str: "text",
    bytes: "bytes",
    complex: "a complex number",
    Missing: "a missing value",
    Moment: "a date",
    dt.time: "a time of day",
    Duration: "a duration",
    Period: "a period",
    Interval: "an interval",
}


def describe(value: Any) -> str:
    """The form of a value, without its contents. Labels and keys are contents."""
    if isinstance(value, np.ndarray | Cells) and len(value.shape) > 1:
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple | np.ndarray | Cells):
        return f"a sequence of {counted(len(value), 'number' if isinstance(value, np.ndarray) else 'value')}"
    if isinstance(value, dict):
        return f"a dictionary with {counted(len(value), 'key')}"
    if isinstance(value, set | frozenset):
        return f"a set of {counted(len(value), 'value')}"
    if isinstance(value, Table) and value.columns is None:
        return f"a Series of {counted(len(value.index), 'value')}"
    if isinstance(value, Table):
        return f"a DataFrame with {counted(len(value.index), 'row')} and {counted(len(value.data), 'column')}"
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name}"
    return f"a {value.name}" if isinstance(value, Raised) else _SINGLE.get(type(value), "a single number")


def counted(size: int, noun: str) -> str:
    return f"{size:,} {noun}{'' if size == 1 else 's'}"
