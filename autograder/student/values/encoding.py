"""Plain values in the types that JSON and MessagePack can hold."""

import datetime as dt
import re
from binascii import b2a_base64
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .types import (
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
    name_of,
)

_BARE = {type(None), bool, float}
_SURROGATE = re.compile("[\ud800-\udfff]")


def to_data(value: Any) -> Any:
    """Numbers, text and lists stay as they are. Anything else becomes {tag: its parts}."""
    kind = type(value)
    if kind in _BARE or (kind is int and -(2**63) <= value < 2**63) or (kind is str and _is_clean(value)):
        return value
    if kind is list:
        return value if _BARE.issuperset(map(type, value)) else [to_data(item) for item in value]
    if kind is dict and all(type(key) is str and _is_clean(key) for key in value):
        return {"dict": {key: to_data(item) for key, item in value.items()}}
    tag, parts = _WRITERS[kind]
    return {tag: parts(value)}


def _is_clean(text: str) -> bool:
    return text.isascii() or not _SURROGATE.search(text)


def _all(*values: Any) -> list[Any]:
    return [to_data(value) for value in values]


def _text(content: bytes) -> str:
    return b2a_base64(content, newline=False).decode()


def _members(members: Any) -> list[Any]:
    return sorted(_all(*members), key=repr)  # so that a release is the same on every run


_WRITERS: dict[type, tuple[str, Callable[[Any], Any]]] = {
    int: ("int", hex),
    str: ("text", lambda text: _text(text.encode(errors="surrogatepass"))),
    bytes: ("bytes", _text),
    complex: ("complex", lambda number: [number.real, number.imag]),
    Fraction: ("fraction", lambda number: _all(number.numerator, number.denominator)),
    Decimal: ("decimal", str),
    dt.time: ("time", dt.time.isoformat),
    tuple: ("tuple", lambda items: _all(*items)),
    set: ("set", _members),
    frozenset: ("frozenset", _members),
    dict: ("pairs", lambda pairs: _all(list(pairs), list(pairs.values()))),
    np.ndarray: ("array", lambda array: [name_of(array.dtype), list(array.shape), _text(array.tobytes())]),
    Opaque: ("opaque", lambda opaque: ascii(opaque.type_name)[1:-1]),
    Raised: ("raised", lambda raised: raised.name),
    Missing: ("missing", lambda gap: gap.name),
    Moment: ("moment", lambda moment: _all(*vars(moment).values())),
    Duration: ("duration", lambda length: _all(*vars(length).values())),
    Period: ("period", lambda period: _all(period.ordinal, period.frequency)),
    Interval: ("interval", lambda interval: _all(interval.left, interval.right, interval.closed)),
    Cells: ("cells", lambda c: _all(c.dtype, list(c.shape), c.stored, c.categories, c.ordered)),
    Labels: ("labels", lambda labels: _all(labels.levels, labels.names, labels.frequency)),
    Table: ("table", lambda table: _all(table.index, table.columns, table.data, table.name, list(table.strict))),
    Recipe: ("recipe", lambda recipe: _all(recipe.label, recipe.code, recipe.given)),
    Keywords: ("keywords", lambda keywords: _all(keywords.given)),
}
