"""The little linear algebra that formulas need. A vector is a tuple of numbers, and a matrix is a tuple of rows."""

from collections.abc import Callable
from decimal import Decimal, getcontext
from functools import partial
from typing import Any

from .tree import ShapeError, UndefinedError

Value = Any  # a Decimal, a vector or a matrix


def shape(value: Value) -> tuple[int, ...]:
    if not isinstance(value, tuple):
        return ()
    return (len(value), *shape(value[0])) if isinstance(value[0], tuple) else (len(value),)


def flat(value: Value) -> list[Decimal]:
    if not isinstance(value, tuple):
        return [value]
    return [each for row in value for each in flat(row)] if isinstance(value[0], tuple) else list(value)


def each(function: Callable[..., Decimal], *values: Value) -> Value:
    """Apply it to each element. A number goes with every element."""
    if tuple not in map(type, values):
        return function(*values)
    shapes = {shape(value) for value in values} - {()}
    if len(shapes) > 1:
        raise ShapeError("it combines arrays of different shapes")
    size, *inner = shapes.pop()
    rows = [value if isinstance(value, tuple) else [value] * size for value in values]
    return tuple(map(partial(each, function) if inner else function, *rows))


def add(left: Value, right: Value) -> Value:
    if {len(shape(left)), len(shape(right))} == {0, 2}:
        raise ShapeError("it adds a number to a matrix")
    return each(Decimal.__add__, left, right)


def multiply(left: Value, right: Value, is_dot: bool = False) -> Value:
    """The matrix product if either is a matrix. Two vectors go element by element, unless a dot stands between."""
    ranks = len(shape(left)), len(shape(right))
    if 0 in ranks or (ranks == (1, 1) and not is_dot):
        return each(Decimal.__mul__, left, right)
    if ranks == (1, 2) and len(right) == 1:  # a column times a row
        return tuple(multiply(element, right[0]) for element in left)
    if shape(left)[-1] != len(right):
        raise ShapeError("it multiplies arrays whose shapes do not fit")
    if ranks[0] == 2:
        product = tuple((_dot if ranks[1] == 1 else _row_times)(row, right) for row in left)
        return flat(product)[0] if shape(product) in ((1,), (1, 1)) else product
    return _dot(left, right) if ranks[1] == 1 else _row_times(left, right)


def _dot(left: Value, right: Value) -> Value:
    return sum(map(Decimal.__mul__, left, right))


def _row_times(row: Value, matrix: Value) -> Value:
    return tuple(_dot(row, column) for column in zip(*matrix, strict=True))


def transpose(value: Value) -> Value:
    if len(shape(value)) < 2:
        return (value,) if shape(value) else value
    return value[0] if len(value) == 1 else tuple(zip(*value, strict=True))


def identity(size: int) -> Value:
    return tuple(tuple(Decimal(row == column) for column in range(size)) for row in range(size))


def square_size(matrix: Value) -> int:
    if len(shape(matrix)) != 2 or len(matrix) != len(matrix[0]):
        raise ShapeError("it needs a square matrix where it has none")
    return len(matrix)


def inverse(matrix: Value) -> Value:
    size = square_size(matrix)
    rows = [[*row, *unit] for row, unit in zip(matrix, identity(size), strict=True)]
    negligible = max(map(abs, flat(matrix))).scaleb(-getcontext().prec // 2)
    for column in range(size):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        if abs(pivot := rows[column][column]) <= negligible:
            raise UndefinedError("it inverts a singular matrix")
        unit = [element / pivot for element in rows[column]]
        rows = [[a - row[column] * b for a, b in zip(row, unit, strict=True)] for row in rows]
        rows[column] = unit
    return tuple(tuple(row[size:]) for row in rows)
