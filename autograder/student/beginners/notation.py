"""Notation that means one thing in mathematics or in speech, and another in Python."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from ..lines import Block, Code
from .rules import slip


@slip(
    "caret",
    "Powers: `**`, not `^`",
    "In Python `^` is not a power: it combines the bits of two whole numbers.",
    "Write a power with `**`.",
)
def powers(code: Code) -> Iterator[Block]:
    """The standard layout drops brackets that `^` does not need and `**` does, so each placing of them is tried."""
    carets = [node for node in code.nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)]
    if not carets:
        yield code.lines
        return
    caret = min(carets, key=lambda node: (node.lineno, node.left.end_col_offset))
    bases = [caret.left]
    while isinstance(bases[-1], ast.BinOp):
        bases.append(bases[-1].right)
    exponents = [[], [caret.right]] if isinstance(caret.right, ast.BinOp) else [[]]
    for exponent, base in itertools.product(exponents, bases):
        lines = list(code.replace_all({node: f"({code.text(node)})" for node in (base, *exponent)}))
        lines[caret.lineno - 1] = lines[caret.lineno - 1].replace(" ^ ", " ** ", 1)
        if lines[caret.lineno - 1].count(" ^ ") < code.lines[caret.lineno - 1].count(" ^ "):
            yield from powers(Code(tuple(lines)))


@slip(
    "float-index",
    "An index must be a whole number",
    "A float is used as an index or a count. Even `2.0` will not do, and `/` and `np.ceil` always give floats.",
    "Convert it with `int(...)`, or divide with `//`.",
    ast.Subscript,
    ast.Call,
)
def _whole(code: Code, node: Any) -> Iterator[Block]:
    if isinstance(node, ast.Call):
        indices = node.args if code.text(node.func) == "range" else []
    else:
        indices = getattr(node.slice, "elts", [node.slice])
        indices = [end for i in indices for end in ((i.lower, i.upper) if isinstance(i, ast.Slice) else [i]) if end]
    for index in indices:
        if isinstance(index, ast.BinOp | ast.Call | ast.Name | ast.Subscript):
            yield code.replace(index, f"int({code.text(index)})")


@slip(
    "floor-division",
    "`/` divides and `//` rounds down",
    "`//` rounds the quotient down to a whole number.",
    "Divide with `/`.",
    ast.BinOp,
)
def _divided(code: Code, node: ast.BinOp) -> Iterator[Block]:
    if isinstance(node.op, ast.FloorDiv):
        yield code.replace(node, f"({code.text(node.left)}) / ({code.text(node.right)})")


@slip(
    "bare-alternative",
    "Each side of `or` is a whole condition",
    "`x == 1 or 2` does not compare `x` with 2: each side of `or` is judged by itself.",
    "Write the comparison out on both sides, or use `in`.",
    ast.BoolOp,
)
def _compared_again(code: Code, node: ast.BoolOp) -> Iterator[Block]:
    first, *others = node.values
    bare = [each for each in others if isinstance(each, ast.Constant | ast.List | ast.Tuple)]
    if bare and isinstance(first, ast.Compare):
        yield code.replace_all({each: ast.unparse(ast.Compare(first.left, first.ops[:1], [each])) for each in bare})


@slip(
    "not-called",
    "Calling a method needs brackets",
    "A method is named but not called, so it never runs.",
    "Put `()` after its name.",
    ast.Attribute,
)
def _called(code: Code, node: ast.Attribute) -> Iterator[Block]:
    parent = code.parent[node]
    if getattr(parent, "func", None) is not node and not isinstance(parent, ast.Attribute):
        yield code.replace(node, f"{code.text(node)}()")


@slip(
    "wrong-brackets",
    "Square brackets index, and round ones call",
    "The wrong kind of bracket is used: `x[i]` picks an item, and `f(x)` calls a function.",
    "Check which of the two each bracket on that line is meant to do.",
    ast.Call,
    ast.Subscript,
)
def _other_brackets(code: Code, node: Any) -> Iterator[Block]:
    match node:
        case ast.Call(ast.Name(name), [index]) if name in code.variables:
            yield code.replace(node, f"{name}[{code.text(index)}]")
        case ast.Subscript(ast.Name(name) | ast.Attribute(_, name), index) if name not in code.variables:
            yield code.replace(node, f"{code.text(node.value)}({code.text(index)})")


@slip(
    "implied-product",
    "A product needs `*`",
    "Python reads `2(x + 1)` or `(a)(b)` as a call, and not as a product.",
    "Write `*` between the factors.",
    ast.Call,
)
def _multiplied(code: Code, node: ast.Call) -> Iterator[Block]:
    number = isinstance(node.func, ast.BinOp | ast.Constant) or code.text(node.func) in code.variables
    if number and len(node.args) == 1:
        yield code.replace(node, f"({code.text(node.func)}) * ({code.text(node.args[0])})")


@slip(
    "reversed-increment",
    "`+=`, not `=+`",
    "`x =+ 1` sets `x` to +1. It adds nothing.",
    "Put the sign before the `=`.",
    ast.Assign,
)
def _incremented(code: Code, node: ast.Assign) -> Iterator[Block]:
    if " = +" in code.text(node):
        yield code.replace(node, code.text(node).replace(" = +", " += ", 1))


@slip(
    "equals-for-assignment",
    "`=` assigns and `==` compares",
    "A line has `==` where it means to assign, so it compares the two sides and changes nothing.",
    "Assign with a single `=`.",
    ast.Expr,
)
def _assigned(code: Code, node: ast.Expr) -> Iterator[Block]:
    if isinstance(node.value, ast.Compare):
        yield code.replace(node, code.text(node).replace(" == ", " = ", 1))
