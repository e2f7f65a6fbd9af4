"""Undo `to_data`. What comes out of the sandbox may be forged, so every part of it is checked."""

import datetime as dt
import math
import re
from binascii import a2b_base64
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .reading import MOST_DIGITS, is_modest
from .types import (
    MAX_DEPTH,
    MAX_VALUES,
    MONTHS,
    NANOSECONDS,
    Array,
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
)

_REAL = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)")
_OTHER = re.compile(r"complex(64|128)|(datetime|timedelta)64(\[\d{0,4}[A-Za-z]{1,2}\])?")
_SCALARS = (float, int, str)
_SCALAR_TYPES = {type(None), bool, *_SCALARS}
_UNITS = ("", *NANOSECONDS, *MONTHS)


def from_data(data: Any, trusted: bool = False) -> Any:
    """Anything malformed raises ValueError. Only `trusted` data, an author's, may hold code."""
    try:
        return data if type(data) in _SCALAR_TYPES else _Reader(trusted).read(data, 0)
    except (TypeError, ArithmeticError, RecursionError) as error:
        raise ValueError("not plain data") from error


class _Reader:
    """Checks every part, and keeps the work that a value can cause in proportion to its size."""

    def __init__(self, trusted: bool) -> None:
        self._trusted = trusted
        self._allowance = math.inf if trusted else 10 * MAX_VALUES

    def _spend(self, work: int) -> None:
        self._allowance -= work
        if self._allowance < 0:
            raise ValueError("too large")

    def read(self, data: Any, depth: int) -> Any:
        if data is None or isinstance(data, _SCALARS):
            return data
        if depth > MAX_DEPTH + 10:
            raise ValueError("nested too deeply")
        if isinstance(data, list):
            return self._each(data, depth)
        if not isinstance(data, dict) or len(data) != 1:
            raise ValueError("not plain data")
        ((tag, parts),) = data.items()
        match tag, parts:
            case "array", [str(dtype), list(shape), str(text)] if _REAL.fullmatch(dtype):
                return self._array(dtype, shape, text)
            case "dict", dict():
                return dict(zip(map(str, parts), self._each(list(parts.values()), depth), strict=True))
            case "cells", [str(dtype), list(shape), stored, categories, bool(ordered)]:
                return self._cells(dtype, shape, stored, self.read(categories, depth + 1), ordered, depth)
            case "table", [index, columns, list(cells), *more]:
                labels = self._labels(index, depth), None if columns is None else self._labels(columns, depth)
                return self._table(*labels, self._each(cells, depth), *self._each(more, depth))
        return self._composed(tag, self._each(parts, depth)) if isinstance(parts, list) else _atom(tag, parts)

    def _each(self, items: list[Any], depth: int) -> list[Any]:
        self._spend(len(items))
        if _SCALAR_TYPES.issuperset(map(type, items)):
            return list(items)
        return [self.read(item, depth + 1) for item in items]

    def _composed(self, tag: str, parts: list[Any]) -> Any:
        match tag, parts:
            case "tuple", _:
                return tuple(parts)
            case "set" | "frozenset", _:
                return (set if tag == "set" else frozenset)(self._hashable(parts))
            case "pairs", [list(keys), list(values)]:
                return dict(zip(self._hashable(keys), values, strict=True))
            case "complex", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "fraction", [int(top), int(bottom)] if max(top.bit_length(), bottom.bit_length()) < 3 * MOST_DIGITS:
                self._spend(top.bit_length() * bottom.bit_length() // 100_000)
                return Fraction(top, bottom)
            case "recipe", [str(label), str(code), dict(given)] if self._trusted:
                return Recipe(label, code, given)
            case "keywords", [dict(given)] if self._trusted:
                return Keywords(given)
        return _span_or_moment(tag, parts)

    def _hashable(self, keys: list[Any]) -> list[Any]:
        """Keys that are chosen to share a hash would take quadratic time to store."""
        self._spend(sum(count * count for count in Counter(map(hash, keys)).values()))
        return keys

    def _shape(self, shape: list[Any]) -> tuple[int, ...]:
        rows = 1
        for size in shape[:32]:
            if type(size) is not int or not 0 <= size <= MAX_VALUES:
                raise ValueError("not a shape")
            rows *= size or 1  # an empty array can still have any number of rows
        if not 0 < len(shape) <= 32:
            raise ValueError("not a shape")
        self._spend(rows)
        return tuple(shape)

    def _array(self, dtype: str, shape: list[Any], text: str) -> Array:
        array = np.frombuffer(a2b_base64(text), "uint8" if dtype == "bool" else dtype).reshape(self._shape(shape))
        return array.astype(dtype)

    def _cells(self, dtype: str, shape: list[Any], stored: Any, categories: Any, ordered: bool, depth: int) -> Cells:
        match stored:
            case {"array": [str(name), [size], str(text)]} if name == dtype and _OTHER.fullmatch(name):
                stored = self._array(name, [size], text)
            case list():
                stored = self._each(stored, depth)
            case _:
                raise ValueError("not an array")
        sizes = self._shape(shape)
        if width := re.fullmatch(r"[<>|][US](\d{1,3})", dtype):  # every item takes the room of the widest
            self._spend(int(width[1]) * len(stored) // 4)
        if len(stored) != math.prod(sizes) or (dtype == "category" and not _is_column(categories)):
            raise ValueError("not an array")
        return Cells(dtype[:100], sizes, stored, categories if dtype == "category" else None, ordered)

    def _labels(self, data: Any, depth: int) -> Labels:
        match data:
            case list():  # as releases made by version 0.1 hold them
                return Labels([_as_column(self._each(data, depth))], [None])
            case {"labels": [[_, *_] as levels, list(names), str(frequency)]} if len(levels) == len(names):
                levels = self._each(levels, depth)
                if all(_is_column(level) and len(level) == len(levels[0]) for level in levels):
                    return Labels(levels, self._each(names, depth), frequency[:30])
        raise ValueError("not an index")

    def _table(self, index: Labels, columns: Any, data: list[Any], name: Any = None, strict: Any = ()) -> Table:
        data = [_as_column(column) for column in data]
        width = 1 if columns is None else len(columns)
        if len(data) != width or not all(_is_column(column) and len(column) == len(index) for column in data):
            raise ValueError("not a table")
        return Table(index, columns, data, name, tuple(strict) if self._trusted else ())


def _is_column(value: Any) -> bool:
    return isinstance(value, np.ndarray | Cells) and len(value.shape) == 1


def _as_column(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if set(map(type, value)) in ({int}, {float}) and (array := np.array(value)).dtype.kind in "if":
        return array
    return Cells("object", (len(value),), value)


def _atom(tag: str, text: Any) -> Any:
    match tag, text:
        case "int", str():
            return int(text, 16)
        case "text", str():
            return a2b_base64(text).decode(errors="surrogatepass")
        case "bytes", str():
            return a2b_base64(text)
        case "decimal", str() if len(text) < 2 * MOST_DIGITS and is_modest(number := Decimal(text)):
            return number
        case "time", str():
            return dt.time.fromisoformat(text)
        case "missing", "NA" | "NaT":
            return Missing(text)
        case "opaque" | "raised", str():
            return (Opaque if tag == "opaque" else Raised)(text[:60])
    raise ValueError("not plain data")


def _span_or_moment(tag: str, parts: list[Any]) -> Any:
    if tag != "interval" and any(isinstance(part, int) and part.bit_length() > 127 for part in parts):
        raise ValueError("not a time")
    match tag, parts:
        case "moment", [int(), int() | None, "date" | "datetime" | "pandas" | "numpy", str(unit), str(zone)]:
            if unit in _UNITS and len(zone) < 100:
                return Moment(*parts)
        case "duration", [int(), int(), "timedelta" | "pandas" | "numpy", str(unit)] if unit in _UNITS:
            return Duration(*parts)
        case "period", [int(), str(frequency)] if len(frequency) < 30:
            return Period(*parts)
        case "interval", [
            int() | float() | Moment() | Duration(),
            int() | float() | Moment() | Duration(),
            str(closed),
        ]:
            if closed in ("left", "right", "both", "neither"):
                return Interval(*parts)
    raise ValueError("not plain data")
