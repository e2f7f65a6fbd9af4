"""Recast an answer in the form of the expected one, so that a list, a tuple and an array can be alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .values.reading import as_float
from .values.types import SEQUENCES, Array, Cells, Labels, Missing, Table, rows

REAL = (int, float, Fraction, Decimal)
NUMBER = (*REAL, complex)
SETS = (set, frozenset)
_NUMERIC = (np.ndarray, *REAL)


@dataclass
class MismatchError(Exception):
    kind: str  # "type", "shape", "labels" or "value"; also "crashed", or "undecided" if a comparer failed
    got: Any
    want: Any
    path: tuple[tuple[str, Any], ...] = ()  # the way to the difference: ("index", 2), ("key", k), ("row", r) and so on
    found: tuple[Any, Any] | None = None  # theirs and the expected at the end of that path
    aspect: str = ""  # which labels differ: "keys", "index", "columns", "names" or "types"
    reason: str = ""  # a comparer's own sentence
    shown: tuple[str, str] | None = None  # and its own way to show theirs and the expected

    def inside(self, got: Any, want: Any, *steps: tuple[str, Any]) -> "MismatchError":
        """The same difference, seen from the values that contain it."""
        return replace(self, got=got, want=want, path=(*steps, *self.path), found=self.found or (self.got, self.want))

    def at(self, position: int) -> "MismatchError":
        """The same difference, seen from the item of a sequence that holds it."""
        got, want = (as_rows(each, self.got, self.want)[position] for each in (self.got, self.want))
        return replace(self, got=got, want=want, path=self.path[1:])


def is_gap(value: Any) -> bool:
    return isinstance(value, Missing) or (isinstance(value, float) and value != value)


def column_of(table: Table, position: int = 0) -> Any:
    """In a table, None is a gap like any other."""
    column = table.data[position]
    if isinstance(column, Cells) and isinstance(column.stored, list):
        return [Missing() if item is None else item for item in column.stored]
    return column


def as_number(got: Any, want: Any) -> Any:
    """`got` as a single number of a type that can be compared with `want` without loss."""
    if type(got) is type(want):
        return got
    if not isinstance(got, (*NUMBER, Missing)):
        items = _flattened(got, got, want)
        if len(items) != 1:
            raise MismatchError("shape", got, want)
        got = items[0]
    if isinstance(got, Missing):
        return np.nan
    if isinstance(got, complex) and not isinstance(want, complex):
        # What an FFT or a solver leaves of an imaginary part is rounding.
        if not abs(got.imag) <= 1e-9 * max(1, abs(got.real)):
            raise MismatchError("type", got, want)
        return got.real
    return as_float(got) if isinstance(want, float) and not isinstance(got, float) else got


def _flattened(value: Any, got: Any, want: Any) -> list[Any]:
    if isinstance(value, (*NUMBER, Missing)):
        return [value]
    if isinstance(value, np.ndarray):
        return list(value.flat[:2].tolist())
    return [number for item in as_rows(value, got, want) for number in _flattened(item, got, want)]


def as_rows(value: Any, got: Any, want: Any) -> list[Any]:
    """The items of any sequence, a Series and a DataFrame included."""
    if isinstance(value, Table):
        columns = [rows(column_of(value, position)) for position in range(len(value.data))]
        return columns[0] if value.columns is None else [list(row) for row in zip(*columns, strict=True)]
    if not isinstance(value, SEQUENCES):
        raise MismatchError("type", got, want)
    return rows(value)


def as_array(got: Any, want: Array) -> Array:
    """`got` in the shape of `want`: as floats, or as its own numbers if those must be compared exactly."""
    if isinstance(got, np.ndarray) and got.shape == want.shape and got.dtype == want.dtype == float:
        return got
    exact = want.dtype.kind != "f"
    numbers = nested_numbers(got, got, want)
    try:
        array = np.asarray(numbers)
    except ValueError:  # rows of unequal length
        raise MismatchError("shape", got, want) from None
    if array.shape != want.shape and (array.size or want.size):
        raise MismatchError("shape", got, want)
    if exact and array.size and not isinstance(got, np.ndarray) and np.abs(want.astype(float)).max() >= 2**53:
        array = np.asarray(numbers, object)  # NumPy would round large integers that stand beside a float
    elif array.dtype == object:
        array = np.array([as_float(number) for number in array.flat])
    return (array if exact else array.astype(float, copy=False)).reshape(want.shape)


def nested_numbers(value: Any, got: Any, want: Any) -> Any:
    if isinstance(value, _NUMERIC):
        return value
    if isinstance(value, complex | Missing):
        try:
            return as_number(value, 0.0)
        except MismatchError as error:
            raise error.inside(got, want) from None
    if isinstance(value, Table) and value.columns is None and isinstance(value.data[0], np.ndarray):
        return value.data[0]
    items = as_rows(value, got, want)
    return items if {float, int}.issuperset(map(type, items)) else [nested_numbers(each, got, want) for each in items]


def sort_key(value: Any) -> tuple[Any, ...]:
    """An order for any plain values, in which equal ones stand together."""
    if value is None or is_gap(value):
        return (0,)
    if isinstance(value, NUMBER):
        real, imaginary = (value.real, value.imag) if isinstance(value, complex) else (value, 0.0)
        return 1, _rounded(real), _rounded(imaginary)
    if isinstance(value, str):
        return 2, value
    if isinstance(value, SEQUENCES):
        return 3, tuple(map(sort_key, rows(value)))
    if isinstance(value, (*SETS, dict)):
        return 4, tuple(sorted(map(sort_key, value.items() if isinstance(value, dict) else value)))
    if isinstance(value, Table):
        return 5, sort_key(value.index.items), sort_key(value.data)
    return 6, type(value).__name__, getattr(value, "nanoseconds", 0), "" if hasattr(value, "maker") else _text(value)


def _text(value: Any) -> str:
    try:
        return repr(value)
    except ValueError:  # it holds an integer too long to print
        return ""


def _rounded(number: Any) -> Any:
    """Without the last digits of a float, so that rounding does not decide the order of rows that start alike."""
    if isinstance(number, int) or (isinstance(number, float) and number.is_integer()):
        return number
    return float(f"{as_float(number):.10g}") if number == number else 0.0


def in_order(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=sort_key)


def labels_of(labels: Labels) -> Any:
    """In a form that compares quickly."""
    return labels.levels[0] if len(labels.levels) == 1 else labels.items


def type_of(column: Any) -> str:
    """A column's type, as broadly as a task would state it."""
    if isinstance(column, Cells) and column.dtype == "category":
        return "ordered category" if column.ordered else "category"
    name = str(column.dtype).lower()
    families = ("interval", "period", "datetime", "timedelta", "bool", "int", "float", "complex")
    return next((family for family in families if family in name), "text or object")
