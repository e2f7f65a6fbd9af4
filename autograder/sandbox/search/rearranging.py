"""Changes to whole statements: one is moved, removed or added."""

import ast
import re
from collections.abc import Collection, Iterator
from itertools import product
from typing import Any

from autograder.student.lines import INDENT, LOOPS, Block, Code, apply, at_depth

_EXITS = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def rearranged(code: Code, lines: Collection[int]) -> Iterator[Block]:
    return (block for node in code.statements[1:] if node.lineno in lines for block in _rearranged(code, node))


def _rearranged(code: Code, node: Any) -> Iterator[Block]:
    parent, lines, removal = code.parent[node], code.lines_of(node), code.removal(node)
    if lines[0].lstrip().startswith("elif "):
        yield code.rewrite(node, lines[0].replace("elif", "if", 1), *lines[1:])
        yield apply(code.lines, [removal])
        return
    yield apply(code.lines, [removal])
    siblings = next(body for body in (parent.body, getattr(parent, "orelse", []), [node]) if node in body)
    place = siblings.index(node)
    if isinstance(node, ast.If) and place and isinstance(siblings[place - 1], ast.If):
        yield code.rewrite(node, lines[0].replace("if", "elif", 1), *lines[1:])
    if len(lines) <= 2:
        yield from (apply(code.lines, [removal, arrival]) for arrival in _new_places(code, node, siblings))
    if code.loop_around(node) and isinstance(parent, ast.If) and node is siblings[-1] and not isinstance(node, _EXITS):
        yield apply(code.lines, [code.after(node, "break")])
    if isinstance(node, ast.While):
        for name in dict.fromkeys(each.id for each in ast.walk(node.test) if isinstance(each, ast.Name)):
            yield from (apply(code.lines, [code.after(node.body[-1], f"{name} {sign}= 1")]) for sign in "+-")


def _new_places(code: Code, node: Any, siblings: list[Any]) -> Iterator[tuple[int, int, Block]]:
    lines, place, parent = code.lines_of(node), siblings.index(node), code.parent[node]
    if parent is not code.tree and not code.lines_of(parent)[0].lstrip().startswith("elif "):
        yield code.after(parent, *lines)
        yield code.before(parent, *lines)
    for other in siblings[max(place - 3, 0) : place]:
        yield code.before(other, *lines)
    if place and isinstance(above := siblings[place - 1], (*LOOPS, ast.If)):
        yield code.after(above.body[-1], *lines)
    for below in siblings[place + 1 : place + 3]:
        yield code.after(below, *lines)
        if isinstance(below, LOOPS):
            yield code.before(below.body[0], *lines)


def _constant_results(code: Code) -> list[str]:
    """0 equals False, so whichever is tried first passes. The code shows which of them is meant."""
    return ["False", "True"] if re.search("return (True|False|.* == )", "\n".join(code.lines)) else ["0", "1"]


def endings(code: Code) -> Iterator[Block]:
    """A result for a function that can run off its end."""
    if isinstance(code.tree, ast.FunctionDef) and not isinstance(last := code.tree.body[-1], ast.Return):
        results = [*code.variables[::-1], *_constant_results(code), "-1", *(f"len({name})" for name in code.parameters)]
        yield from (apply(code.lines, [code.after(last, f"return {result}")]) for result in results)


def guards(code: Code) -> Iterator[Block]:
    """An early result for an empty or zero argument."""
    for name in code.parameters:
        results = [*_constant_results(code), "[]", "None", *code.parameters]
        for test, result in product((f"len({name}) == 0", f"{name} == 0"), results):
            yield apply(code.lines, [code.before(code.tree.body[0], f"if {test}:", f"{INDENT}return {result}")])


def later_guards(code: Code) -> Iterator[Block]:
    """The same for a variable, just after it gets its value."""
    for node in code.tree.body if isinstance(code.tree, ast.FunctionDef) else ():
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call | ast.Subscript | ast.ListComp | ast.BinOp):
            name = code.text(node.targets[0])
            for test, result in product((f"len({name}) == 0", f"{name} == 0"), [*_constant_results(code), "None"]):
                yield apply(code.lines, [code.after(node, f"if {test}:", f"{INDENT}return {result}")])


def inserted(code: Code, lines: Block) -> Iterator[Block]:
    """With these lines before or after each statement, except where they would cut other lines off."""
    for node in code.statements[1:]:
        if code.lines_of(node)[0].lstrip().startswith("elif "):
            continue
        last = node is code.parent[node].body[-1] or [node] == getattr(code.parent[node], "orelse", [])[-1:]
        if last and not isinstance(node, _EXITS):
            yield apply(code.lines, [code.after(node, *lines)])
        if not at_depth(lines, 0)[0].startswith("return"):
            yield apply(code.lines, [code.before(node, *lines)])
