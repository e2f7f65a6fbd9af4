"""Copy any object into plain data, so that no method of a student's object takes part in a comparison."""

import datetime as dt
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from .types import (
    MAX_DEPTH,
    MAX_VALUES,
    Array,
    Cells,
    Duration,
    Interval,
    Labels,
    Missing,
    Moment,
    Opaque,
    Period,
    Raised,
    Table,
    TooLargeError,
    name_of,
    numpy_time,
)

EPOCH = dt.datetime(1970, 1, 1)
MOST_DIGITS = 10_000  # of a fraction or a decimal; one with more is read as a float
_AS_THEY_ARE = {type(None), bool, int, float, complex}
_AS_THEY_ARE |= {Cells, Duration, Interval, Missing, Moment, Opaque, Period, Raised, Table}
_TEXTS = (str, bytes, bytearray)
_MICROSECOND = dt.timedelta(microseconds=1)


def plain(value: Any, depth: int = 0) -> Any:
    if type(value) in _AS_THEY_ARE:
        return value
    if type(value) is np.float64:  # what most numerical code returns
        return float(value)
    if isinstance(value, _TEXTS):
        _within_limit(len(value))
        return str.__str__(value) if isinstance(value, str) else bytes(value)
    if depth > MAX_DEPTH:
        return Opaque("deeply nested object")
    if isinstance(value, np.ndarray):
        return _array(value, depth)
    if type(value) is list:  # the commonest collection is spared the tests below
        return _each(value, depth + 1)
    if isinstance(value, np.datetime64 | np.timedelta64):  # before the numbers: NumPy's durations claim to be integers
        return numpy_time(value)
    if isinstance(value, numbers.Complex | Decimal | np.bool_):
        return _number(value)
    pandas = sys.modules.get("pandas")
    if pandas and (found := _from_pandas(pandas, value, depth)) is not None:
        return found
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return _time(value)
    return _collection(value, depth + 1)


def _within_limit(size: int) -> None:
    if size > MAX_VALUES:
        raise TooLargeError


def _number(value: Any) -> Any:
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return (
            Fraction(top, bottom) if max(top.bit_length(), bottom.bit_length()) < 3 * MOST_DIGITS else as_float(value)
        )
    if isinstance(value, Decimal) and is_modest(value):
        return Decimal(value)
    return as_float(value) if isinstance(value, numbers.Real | Decimal) else complex(value)


def is_modest(number: Decimal) -> bool:
    return number.is_finite() and abs(number.adjusted()) + len(number.as_tuple().digits) < MOST_DIGITS


def as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def _collection(value: Any, depth: int) -> Any:
    if isinstance(value, Mapping):
        return dict(zip(_each(value.keys(), depth), _each(value.values(), depth), strict=True))
    if isinstance(value, tuple | np.void):
        return tuple(_each(value, depth))
    if isinstance(value, Sequence | Iterator | MappingView):
        return _each(value, depth)
    if isinstance(value, Set):
        return (frozenset if isinstance(value, frozenset) else set)(_each(value, depth))
    return Opaque(type(value).__name__)


def _each(values: Any, depth: int) -> list[Any]:
    items = list(islice(values, MAX_VALUES + 1))
    _within_limit(len(items))
    return items if _AS_THEY_ARE.issuperset(map(type, items)) else [plain(item, depth) for item in items]


def _array(array: Array, depth: int) -> Any:
    _within_limit(array.size)
    kind = array.dtype.kind
    if hasattr(array, "mask") and kind != "V" and np.any(array.mask):
        cells = zip(np.asarray(array).flat, np.ravel(array.mask), strict=True)
        items = [Missing() if hidden else plain(item, depth + 1) for item, hidden in cells]
        return Cells("object", array.shape, items) if array.ndim else items[0]
    array = np.asarray(array)
    if not array.ndim:
        return plain(array[()], depth + 1)
    if kind not in "biufcMm":
        return Cells(str(array.dtype) if kind in "US" else "object", array.shape, _each(array.flat, depth + 1))
    # A long double's bytes differ between machines, so it travels as a double.
    copy = np.array(array, {"g": "float64", "G": "complex128"}.get(array.dtype.char, name_of(array.dtype)))
    return copy if kind in "biuf" else Cells(copy.dtype.name, copy.shape, copy.ravel())


def _time(value: dt.date | dt.time | dt.timedelta) -> Any:
    if isinstance(value, dt.timedelta):
        return Duration(value // _MICROSECOND * 1000, 0, "timedelta")
    if isinstance(value, dt.time):
        return dt.time.fromisoformat(value.isoformat())
    if isinstance(value, dt.datetime):
        return _moment(value, (value.replace(tzinfo=None) - EPOCH) // _MICROSECOND * 1000, "datetime")
    return Moment((value - EPOCH.date()) // _MICROSECOND * 1000, None, "date")


def _moment(value: Any, nanoseconds: int, maker: str, unit: str = "") -> Moment:
    offset = value.utcoffset()
    zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None) or ""
    return Moment(nanoseconds, None if offset is None else int(offset.total_seconds()), maker, unit, zone)


def _from_pandas(pd: Any, value: Any, depth: int) -> Any:
    """None if it is not one of pandas' objects."""
    if value is pd.NA or value is pd.NaT:
        return Missing("NA" if value is pd.NA else "NaT")
    if isinstance(value, pd.Timestamp):
        local = numpy_time(value.tz_localize(None).to_datetime64())
        return _moment(value, local.nanoseconds, "pandas", local.unit)
    if isinstance(value, pd.Timedelta):
        length = numpy_time(value.to_timedelta64())
        return Duration(length.nanoseconds, 0, "pandas", length.unit)
    if isinstance(value, pd.Period):
        return Period(value.ordinal, value.freqstr)
    if isinstance(value, pd.Interval):
        return Interval(plain(value.left), plain(value.right), value.closed)
    if isinstance(value, pd.Series):
        return Table(_labels(value.index, depth), None, [_column(value, depth)], plain(value.name, depth + 1))
    if isinstance(value, pd.DataFrame):
        _within_limit(value.size)
        data = [_column(column, depth) for _, column in value.items()]
        return Table(_labels(value.index, depth), _labels(value.columns, depth), data)
    return _column(value, depth) if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray) else None


def _column(column: Any, depth: int) -> Any:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return _array(np.asarray(column), depth + 1)
    items = _each(column.tolist(), depth + 1)
    if dtype.name == "category":
        return Cells("category", (len(items),), items, _column(dtype.categories, depth), bool(dtype.ordered))
    return Cells(str(dtype), (len(items),), items)


def _labels(index: Any, depth: int) -> Labels:
    levels = [_column(index.get_level_values(level), depth) for level in range(index.nlevels)]
    return Labels(levels, _each(index.names, depth + 1), getattr(index, "freqstr", None) or "")
