"""Compare a plain answer with the expected one: type first, then shape, then value."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .values import Array, Table


class Tolerance(NamedTuple):
    relative: float = 1e-6
    absolute: float = 1e-9


@dataclass
class MismatchError(Exception):
    kind: str  # "type", "shape" or "value"
    got: Any
    want: Any
    position: int | None = None  # which of several returned values


def conform(got: Any, want: Any) -> Any:
    """Recast `got` in the form of `want`, so that a list, a tuple and an array of the same numbers are alike."""
    if isinstance(want, int | float):
        return got if isinstance(got, int | float) else _number(got, want)
    if isinstance(want, np.ndarray):
        array = _numbers(got, want)
        if array.shape != want.shape and (array.size or want.size):
            raise MismatchError("shape", got, want)
        return array.reshape(want.shape)
    if isinstance(want, list | tuple):
        return _several(got, want)
    if type(got) is not type(want):
        raise MismatchError("type", got, want)
    if isinstance(want, dict):
        if got.keys() != want.keys():
            raise MismatchError("shape", got, want)
        return {key: conform(got[key], item) for key, item in want.items()}
    if isinstance(want, Table):
        if not (equal(got.index, want.index) and equal(got.columns, want.columns)):
            raise MismatchError("shape", got, want)
        return Table(want.index, want.columns, _several(got.data, want.data))
    return got


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) if isinstance(value, list) else isinstance(value, int | float | np.ndarray)


def _numbers(got: Any, want: Any) -> Array:
    cells = got
    if isinstance(got, Table):
        cells = got.data[0] if got.columns is None else got.data
    if not _is_numeric(cells):
        raise MismatchError("type", got, want)
    try:
        array = np.asarray(cells, dtype=float)
    except ValueError:  # rows of unequal length
        raise MismatchError("shape", got, want) from None
    return array.T if isinstance(got, Table) else array


def _number(got: Any, want: Any) -> float:
    array = _numbers(got, want)
    if array.size != 1:
        raise MismatchError("shape", got, want)
    return float(array.item())


def _several(got: Any, want: list[Any] | tuple[Any, ...]) -> list[Any]:
    items = got.data[0] if isinstance(got, Table) and got.columns is None else got
    if not isinstance(items, list | np.ndarray):
        raise MismatchError("type", got, want)
    if len(items) != len(want):
        raise MismatchError("shape", got, want)
    conformed = []
    for position, (item, wanted) in enumerate(zip(items, want, strict=True)):
        try:
            conformed.append(conform(item.item() if isinstance(item, np.generic) else item, wanted))
        except MismatchError as error:
            error.position = position
            raise
    return conformed


def close(got: Any, want: Any, tolerance: Tolerance) -> Any:
    """Element by element. NaN matches only an expected NaN, and an infinity only itself."""
    with np.errstate(all="ignore"):
        near = np.abs(got - want) <= tolerance.absolute + tolerance.relative * np.abs(want)
    return (near & np.isfinite(want)) | (got == want) | ((got != got) & (want != want))


def _same(got: Any, want: Any, tolerance: Tolerance) -> bool:
    if isinstance(want, int | float):
        if not math.isfinite(want):
            return bool(got == want or (got != got and want != want))
        # A count or an index is exact however large it is.
        slack = tolerance.absolute + (tolerance.relative * abs(want) if isinstance(want, float) else 0)
        return bool(abs(got - want) <= slack)
    if isinstance(want, np.ndarray):
        return bool(close(got, want.astype(float, copy=False), tolerance).all())
    if isinstance(want, list):
        return all(_same(item, wanted, tolerance) for item, wanted in zip(got, want, strict=True))
    if isinstance(want, dict):
        return all(_same(got[key], item, tolerance) for key, item in want.items())
    if isinstance(want, Table):
        return _same(got.data, want.data, tolerance)
    return isinstance(want, str | None) and bool(got == want)


def mismatch(got: Any, want: Any, tolerance: Tolerance) -> MismatchError | None:
    try:
        got = conform(got, want)
    except MismatchError as error:
        return error
    if not isinstance(want, list):
        return None if _same(got, want, tolerance) else MismatchError("value", got, want)
    for position, (item, wanted) in enumerate(zip(got, want, strict=True)):
        if not _same(item, wanted, tolerance):
            return MismatchError("value", item, wanted, position)
    return None


def equal(got: Any, want: Any, tolerance: Tolerance = Tolerance()) -> bool:  # noqa: B008
    return mismatch(got, want, tolerance) is None
