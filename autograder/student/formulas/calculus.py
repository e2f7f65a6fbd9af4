"""Derivatives, limits and roots, by arithmetic with many digits. They need no knowledge of the right answer."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, getcontext

from . import arrays
from .arrays import Value, each, flat, shape
from .comparing import Evaluator, Quantity
from .evaluating import Point, precision
from .functions import ONE, whole
from .tree import Node, ShapeError, TooCostlyError, UndefinedError

LIMIT_CLOSE = Decimal("1e-8")
_MOST_ITERATIONS = 40


def _nudged(value: Value, place: int, amount: Decimal) -> Value:
    return (*value[:place], value[place] + amount, *value[place + 1 :]) if shape(value) else value + amount


def derivative(tree: Node, variable: Node) -> Quantity:
    """By a number, by one element of a vector, or by a whole vector, which gives the gradient."""
    name = (variable.args[0] if variable.op == "index" else variable).text

    def quantity(point: Point, evaluate: Evaluator) -> Value:
        step = ONE.scaleb(-getcontext().prec // 3)

        def slope(place: int) -> Value:
            ends = (evaluate(tree, {**point, name: _nudged(point[name], place, by)}) for by in (step, -step))
            return each(lambda above, below: (above - below) / (2 * step), *ends)

        if variable.op == "index":
            return slope(whole(evaluate(variable.args[1], point)) - 1)
        return tuple(map(slope, range(len(point[name])))) if shape(point[name]) else slope(0)

    return quantity


def limit(tree: Node, name: str, target: Node, side: int) -> Quantity:
    """`side` is 1 to come from above and -1 from below. The result is good to `LIMIT_CLOSE`."""

    def quantity(point: Point, evaluate: Evaluator) -> Value:
        goal = evaluate(target, point)

        def near(distance: Decimal) -> Value:
            value = distance.copy_sign(goal) if goal.is_infinite() else goal + side / distance
            return evaluate(tree, {**point, name: value})

        def approach(first: int, second: int) -> Value:
            with precision(getcontext().prec + second):  # the second is odd, so that (-1)^n does not settle
                return each(_settled, near(ONE.scaleb(first)), near(ONE.scaleb(second) + 1))

        try:
            return approach(24, 32)
        except TooCostlyError:
            raise
        except UndefinedError:  # an exponential overflows that far out
            return approach(12, 15)

    return quantity


def _settled(before: Decimal, after: Decimal) -> Decimal:
    if abs(after - before) <= LIMIT_CLOSE / 10 * (1 + abs(before)):
        return after if abs(after) > LIMIT_CLOSE / 100 else Decimal()
    if before.is_signed() == after.is_signed() and abs(after) > 100 * abs(before) > 1000:
        return Decimal("Infinity").copy_sign(after)
    raise UndefinedError("it does not settle on a limit fast enough to tell")


def extent(name: str, points: Sequence[Point]) -> tuple[Decimal, Decimal]:
    values = [element for point in points for element in flat(point[name])]
    return min(values), max(values)


def change(tree: Node, name: str, points: Sequence[Point]) -> Quantity:
    """How much it changes when one symbol moves within its range, to which a constant adds nothing."""
    low, high = extent(name, points)

    def quantity(point: Point, evaluate: Evaluator) -> Value:
        moved = each(lambda x: (3 * x + 4 * low + 3 * high) / 10, point[name])
        return each(Decimal.__sub__, evaluate(tree, {**point, name: moved}), evaluate(tree, point))

    return quantity


class Roots:
    """Values of an unknown at which a tree is 0, by Newton's method."""

    def __init__(self, name: str, points: Sequence[Point]) -> None:
        self._name, self._extent = name, extent(name, points)
        self._last: dict[int, Value] = {}  # at each point; the next equation most likely has the same root

    def find(self, tree: Node, point: Point, evaluate: Evaluator) -> Value:
        usual = point[self._name]
        for start, is_confined in ((self._last.get(id(point), usual), False), (usual, True)):
            with suppress(UndefinedError), precision(getcontext().prec):
                self._last[id(point)] = self._newton(tree, point, evaluate, start, is_confined)
                return self._last[id(point)]
        raise UndefinedError("no solution of it can be found")

    def _newton(self, tree: Node, point: Point, evaluate: Evaluator, x: Value, is_confined: bool) -> Value:
        def residual(value: Value) -> Value:
            found = tuple(flat(evaluate(tree, {**point, self._name: value})))
            if len(found) != len(flat(x)):
                raise ShapeError("it has not one equation for each unknown")
            return found

        digits, (low, high) = getcontext().prec, self._extent
        nudge, before, setbacks, inverse = ONE.scaleb(-digits // 2), None, 0, None
        for _ in range(_MOST_ITERATIONS):
            here = residual(x)
            if inverse is None or max(map(abs, here)) > ONE.scaleb(-digits // 3):
                moved = (residual(_nudged(x, place, nudge)) for place in range(len(here)))
                columns = [[(b - a) / nudge for a, b in zip(here, there, strict=True)] for there in moved]
                inverse = arrays.inverse(tuple(zip(*columns, strict=True)))
            step = tuple(flat(arrays.multiply(inverse, here)))
            size = max(map(abs, step))
            if size <= ONE.scaleb(12 - digits) * (1 + max(map(abs, flat(x)))):
                return x
            setbacks, before = setbacks + (before is not None and size >= before), size
            if setbacks > (14 if is_confined else 2):
                break
            old, x = x, each(Decimal.__sub__, x, step if shape(x) else step[0])
            if is_confined:
                x = each(lambda a, b: b if low < b < high else (a + (low if b <= low else high)) / 2, old, x)
        raise UndefinedError("no solution of it can be found")
