"""Small changes to a piece of code, of the kinds that a hurried person makes."""

import ast
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass

from autograder.course.code import statements

_OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Pow: (ast.Mult,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_PAIRS = ["min max", "argmin argmax", "minimum maximum", "log log2", "ceil floor", "sum mean", "std var", "any all"]
_NAMES = {one: other for pair in _PAIRS for one, other in (pair.split(), pair.split()[::-1])}
_DROPPED = ("abs", "sqrt", "sorted", "sort", "exp")


@dataclass
class Mutation:
    source: str  # the whole cell, changed
    change: str


def mutations(source: str, given_lines: Collection[str] = ()) -> Iterator[Mutation]:
    """One change at a time, on the lines that are not given to students."""
    tree = ast.Module(statements(source) or [], [])
    lines = source.split("\n")
    seen = {ast.unparse(tree)}
    for node, parent, field, position in list(_expressions(tree)):
        if lines[node.lineno - 1] in given_lines:
            continue
        for changed in _variants(node):
            _put(parent, field, position, changed)
            mutated = ast.unparse(tree)
            _put(parent, field, position, node)
            if mutated not in seen:
                seen.add(mutated)
                yield Mutation(mutated, f"line {node.lineno}: `{ast.unparse(node)}` → `{ast.unparse(changed)}`")


def _expressions(tree: ast.AST) -> Iterator[tuple[ast.expr | ast.AugAssign, ast.AST, str, int | None]]:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            for position, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(node, ast.expr | ast.AugAssign):
                    yield node, parent, field, position


def _put(parent: ast.AST, field: str, position: int | None, node: ast.AST) -> None:
    if position is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[position] = node


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
            if isinstance(node, ast.BinOp):
                yield from (node.left, node.right)
            if isinstance(node, ast.BinOp) and isinstance(op, ast.Sub | ast.Div):
                yield _with(node, left=node.right, right=node.left)
        case ast.Compare(ops=ops):
            for i, operator in enumerate(ops):
                others = _OPERATORS.get(type(operator), ())
                yield from (_with(node, ops=[*ops[:i], other(), *ops[i + 1 :]]) for other in others)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Name(id=name, ctx=ast.Load()) if name in _NAMES:
            yield _with(node, id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield _with(node, attr=_NAMES[name])
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[argument]) if name in _DROPPED:
            yield argument
