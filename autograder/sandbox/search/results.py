"""Arguments and results as JSON that keeps Python's own types, since a plain `assert` tells a tuple from a list."""

import math
import numbers
from collections.abc import Iterator, Mapping, Set
from itertools import islice
from typing import Any

_MOST_VALUES, _MOST_CHARACTERS, _MOST_DEPTH = 200, 500, 8
_ROWS = {"list", "tuple", "array", "iterator"}


class _TooLargeError(Exception):
    pass


def freeze(value: Any) -> Any:
    """None, a truth value, a number or text as it is, and anything else as [its kind, its contents]."""
    try:
        return _freeze(value, 0, [_MOST_VALUES])
    except _TooLargeError:
        return ["other", "a very large value"]


def _freeze(value: Any, depth: int, room: list[int]) -> Any:
    def each(items: Any) -> list[Any]:
        return [_freeze(item, depth + 1, room) for item in islice(items, _MOST_VALUES + 1)]

    room[0] -= 1
    if room[0] < 0 or depth > _MOST_DEPTH:
        raise _TooLargeError
    kind = type(value)
    if value is None or kind in (bool, float):
        return value
    if kind in (int, str):
        if (value.bit_length() if kind is int else len(value)) > _MOST_CHARACTERS:
            raise _TooLargeError
        return value
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", each(value)]
    if isinstance(value, Mapping):
        return ["dict", each(value.items())]
    if isinstance(value, Set):
        return ["set", sorted(each(value), key=repr)]
    if isinstance(value, Iterator | range):
        return ["iterator", each(value)]
    if kind.__module__.startswith(("numpy", "pandas")) and hasattr(value, "ndim"):
        if value.size > _MOST_VALUES:
            raise _TooLargeError
        if kind.__name__ in ("Series", "DataFrame"):
            return [kind.__name__, each(value.to_dict().items())]
        return ["array", each(value.tolist())] if value.ndim else _freeze(value.item(), depth + 1, room)
    return float(value) if isinstance(value, numbers.Real) else ["other", f"an object of type {kind.__name__}"]


def written(frozen: Any) -> str:
    """As Python. What a student's code sent may be malformed, and then this raises ValueError or TypeError."""
    if not isinstance(frozen, list):
        if not isinstance(frozen, float):
            return repr(frozen)
        return repr(float(f"{frozen:.12g}")) if math.isfinite(frozen) else f"float('{frozen}')"
    kind, items = frozen
    if kind == "other":
        return f"<{items}>"
    if kind in ("dict", "Series", "DataFrame"):
        inside = "{" + ", ".join(f"{written(key)}: {written(item)}" for _, (key, item) in items) + "}"
        return inside if kind == "dict" else f"pd.{kind}({inside})"
    inside = ", ".join(map(written, items))
    if kind == "tuple":
        return f"({inside}{',' * (len(items) == 1)})"
    if kind == "set":
        return f"{{{inside}}}" if items else "set()"
    return {"array": "np.array([{}])", "iterator": "iter([{}])"}.get(kind, "[{}]").format(inside)


def is_definite(frozen: Any) -> bool:
    """Whether it is all data, with no NaN in it."""
    if isinstance(frozen, list):
        return frozen[0] != "other" and all(map(is_definite, frozen[1]))
    return bool(frozen == frozen)


def same(got: Any, want: Any, strictly: bool = False) -> bool:
    """Numbers may differ by rounding. Unless `strictly`, a list, a tuple and an array of the same items are alike."""
    if not isinstance(want, list):
        if isinstance(want, int | float) and isinstance(got, int | float) and float in (type(got), type(want)):
            return math.isclose(got, want, rel_tol=1e-6, abs_tol=1e-9)
        return bool(got == want)
    if not isinstance(got, list) or len(got[1]) != len(want[1]):
        return False
    if got[0] != want[0] and (strictly or not {got[0], want[0]} <= _ROWS):
        return False
    theirs, wanted = got[1], want[1]
    if want[0] in ("dict", "Series", "DataFrame"):
        theirs, wanted = (sorted(pairs, key=lambda pair: repr(pair[1][0])) for pairs in (theirs, wanted))
    return want[0] == "other" or all(same(one, other, strictly) for one, other in zip(theirs, wanted, strict=True))
