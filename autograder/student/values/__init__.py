"""Answers and arguments as plain data, which is all that crosses between the judge and the sandbox.

A plain value is None, a bool, int, float, complex, Fraction, Decimal, str, bytes or time of day; a list, tuple, set,
frozenset or dict of plain values; an ndarray of real numbers; or one of the classes in `types.py`.

    object --plain--> plain value --to_data--> JSON or MessagePack --from_data--> plain value --fresh--> object
"""

from .building import fresh
from .decoding import from_data
from .encoding import to_data
from .reading import plain
from .types import MAX_VALUES, Array, Opaque, Table, TooLargeError, count_values

__all__ = [
    "MAX_VALUES",
    "Array",
    "Opaque",
    "Table",
    "TooLargeError",
    "count_values",
    "fresh",
    "from_data",
    "plain",
    "to_data",
]
