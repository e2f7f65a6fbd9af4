"""Answers reduced to plain data, so that no method of a student's object takes part in a comparison."""

import base64
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAX_VALUES = 1_000_000
_MAX_DEPTH = 20
_DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


class TooLargeError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the result holds more than {MAX_VALUES:,} values")


@dataclass(frozen=True)
class Opaque:
    """Stands in for an object that is not data. It matches nothing."""

    type_name: str


@dataclass(frozen=True, eq=False)
class Table:
    """A pandas DataFrame or, with `columns` None, a Series. `data` holds one entry a column."""

    index: list[Any]
    columns: list[Any] | None
    data: list[Any]

    def to_pandas(self) -> Any:
        import pandas as pd

        if self.columns is None:
            return pd.Series(self.data[0], index=self.index)
        return pd.DataFrame(dict(zip(self.columns, self.data, strict=True)), index=self.index)


def plain(value: Any, depth: int = 0) -> Any:
    """Copy `value` into None, bool, int, float, str, list, dict, a numeric array, Table or Opaque."""
    if value is None or type(value) in (float, bool):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < 2**63 else _as_float(value)
    if isinstance(value, numbers.Real | Decimal):
        return _as_float(value)
    if isinstance(value, str):
        return value[: _within_limit(len(value))].encode(errors="replace").decode()
    if depth > _MAX_DEPTH:
        return Opaque("deeply nested object")
    if isinstance(value, np.ndarray):
        _within_limit(value.size)
        if value.ndim and value.dtype.kind in _DTYPES:
            return np.array(value, dtype=_DTYPES[value.dtype.kind])
        return plain(value.tolist(), depth + 1)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
        return _table(value, depth)
    if pandas and isinstance(value, pandas.Index):
        return plain(value.to_numpy(), depth + 1)
    if isinstance(value, Mapping):
        return {str(plain(key, depth + 1)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Sequence | Iterator | MappingView):
        items = list(islice(value, MAX_VALUES + 1))  # type: ignore[arg-type]
        _within_limit(len(items))
        return [plain(item, depth + 1) for item in items]
    if isinstance(value, Set):
        return plain(sorted(value, key=repr), depth + 1)
    return Opaque(type(value).__name__)


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def _within_limit(size: int) -> int:
    if size > MAX_VALUES:
        raise TooLargeError
    return size


def _table(frame: Any, depth: int) -> Table:
    def cells(column: Any) -> Any:
        if column.dtype.kind in _DTYPES:
            return plain(column.to_numpy(), depth + 1)
        return [item if isinstance(item := plain(raw, depth + 1), int | float | str) else str(raw) for raw in column]

    index = list(plain(cells(frame.index)))
    if frame.ndim == 1:
        return Table(plain(index), None, [cells(frame)])
    return Table(plain(index), plain(list(cells(frame.columns))), [cells(column) for _, column in frame.items()])


def count_values(value: Any) -> int:
    """How many numbers or characters a plain value holds."""
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, Table):
        return count_values(value.data)
    if isinstance(value, dict):
        return count_values(list(value.values()))
    if isinstance(value, list | tuple):
        return sum(map(count_values, value))
    return len(value) if isinstance(value, str) else 1


def to_data(value: Any) -> Any:
    """A plain value in the types that JSON and MessagePack can hold."""
    if isinstance(value, np.ndarray):
        return {"array": [value.dtype.name, value.shape, base64.b64encode(value.tobytes()).decode()]}
    if isinstance(value, list):
        return [to_data(item) for item in value]
    if isinstance(value, dict):
        return {"dict": {key: to_data(item) for key, item in value.items()}}
    if isinstance(value, Table):
        return {"table": [value.index, value.columns, to_data(value.data)]}
    if isinstance(value, Opaque):
        return {"opaque": value.type_name}
    return value


def from_data(data: Any, depth: int = 0) -> Any:
    """Undo `to_data`. The data may be forged: anything malformed raises ValueError or TypeError."""
    if depth > 2 * _MAX_DEPTH:
        raise ValueError("nested too deeply")
    match data:
        case None | bool() | float() | str():
            return data
        case int():
            return plain(data)
        case list():
            return [from_data(item, depth + 1) for item in data]
        case {"array": ["bool" | "int64" | "float64" as dtype, [_, *_] as shape, str(text)]}:
            _within_limit(max(shape))
            return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
        case {"dict": dict(items)}:
            return {str(key): from_data(item, depth + 1) for key, item in items.items()}
        case {"table": [list(index), list() | None as columns, list(cells)]} if len(cells) == (
            1 if columns is None else len(columns)
        ):
            return Table(*(from_data(piece, depth + 1) for piece in (index, columns, cells)))
        case {"opaque": str(name)}:
            return Opaque(name[:60])
    raise ValueError("not plain data")
