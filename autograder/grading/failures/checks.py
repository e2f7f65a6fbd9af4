"""What a failing statement was checking: that two values agree, or that an error is raised."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from autograder.grading.failures.outline import called

Pair = tuple[ast.expr, ast.expr]

# Libraries and courses have many such functions, and name them alike.
_COMPARES = re.compile(r"(?i)(?!.*not).*(equals?|close|equiv)|eq_?|assert_?is")
_PASSES_ON = re.compile(r"(?i)all|bool|assert_?(true)?|ok_")
_MEASURES = re.compile(r"f?abs|absolute|norm|a?max|sum|mean|sqrt")
_RAISES = re.compile(r"(?i)(assert_?)?raises(_?regexp?)?")
_TRIES = ast.Try | ast.TryStar


def condition_of(statement: ast.stmt, around: Sequence[ast.AST]) -> tuple[ast.stmt, ast.expr | None]:
    """The expression that decided the failure, and its statement. For `if ...: raise`, that is the `if`."""
    if fails_outright(statement):
        block = next(iter(around), None)
        return (block, block.test) if isinstance(block, ast.If) else (statement, None)
    return statement, statement.test if isinstance(statement, ast.Assert) else getattr(statement, "value", None)


def fails_outright(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assert):
        return isinstance(statement.test, ast.Constant)
    return isinstance(statement, ast.Raise) or called(getattr(statement, "value", None)) == "fail"


def compared(node: ast.expr | None, ran: Callable[[ast.expr], bool], must_hold: bool = True) -> Pair | None:
    """The two values that should have agreed. `must_hold` is False for a condition under which the test fails."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            return compared(node.operand, ran, not must_hold)
        case ast.BoolOp():  # the last one that ran decided it
            return compared(next(filter(ran, reversed(node.values)), None), ran, must_hold)
        case ast.Compare(ops=[operator]):
            return _sides(node, operator, must_hold)
        case ast.GeneratorExp():
            return compared(node.elt, ran, must_hold)
        case ast.Call() if must_hold:
            operands = _operands(node)
            if _COMPARES.fullmatch(called(node)) and len(operands) > 1:
                return operands[0], operands[1]
            return compared(operands[0], ran) if operands and _PASSES_ON.fullmatch(called(node)) else None
    return None


def _sides(node: ast.Compare, operator: ast.cmpop, must_hold: bool) -> Pair | None:
    if isinstance(operator, ast.Eq | ast.Is if must_hold else ast.NotEq | ast.IsNot):
        return node.left, node.comparators[0]
    if not isinstance(operator, ast.Lt | ast.LtE if must_hold else ast.Gt | ast.GtE):
        return None
    gap, measured = node.left, False  # as in abs(a - b) < 1e-6
    while True:
        if isinstance(gap, ast.Call) and _MEASURES.fullmatch(called(gap)) and (operands := _operands(gap)):
            gap, measured = operands[0], measured or bool(re.search("abs|norm", called(gap)))
        elif isinstance(gap, ast.BinOp) and isinstance(gap.op, ast.Div | ast.Pow):
            measured, gap = measured or isinstance(gap.op, ast.Pow), gap.left
        else:
            break
    return (gap.left, gap.right) if measured and isinstance(gap, ast.BinOp) and isinstance(gap.op, ast.Sub) else None


def _operands(call: ast.Call) -> list[ast.expr]:
    """The object comes first in `a.equals(b)` and `(a == b).all()`."""
    named = [each.value for each in call.keywords if each.arg in ("actual", "desired", "expected", "left", "right")]
    given = [*call.args, *named]
    is_method = isinstance(call.func, ast.Attribute) and len(given) < (2 if _COMPARES.fullmatch(called(call)) else 1)
    return [call.func.value, *given] if is_method and isinstance(call.func, ast.Attribute) else given


def expected_error(
    statement: ast.stmt, around: Sequence[ast.AST], before: ast.stmt | None, was_raised: bool
) -> tuple[str, list[ast.stmt]] | None:
    """The error that the test wanted, with the statements that should have raised it.

    `was_raised` says that the statement ended in some other error, and not in a failed check.
    """
    for node in (statement, *around):
        calls = (
            [each.context_expr for each in node.items] if isinstance(node, ast.With) else [getattr(node, "value", None)]
        )
        for call in calls:
            if isinstance(call, ast.Call) and _RAISES.fullmatch(called(call)) and call.args:
                return ast.unparse(call.args[0]), node.body if isinstance(node, ast.With) else []
    attempts = [each for each in around if isinstance(each, _TRIES) and _demands_an_error(each)]
    if attempts and (was_raised or fails_outright(statement)):
        return _caught_by(attempts[0])
    flag = statement.test.id if isinstance(statement, ast.Assert) and isinstance(statement.test, ast.Name) else ""
    if isinstance(before, _TRIES) and flag in (each.id for each in _handled(before) if isinstance(each, ast.Name)):
        return _caught_by(before)
    return None


def _demands_an_error(attempt: ast.Try | ast.TryStar) -> bool:
    return bool(attempt.handlers) and any(map(fails_outright, (*attempt.body, *attempt.orelse)))


def _caught_by(attempt: ast.Try | ast.TryStar) -> tuple[str, list[ast.stmt]]:
    welcome = (each for each in attempt.handlers if not any(map(fails_outright, each.body)))
    kinds = [ast.unparse(each.type) for each in welcome if each.type]
    return " or ".join(kinds) or "an error", attempt.body


def _handled(attempt: ast.Try | ast.TryStar) -> Iterator[ast.AST]:
    return (node for handler in attempt.handlers for node in ast.walk(handler))
