"""The functions that a formula may call, at the precision of the current decimal context."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, getcontext
from functools import lru_cache, reduce

from . import arrays
from .arrays import Value, each, flat, shape
from .tree import ShapeError, TooCostlyError, UndefinedError

ONE = Decimal(1)
_LARGEST_WHOLE = 2000


def whole(value: Value, largest: int = _LARGEST_WHOLE) -> int:
    if isinstance(value, tuple):
        raise ShapeError("it has an array where a whole number belongs")
    if abs(value) > largest:
        raise TooCostlyError("a count in it is too large")
    if abs(value - round(value)) > ONE.scaleb(-30):
        raise UndefinedError("it has a fraction where a whole number belongs")
    return round(Decimal(value))


def _remembered(function: Callable[[Decimal], Decimal]) -> Callable[[Decimal], Decimal]:
    """Successive lines take the same logarithms at the same points, and those are most of the cost."""
    cached = lru_cache(maxsize=2048)(lambda x, digits: function(x))
    return lambda x: cached(x, getcontext().prec)


exp = _remembered(Decimal.exp)


@_remembered
def ln(x: Decimal) -> Decimal:
    if x <= 0:
        raise UndefinedError("it takes the logarithm of a number that is not positive")
    return x.ln()


def power(base: Decimal, exponent: Decimal) -> Decimal:
    if not exponent:
        return ONE
    if exponent == exponent.to_integral_value() or not base:
        return base**exponent
    if base < 0:
        raise UndefinedError("it takes a root of a negative number")
    return exp(exponent * ln(base))


def _root(x: Decimal, degree: Decimal) -> Decimal:
    return -power(-x, 1 / degree) if x < 0 and degree % 2 == 1 else x.sqrt() if degree == 2 else power(x, 1 / degree)


def _series(term: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    total, count = term, 1
    while total + (term := term * ratio(count)) != total:
        total, count = total + term, count + 1
    return total


@_remembered
def _arctan(x: Decimal) -> Decimal:
    for _ in range(4):  # each halves the angle
        x /= 1 + (1 + x * x).sqrt()
    return 16 * _series(x, lambda n: -x * x * (2 * n - 1) / (2 * n + 1))


def pi() -> Decimal:
    return 4 * _arctan(ONE)


@_remembered
def _sin(x: Decimal) -> Decimal:
    x = x.remainder_near(2 * pi())
    return _series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def _cos(x: Decimal) -> Decimal:
    return _sin(x + pi() / 2)


def _arcsin(x: Decimal) -> Decimal:
    return 2 * _arctan(x / (1 + (1 - x * x).sqrt()))


def _factorial(x: Decimal) -> Decimal:
    if x < 0:
        raise UndefinedError("it takes the factorial of a negative number")
    return math.prod(map(Decimal, range(2, whole(x) + 1)), start=ONE)


def _binomial(n: Decimal, k: Decimal) -> Decimal:
    return math.prod(((n - taken) / (taken + 1) for taken in range(whole(k))), start=Decimal(k >= 0))


def _norm(value: Value, degree: Value = Decimal(2)) -> Decimal:
    if len(shape(value)) > 1 or shape(degree):
        raise ShapeError("it takes the norm of a matrix")
    sizes = [abs(element) for element in flat(value)]
    return max(sizes) if degree.is_infinite() else _root(sum((power(x, degree) for x in sizes), Decimal()), degree)


def _elements(value: Value) -> list[Decimal]:
    if not shape(value):
        raise ShapeError("it has a sum with nothing to run over")
    return flat(value)


def _extreme(choose: Callable[..., Decimal]) -> Callable[..., Value]:
    return lambda *values: each(choose, *values) if values[1:] else choose(_elements(values[0]))


_OF_A_NUMBER: dict[str, Callable[[Decimal], Decimal]] = {
    "exp": exp,
    "expm1": lambda x: exp(x) - 1,
    "log1p": lambda x: ln(1 + x),
    "sqrt": lambda x: _root(x, Decimal(2)),
    "cbrt": lambda x: _root(x, Decimal(3)),
    "square": lambda x: x * x,
    "abs": abs,
    "sign": lambda x: x.compare(0),
    # A value that is whole but for rounding must not fall to the next number.
    "floor": lambda x: (x + ONE.scaleb(-35)).to_integral_value(ROUND_FLOOR),
    "ceil": lambda x: (x - ONE.scaleb(-35)).to_integral_value(ROUND_CEILING),
    "factorial": _factorial,
    "Gamma": lambda x: _factorial(x - 1),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) / _cos(x),
    "cot": lambda x: _cos(x) / _sin(x),
    "sec": lambda x: 1 / _cos(x),
    "csc": lambda x: 1 / _sin(x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (exp(2 * x) + 1),
    "sech": lambda x: 2 / (exp(x) + exp(-x)),
    "arcsin": _arcsin,
    "arccos": lambda x: pi() / 2 - _arcsin(x),
    "arctan": _arctan,
}
# How many arguments each takes, and the function.
_OTHERS: dict[str, tuple[range, Callable[..., Value]]] = {
    "log": (range(1, 3), lambda x, *base: each(lambda a, b: ln(a) / ln(b), x, *base) if base else each(ln, x)),
    "root": (range(2, 3), lambda x, degree: each(_root, x, degree)),
    "binom": (range(2, 3), lambda n, k: each(_binomial, n, k)),
    "delta": (range(2, 3), lambda i, j: Decimal(i == j)),
    "max": (range(1, 20), _extreme(max)),
    "min": (range(1, 20), _extreme(min)),
    "sum": (range(1, 2), lambda x: sum(_elements(x))),
    "prod": (range(1, 2), lambda x: reduce(Decimal.__mul__, _elements(x))),
    "mean": (range(1, 2), lambda x: sum(_elements(x), Decimal()) / len(flat(x))),
    "len": (range(1, 2), lambda x: Decimal(len(x if shape(x) else _elements(x)))),
    "norm": (range(1, 3), _norm),
    "dot": (range(2, 3), lambda a, b: arrays.multiply(a, b, is_dot=True)),
    "transpose": (range(1, 2), arrays.transpose),
    "inv": (range(1, 2), lambda x: arrays.inverse(x) if shape(x) else 1 / x),
    "solve": (range(2, 3), lambda a, b: arrays.multiply(arrays.inverse(a), b)),
    "eye": (range(1, 2), lambda size: arrays.identity(max(whole(size, 12), 1))),
    "trace": (range(1, 2), lambda x: sum(x[i][i] for i in range(arrays.square_size(x)))),
}


def arity(function: str) -> range:
    return range(1, 2) if function in _OF_A_NUMBER else _OTHERS[function][0] if function in _OTHERS else range(0)


def apply(function: str, values: list[Value]) -> Value:
    return each(_OF_A_NUMBER[function], *values) if function in _OF_A_NUMBER else _OTHERS[function][1](*values)
