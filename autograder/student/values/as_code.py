"""An expression for a plain value as a function receives it, to the last digit."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .building import fresh
from .types import Array, Cells, Duration, Interval, Keywords, Labels, Missing, Moment, Period, Recipe, Table

# The modules that an expression may use, by the name that it uses.
MODULES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"} | {
    name: name for name in ("datetime", "decimal", "fractions", "math", "random", "zoneinfo")
}
_WORTH_SHORTENING = 12


def as_code(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(as_code, value))}{',' * (len(value) == 1)})"
    if isinstance(value, set | frozenset):
        return f"{type(value).__name__}([{', '.join(sorted(map(as_code, value)))}])"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
    if isinstance(value, int) and value.bit_length() > 14_000:
        return hex(value)
    return _WRITERS.get(type(value), repr)(value)


def _array(array: Array) -> str:
    if not array.size:
        return f"np.empty({array.shape}, dtype='{array.dtype}')"
    if array.ndim == 1 and len(array) > _WORTH_SHORTENING:
        for period in range(1, _WORTH_SHORTENING):
            if np.resize(array[:period], len(array)).tobytes() == array.tobytes():
                return f"np.resize({_array(array[:period])}, {len(array)})"
    natural = np.array(array.tolist()).dtype == array.dtype
    return f"np.array({as_code(array.tolist())}" + (")" if natural else f", dtype='{array.dtype}')")


def _time(value: Any) -> str:
    text = repr(fresh(value))
    return text.replace("numpy.", "np.") if text.startswith(("np.", "numpy.", "datetime.")) else f"pd.{text}"


def _cells(cells: Cells) -> str:
    if isinstance(cells.stored, np.ndarray):
        written = cells.stored.astype({"M": "str", "m": "int64", "c": "complex"}[cells.stored.dtype.kind])
        return _shaped(f"np.array({as_code(written.tolist())}, dtype='{cells.dtype}')", cells)
    items = as_code(cells.stored)
    if cells.dtype == "category":
        return f"pd.Categorical({items}, {as_code(cells.categories)}, ordered={cells.ordered})"
    if cells.dtype != "object" and cells.dtype[0] not in "<>|":
        return f"pd.array({items}, dtype='{cells.dtype}')"
    flat = f"np.fromiter({items}, object)" if cells.dtype == "object" else f"np.array({items}, dtype='{cells.dtype}')"
    return _shaped(flat, cells)


def _shaped(flat: str, cells: Cells) -> str:
    return flat if len(cells.shape) == 1 else f"{flat}.reshape({cells.shape})"


def _column(column: Any) -> str:
    """As a list, where pandas would give that list the same type."""
    if isinstance(column, Cells) and column.dtype == "object":
        return f"pd.Index({as_code(column)}, dtype=object)"  # pandas would take a bare array of words for its text type
    if isinstance(column, Cells):
        return as_code(column.stored if column.dtype == "str" and column.stored else column)
    return as_code(column.tolist() if column.size and column.dtype.name in ("int64", "float64", "bool") else column)


def _labels(labels: Labels) -> str:
    levels = [_column(level) for level in labels.levels]
    if len(levels) > 1:
        return f"pd.MultiIndex.from_arrays([{', '.join(levels)}], names={as_code(labels.names)})"
    if labels.frequency and isinstance(level := labels.levels[0], Cells) and level.dtype.startswith(("date", "time")):
        kind = "DatetimeIndex" if level.dtype.startswith("date") else "TimedeltaIndex"
        return f"pd.{kind}({levels[0]}, freq={labels.frequency!r}, name={as_code(labels.names[0])})"
    return levels[0] if labels.names == [None] else f"pd.Index({levels[0]}, name={as_code(labels.names[0])})"


def _table(table: Table) -> str:
    index = _labels(table.index)
    index = "" if index == str(list(range(len(table.index)))) and table.data else f", index={index}"
    if table.columns is None:
        name = "" if table.name is None else f", name={as_code(table.name)}"
        return f"pd.Series({_column(table.data[0])}{index}{name})"
    simple = table.columns.names == [None] and len(set(map(as_code, table.columns.items))) == len(table.data)
    keys = table.columns.items if simple else range(len(table.data))
    pairs = ", ".join(f"{as_code(key)}: {_column(column)}" for key, column in zip(keys, table.data, strict=True))
    return f"pd.DataFrame({{{pairs}}}{index})" + ("" if simple else f".set_axis({_labels(table.columns)}, axis=1)")


_WRITERS: dict[type, Callable[[Any], str]] = {
    np.ndarray: _array,
    complex: lambda number: f"complex({as_code(number.real)}, {as_code(number.imag)})",
    Fraction: lambda number: f"fractions.{number!r}",
    Decimal: lambda number: f"decimal.{number!r}",
    Missing: lambda gap: f"pd.{gap.name}",
    Moment: _time,
    Duration: _time,
    Period: _time,
    Interval: lambda span: f"pd.Interval({as_code(span.left)}, {as_code(span.right)}, {span.closed!r})",
    Cells: _cells,
    Table: _table,
    Recipe: lambda recipe: recipe.label,
    Keywords: lambda keywords: ", ".join(f"{name}={as_code(item)}" for name, item in keywords.given.items()),
}
