"""Turn plain data back into the objects that it was read from."""

import datetime as dt
import re
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from .reading import EPOCH
from .types import (
    MONTHS,
    NANOSECONDS,
    Cells,
    Duration,
    Interval,
    Keywords,
    Labels,
    Missing,
    Moment,
    Period,
    Recipe,
    Table,
)

RECIPE_FILE = "<exercise>"
_COLLECTIONS = (list, tuple, set, frozenset)
_UNCHANGING = {type(None), bool, int, float, str}
# A dtype's name may be forged, so only these are handed to pandas.
_PANDAS_TYPES = re.compile(r"U?Int\d+|Float\d+|boolean|string|period\[[\w-]+\]|interval\[[\w\[\], ]+\]")
_ZONED = re.compile(r"datetime64\[\w+, (?!dateutil)[\w/+:-]+\]")


def fresh(value: Any) -> Any:
    """A new object for a plain value, which whoever receives it may change."""
    if type(value) in _UNCHANGING:
        return value
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, _COLLECTIONS):
        return type(value)([fresh(item) for item in value])
    if isinstance(value, dict):
        return {fresh(key): fresh(item) for key, item in value.items()}
    if isinstance(value, Keywords):
        return Keywords(fresh(value.given))
    build = _BUILDERS.get(type(value))
    return build(value) if build else value


def _pandas() -> Any:
    import pandas as pd

    return pd


def _moment(moment: Moment) -> Any:
    if moment.maker == "numpy":
        return _datetime64(moment.nanoseconds, "D" if moment.unit in MONTHS else moment.unit).astype(
            f"M8[{moment.unit}]"
        )
    zone = _zone(moment)
    if moment.maker == "pandas":
        instant = moment.nanoseconds - (moment.offset or 0) * 10**9
        stamp = _pandas().Timestamp(_datetime64(instant, moment.unit))
        return stamp.tz_localize("UTC").tz_convert(zone) if zone else stamp
    local = EPOCH + dt.timedelta(microseconds=moment.nanoseconds // 1000)
    if moment.maker == "date":
        return local.date()
    local = local.replace(tzinfo=zone)
    # When the clocks go back, an hour comes twice.
    return local.replace(fold=1) if zone and local.utcoffset() != dt.timedelta(seconds=moment.offset or 0) else local


def _datetime64(nanoseconds: int, unit: Any) -> Any:
    return np.datetime64(nanoseconds // NANOSECONDS[unit], unit)


def _zone(moment: Moment) -> dt.tzinfo | None:
    if moment.offset is None:
        return None
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(moment.zone)
    return dt.timezone(dt.timedelta(seconds=moment.offset))


def _duration(length: Duration) -> Any:
    if length.maker == "timedelta":
        return dt.timedelta(microseconds=length.nanoseconds // 1000)
    unit: Any = length.unit
    count = length.months // MONTHS[unit] if unit in MONTHS else length.nanoseconds // NANOSECONDS[unit]
    return np.timedelta64(count, unit) if length.maker == "numpy" else _pandas().Timedelta(np.timedelta64(count, unit))


def _missing(gap: Missing) -> Any:
    try:
        return _pandas().NaT if gap.name == "NaT" else _pandas().NA
    except ImportError:
        return np.datetime64("NaT") if gap.name == "NaT" else np.nan


def _cells(cells: Cells) -> Any:
    if isinstance(cells.stored, np.ndarray):
        return cells.stored.reshape(cells.shape).copy()
    items, dtype = fresh(cells.stored), cells.dtype
    if re.fullmatch(r"[<>|][US]\d{1,3}", dtype):
        return np.array(items, dtype).reshape(cells.shape)
    objects = np.fromiter(items, object, len(items)).reshape(cells.shape)
    if dtype == "category":
        return _pandas().Categorical(objects, _index_level(cells.categories), cells.ordered)
    if dtype == "str":  # the text type of pandas 3; an older one keeps text as objects
        with suppress(TypeError):
            return _pandas().array(objects, _pandas().StringDtype(na_value=np.nan))
    return _pandas().array(items, dtype) if _PANDAS_TYPES.fullmatch(dtype) or _ZONED.fullmatch(dtype) else objects


def _index_level(level: Any) -> Any:
    built = fresh(level)
    return _pandas().Index(built, dtype=built.dtype, tupleize_cols=False)


def _index(labels: Labels) -> Any:
    pd, first, names = _pandas(), labels.levels[0], fresh(labels.names)
    if len(labels.levels) > 1:
        return pd.MultiIndex.from_arrays([_index_level(level) for level in labels.levels], names=names)
    if isinstance(first, np.ndarray) and first.dtype == "int64" and (first == np.arange(len(first))).all():
        return pd.RangeIndex(len(first), name=names[0])
    index = _index_level(first)
    if labels.frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        with suppress(ValueError):  # pandas has renamed some frequencies between versions
            index = type(index)(index, freq=labels.frequency)
    return index.set_names(names)


def _table(table: Table) -> Any:
    pd = _pandas()
    columns = [pd.Series(built, dtype=built.dtype) for built in map(fresh, table.data)]
    if table.columns is None:
        made = columns[0]
        made.name = fresh(table.name)
    else:
        made = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(table.index)))
        made.columns = _index(table.columns)
    made.index = _index(table.index)
    return made


def _made_from(recipe: Recipe) -> Any:
    """Only an author's data can hold a recipe: `from_data` refuses one from anywhere else."""
    namespace = {"__name__": "exercise", **fresh(recipe.given)}
    exec(compile(recipe.code, RECIPE_FILE, "exec"), namespace)
    return namespace["made"]


_BUILDERS: dict[type, Any] = {
    Moment: _moment,
    Duration: _duration,
    Missing: _missing,
    Period: lambda period: _pandas().Period(ordinal=period.ordinal, freq=period.frequency),
    Interval: lambda interval: _pandas().Interval(fresh(interval.left), fresh(interval.right), interval.closed),
    Cells: _cells,
    Table: _table,
    Recipe: _made_from,
}
