"""Results that are dropped, or returned too soon."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from ..lines import LOOPS, Block, Code, apply
from .rules import IN_PLACE, slip


@slip(
    "return-in-loop",
    "`return` inside a loop ends it",
    "A `return` inside the loop ends the function there, before the loop has seen the remaining items.",
    "Ask which results can be known only once the loop has finished, and return those after it.",
    ast.Return,
    ast.If,
)
def _returned_later(code: Code, node: Any) -> Iterator[Block]:
    loop = code.loop_around(node)
    parent = code.parent[node]
    always = parent is loop or getattr(parent, "orelse", None) == [node]  # reached whenever nothing above applies
    decides = always and (isinstance(node, ast.Return) or (node.orelse and isinstance(node.body[-1], ast.Return)))
    if loop and decides and node.end_lineno == loop.end_lineno and not code.lines_of(node)[0].lstrip().startswith("el"):
        for outer in (each for each in code.around(node) if isinstance(each, LOOPS)):
            yield apply(code.lines, [code.removal(node), code.after(outer, *code.lines_of(node))])


@slip(
    "prints",
    "`return`, not `print`",
    "It prints its result, and so returns nothing to its caller.",
    "Replace `print` with `return`.",
    ast.FunctionDef,
)
def _returned_not_printed(code: Code, node: ast.FunctionDef) -> Iterator[Block]:
    found = {}
    for each in code.statements:
        match each:
            case ast.Expr(ast.Call(ast.Name("print"), [value])) | ast.Return(ast.Call(ast.Name("print"), [value])):
                found[each] = f"return {code.text(value)}"
    if found:
        yield code.replace_all(found)
        yield from (code.replace(each, text) for each, text in found.items())


@slip(
    "lost-result",
    "A result must be stored or returned",
    "A line works out a value and then drops it. Calls such as `sorted(x)` and `s.upper()` leave `x` and `s` alone.",
    "Assign the result to a name, or return it.",
    ast.Expr,
)
def _kept(code: Code, node: ast.Expr) -> Iterator[Block]:
    text, value = code.text(node), node.value
    if isinstance(value, ast.Constant) or re.match(rf"print\(|.*\.({'|'.join(IN_PLACE)})\(", text):
        return
    yield code.replace(node, f"return {text}")
    names = [each.id for each in ast.walk(value) if isinstance(each, ast.Name) and each.id in code.variables]
    yield from (code.replace(node, f"{name} = {text}") for name in names[:2])


@slip(
    "in-place-result",
    "Methods that change a list return `None`",
    "Methods such as `append`, `sort` and `reverse` change the list itself, and return `None`.",
    "Call the method on a line of its own, and then use the list.",
    ast.Assign,
    ast.Return,
)
def _changed_then_used(code: Code, node: Any) -> Iterator[Block]:
    match node.value:
        case ast.Call(ast.Attribute(ast.Name(owner), method)) if method in IN_PLACE:
            call = code.text(node.value)
            rest = code.text(node).replace(call, owner)
            yield code.rewrite(node, call, *[rest] * (rest != f"{owner} = {owner}"))
