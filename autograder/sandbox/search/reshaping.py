"""Changes to the shape of one expression: a part is dropped, added, moved or bracketed otherwise."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from autograder.sandbox.search.mutations import SIGNS, is_value
from autograder.student.lines import Code

_WRAPPERS = ("abs({})", "-({})", "1 - ({})", "({}) ** 2", "({}) ** 0.5", "1 / ({})", "2 * ({})", "({}) / 2", "len({})")
_CONVERSIONS = (
    "list({})",
    "tuple({})",
    "sorted({})",
    "({})[::-1]",
    "[{}]",
    "({},)",
    "int({})",
    "({}).lower()",
    "sum({})",
)
_ARRAY_WRAPPERS = ("np.exp({})", "np.log({})", "np.array({})", "np.sort({})", "np.sum({})", "np.mean({})", "({}).T")
_AXES: tuple[str, ...] = ("axis=0", "axis=1", "keepdims=True")
_OPTIONS: dict[str, tuple[str, ...]] = {}
_OPTIONS |= dict.fromkeys(("sum", "mean", "median", "prod", "cumsum", "argmin", "argmax", "any", "all", "norm"), _AXES)
_OPTIONS |= dict.fromkeys(("min", "max"), (*_AXES, "default=0", "default=None", "key=len"))
_OPTIONS |= dict.fromkeys(("std", "var"), (*_AXES, "ddof=1", "ddof=0"))
_OPTIONS |= dict.fromkeys(("sort", "sorted"), ("reverse=True", "key=len"))
_OPTIONS |= {"get": ("0",), "enumerate": ("1",), "round": ("2",), "searchsorted": ("side='right'",)}


def simpler(code: Code, node: Any) -> Iterator[str]:
    match node:
        case ast.BinOp(one, _, other) | ast.IfExp(_, one, other):
            kept = [one, other]
        case ast.BoolOp(_, values):
            kept = values
        case ast.Call(function, arguments, keywords):
            kept = [*arguments[:1], *([function.value] if isinstance(function, ast.Attribute) else [])]
            given = [code.text(each) for each in (*arguments, *keywords)]
            for place in range(len(given) if len(given) > 1 or keywords else 0):
                yield f"{code.text(function)}({', '.join(given[:place] + given[place + 1 :])})"
        case ast.Subscript(value, index, ast.Load()):
            kept = [value, index]
        case _:
            kept = []
    yield from (f"({code.text(each)})" for each in kept if not isinstance(each, ast.Slice))


def reordered(code: Code, node: Any) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.Pow() | ast.Add() | ast.MatMult() | ast.Mod(), right):
            items = [left, right]
        case ast.Call(_, items) | ast.Tuple(items, ast.Load()) | ast.List(items) | ast.BoolOp(_, items):
            pass
        case ast.IfExp(_, one, other):
            items = [one, other]
        case _:
            items = []
    for one, other in combinations(items[:5], 2):
        line = code.replace_all({one: f"({code.text(other)})", other: f"({code.text(one)})"})[node.lineno - 1].encode()
        yield line[node.col_offset : node.end_col_offset + 4].decode()
    match node:
        case ast.Call(outer, [ast.Call(inner, [value])]):
            yield f"{code.text(inner)}({code.text(outer)}({code.text(value)}))"


def regrouped(code: Code, node: Any) -> Iterator[str]:
    """The same terms with a bracket in another place."""
    match node:
        case ast.BinOp(left, operator, right):
            a, sign, b = code.text(left), SIGNS.get(type(operator)), code.text(right)
            if isinstance(left, ast.BinOp):
                yield f"(({code.text(left.left)}) {SIGNS.get(type(left.op))} (({code.text(left.right)}) {sign} ({b})))"
                if isinstance(left.left, ast.BinOp) and isinstance(left.left.op, ast.Div):
                    top = code.text(left.left.left)
                    yield f"({code.text(node).replace(f'{top} / ', f'{top} / (', 1)}))"
            if isinstance(right, ast.BinOp):
                inner = f"({a}) {sign} ({code.text(right.left)})"
                yield f"(({inner}) {SIGNS.get(type(right.op))} ({code.text(right.right)}))"
            if isinstance(left, ast.Call) and len(left.args) == 1 and not left.keywords:
                yield f"{code.text(left.func)}(({code.text(left.args[0])}) {sign} ({b}))"
            if isinstance(right, ast.Call) and len(right.args) == 1 and not right.keywords:
                yield f"{code.text(right.func)}(({a}) {sign} ({code.text(right.args[0])}))"
        case ast.Call(function, [ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right])], []):
            yield f"({code.text(function)}({code.text(left)}) {SIGNS.get(type(operator))} ({code.text(right)}))"


def wrapped(code: Code, node: Any) -> Iterator[str]:
    if not is_value(code, node) or isinstance(node, ast.Constant | ast.Tuple):
        return
    text, parent = code.text(node), code.parent[node]
    if getattr(parent, "test", None) is node:
        yield f"(not ({text}))"
        return
    forms = [*_WRAPPERS, *_CONVERSIONS, "({}) + 1", "({}) - 1"]
    forms += _ARRAY_WRAPPERS if re.search(r"\bnp\.", "".join(code.lines)) else ()
    yield from (f"({form.format(text)})" for form in forms)
    if isinstance(node, ast.Name):
        yield from (f"{name}[{text}]" for name in code.variables if name != text)
        yield from (f"{text}[{name}]" for name in [*code.variables, "0", "-1", "1:", ":-1"] if name != text)
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        yield f"{code.text(node.value)}.get(({code.text(node.slice)}), 0)"


def options(code: Code, node: Any) -> Iterator[str]:
    if isinstance(node, ast.Call):
        given = [f"({code.text(each)})" for each in node.args] + [code.text(each) for each in node.keywords]
        name = code.text(node.func).rpartition(".")[2]
        yield from (f"{code.text(node.func)}({', '.join([*given, option])})" for option in _OPTIONS.get(name, ()))


def with_a_term(code: Code, node: Any) -> Iterator[str]:
    if is_value(code, node) and isinstance(code.parent[node], ast.Assign | ast.AugAssign | ast.Return | ast.Tuple):
        yield from (f"(({code.text(node)}) {sign} {name})" for name in code.variables for sign in "+-*/")
