"""Habits from single numbers that fail on NumPy's arrays."""

import ast
import re
from collections.abc import Iterator

from ..lines import Block, Code
from .rules import slip


@slip(
    "chained-comparison",
    "Comparing arrays: `&`, not `a < x < b`",
    "A chained comparison such as `a < x < b` works on one number, but not on an array.",
    "Make the two comparisons separately, each in brackets, and join them with `&`.",
    ast.Compare,
)
def _unchained(code: Code, node: ast.Compare) -> Iterator[Block]:
    if len(node.ops) > 1:
        pairs = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
        yield code.replace(node, f"({' & '.join(f'({ast.unparse(ast.Compare(a, [op], [b]))})' for a, op, b in pairs)})")


@slip(
    "and-on-arrays",
    "Combining arrays of truth values: `&` and `|`",
    "`and` and `or` work on single truth values, but not on arrays.",
    "Use `&` or `|`, with each comparison in brackets.",
    ast.BoolOp,
)
def _elementwise(code: Code, node: ast.BoolOp) -> Iterator[Block]:
    if all(isinstance(value, ast.Compare) for value in node.values):
        sign = " & " if isinstance(node.op, ast.And) else " | "
        yield code.replace(node, f"({sign.join(f'({code.text(value)})' for value in node.values)})")


@slip(
    "repeated-index",
    "Counting with an array of indices",
    "`counts[ids] += 1` adds only once for an index, however often that index occurs in `ids`.",
    "Count in a loop, or look up `np.add.at` and `np.bincount`.",
    ast.AugAssign,
)
def _added_at(code: Code, node: ast.AugAssign) -> Iterator[Block]:
    if isinstance(node.target, ast.Subscript) and isinstance(node.op, ast.Add):
        parts = ", ".join(f"({code.text(each)})" for each in (node.target.value, node.target.slice, node.value))
        yield code.replace(node, f"np.add.at({parts})")


@slip(
    "integer-array",
    "An array of integers cuts off fractions",
    "The results go into an array of integers, which silently cuts off their fractions.",
    "Make that array with `dtype=float`.",
    ast.Assign,
)
def _of_floats(code: Code, node: ast.Assign) -> Iterator[Block]:
    if re.search(r"\.(array|asarray|copy|full|\w+_like)\(|dtype=int", text := code.text(node.value)):
        yield code.replace(node.value, f"({text}).astype(float)")


@slip(
    "shape-not-a-tuple",
    "A shape is one tuple",
    "`np.zeros` and its like take the whole shape as their first argument.",
    "Put the sizes in a second pair of brackets.",
    ast.Call,
)
def _shape(code: Code, node: ast.Call) -> Iterator[Block]:
    if getattr(node.func, "attr", "") in ("zeros", "ones", "empty") and len(node.args) > 1:
        yield code.replace(node, f"{code.text(node.func)}(({', '.join(map(code.text, node.args))}))")


@slip(
    "math-on-array",
    "`math` takes one number, and NumPy a whole array",
    "A function from `math` is given an array, but takes only one number.",
    "Use NumPy's function of the same name.",
    ast.Attribute,
)
def _vectorised(code: Code, node: ast.Attribute) -> Iterator[Block]:
    if code.text(node.value) == "math":
        yield code.replace(node.value, "np")
