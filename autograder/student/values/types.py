"""The classes of plain data, for what Python's own types cannot hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAX_VALUES = 1_000_000
MAX_DEPTH = 100


class TooLargeError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the result holds more than {MAX_VALUES:,} values")


@dataclass(frozen=True)
class Opaque:
    """Stands in for an object that is not data. It matches nothing."""

    type_name: str


@dataclass(frozen=True)
class Raised:
    """An exception, where raising one is part of the task."""

    name: str


@dataclass(frozen=True)
class Missing:
    """A gap. It matches None, NaN and any other gap."""

    name: str = field(default="NA", compare=False)  # "NA" or "NaT"


@dataclass(frozen=True)
class Moment:
    """A date, or a date and time. Two are equal if their clocks read the same, whichever library made them."""

    nanoseconds: int  # since 1970, on its own clock
    offset: int | None  # seconds ahead of UTC
    maker: str = field(compare=False)  # "date", "datetime", "pandas" or "numpy"
    unit: str = field(default="", compare=False)
    zone: str = field(default="", compare=False)


@dataclass(frozen=True)
class Duration:
    nanoseconds: int
    months: int  # NumPy can count in these, and they have no fixed length
    maker: str = field(compare=False)  # "timedelta", "pandas" or "numpy"
    unit: str = field(default="", compare=False)


@dataclass(frozen=True)
class Period:
    ordinal: int
    frequency: str


@dataclass(frozen=True)
class Interval:
    left: Any
    right: Any
    closed: str


@dataclass(frozen=True, eq=False)
class Cells:
    """An array or a column of anything but real numbers, so that a plain `ndarray` always holds those."""

    dtype: str  # as NumPy or pandas names it
    shape: tuple[int, ...]
    stored: Any  # flat: an ndarray of complex numbers, dates or durations, or else a list of plain values
    categories: Any = None  # the column that lists them, if it is categorical
    ordered: bool = False

    def __len__(self) -> int:
        return self.shape[0]


@dataclass(frozen=True, eq=False)
class Labels:
    """A pandas index. Each level is a column with an entry for every label."""

    levels: list[Any]
    names: list[Any]
    frequency: str = ""

    def __len__(self) -> int:
        return len(self.levels[0])

    @cached_property
    def items(self) -> list[Any]:
        levels = [rows(level) for level in self.levels]
        return levels[0] if len(levels) == 1 else list(zip(*levels, strict=True))


@dataclass(frozen=True, eq=False)
class Table:
    """A pandas DataFrame or, with `columns` None, a Series. `data` holds an ndarray or Cells for each column."""

    index: Labels
    columns: Labels | None
    data: list[Any]
    name: Any = None  # of a Series
    strict: tuple[str, ...] = ()  # of an expected table: whether its "names" and its "types" are part of the answer


@dataclass(frozen=True, eq=False)
class Recipe:
    """An author's object that is not data, such as a function, as the code that makes it."""

    label: str  # how a student sees it
    code: str  # it leaves the object in `made`
    given: dict[str, Any] = field(default_factory=dict)  # the plain values that the code refers to


@dataclass(frozen=True, eq=False)
class Keywords:
    """The last of a case's arguments, if some are passed by name."""

    given: dict[str, Any]


SEQUENCES = (list, tuple, np.ndarray, Cells)
_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}
NANOSECONDS = _NANOSECONDS | {"D": 24 * _NANOSECONDS["h"], "W": 168 * _NANOSECONDS["h"]}
MONTHS = {"M": 1, "Y": 12}


@lru_cache(maxsize=64)
def name_of(dtype: "np.dtype[Any]") -> str:
    """NumPy works it out afresh each time, which takes longer than copying a small array."""
    return dtype.name


def split_keywords(arguments: Sequence[Any]) -> tuple[Sequence[Any], dict[str, Any]]:
    """A case's arguments: those passed by position, and those passed by name."""
    if arguments and isinstance(arguments[-1], Keywords):
        return arguments[:-1], arguments[-1].given
    return arguments, {}


def rows(sequence: Any) -> list[Any]:
    """The plain values along the first axis."""
    if isinstance(sequence, np.ndarray):
        return sequence.tolist() if sequence.ndim == 1 else list(sequence)
    if not isinstance(sequence, Cells):
        return list(sequence)
    stored, (length, *rest) = sequence.stored, sequence.shape
    if rest:
        size = len(stored) // max(length, 1)
        return [Cells(sequence.dtype, tuple(rest), stored[i * size : (i + 1) * size]) for i in range(length)]
    if isinstance(stored, list):
        return stored
    return list(stored.tolist() if stored.dtype.kind == "c" else map(numpy_time, stored))


def numpy_time(value: Any) -> Any:
    """A `datetime64` or a `timedelta64` as plain data."""
    if np.isnat(value):
        return Missing("NaT")
    (unit, step), is_date = np.datetime_data(value.dtype), value.dtype.kind == "M"
    count = int(value.astype("int64")) * step
    if unit in NANOSECONDS:
        nanoseconds = count * NANOSECONDS[unit]
        return Moment(nanoseconds, None, "numpy", unit) if is_date else Duration(nanoseconds, 0, "numpy", unit)
    if unit in MONTHS and is_date:
        return Moment(int(value.astype("M8[D]").astype("int64")) * NANOSECONDS["D"], None, "numpy", unit)
    return Duration(0, count * MONTHS[unit], "numpy", unit) if unit in MONTHS else Opaque(str(value.dtype))


def contents(value: Any) -> Any:
    """The plain values directly inside this one."""
    if isinstance(value, list | tuple | set | frozenset):
        return value
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, Cells):
        return value.stored if isinstance(value.stored, list) else [value.stored]
    if isinstance(value, Table):
        return [*value.data, *value.index.levels, *(value.columns.levels if value.columns else ())]
    return list(value.given.values()) if isinstance(value, Recipe | Keywords) else ()


def count_values(value: Any) -> int:
    """How many numbers or characters a plain value holds, not counting its labels and keys."""
    if type(value) is float:
        return 1
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, int):
        return 1 + value.bit_length() // 64
    if isinstance(value, Table):
        return count_values(value.data)
    if isinstance(value, dict):
        return sum(map(count_values, value.values()))
    if isinstance(value, list | tuple | set | frozenset | Cells | Keywords | Recipe):
        return sum(map(count_values, contents(value)))
    return 1


def first_opaque(value: Any) -> Opaque | None:
    """Anything in a plain value that could not be carried."""
    if isinstance(value, Opaque):
        return value
    return next(filter(None, map(first_opaque, contents(value))), None)
