"""One list reached under two names, or changed while it is in use."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from ..lines import Block, Code, apply
from .rules import IN_PLACE, slip


@slip(
    "shared-rows",
    "Nested lists: `[[0] * n] * n` repeats one row",
    "`[[0] * n] * n` holds the same row n times, so a change to one row shows in all of them.",
    "Make each row separately, in a loop or a comprehension.",
    ast.BinOp,
)
def _separate_rows(code: Code, node: ast.BinOp) -> Iterator[Block]:
    for rows, count in ((node.left, node.right), (node.right, node.left)):
        match rows, node.op:
            case ast.List([ast.List() | ast.BinOp() | ast.ListComp() | ast.Dict() as row]), ast.Mult():
                yield code.replace(node, f"[{code.text(row)} for _ in range({code.text(count)})]")


@slip(
    "shared-list",
    "Two names for one list",
    "`a = b = []` makes one list with two names, so whatever goes into one is in the other.",
    "Give each name a list of its own.",
    ast.Assign,
)
def _separate_lists(code: Code, node: ast.Assign) -> Iterator[Block]:
    if len(node.targets) > 1:
        yield code.rewrite(node, *(f"{code.text(target)} = {code.text(node.value)}" for target in node.targets))


@slip(
    "mutable-default",
    "A default list is made only once",
    "A default such as `seen=[]` is made once, so each call finds what the calls before left in it.",
    "Use `None` as the default, and make the list inside the function.",
    ast.FunctionDef,
)
def _fresh_default(code: Code, node: ast.FunctionDef) -> Iterator[Block]:
    for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
        if isinstance(default, ast.List | ast.Dict):
            line = f"{parameter.arg} = {code.text(default)} if {parameter.arg} is None else {parameter.arg}"
            yield apply(code.replace(default, "None"), [code.before(node.body[0], line)])


@slip(
    "changed-while-looping",
    "Changing a list while looping over it",
    "The loop changes the collection that it is going through, so it skips or repeats items.",
    "Loop over a copy, or build a new list.",
    ast.For,
)
def _over_a_copy(code: Code, node: ast.For) -> Iterator[Block]:
    name = re.escape(code.text(node.iter))
    if re.search(rf"\b{name}\.(remove|pop|append|insert)\(|del {name}\[", "\n".join(code.lines_of(node))):
        yield code.replace(node.iter, f"list({code.text(node.iter)})")


@slip(
    "changed-input",
    "Assignment does not copy",
    "It changes a list or an array that it was given. `b = a` makes no copy: both names see every change.",
    "Work on a copy, such as `list(x)` or `np.array(x, dtype=float)`.",
    ast.Assign,
    ast.FunctionDef,
)
def _copied(code: Code, node: Any) -> Iterator[Block]:
    def is_changed(name: str) -> bool:
        changing = rf"^ *(del {name}\[|{name}(\[.*\] .?= | .= |\.({'|'.join(IN_PLACE)}|pop)\())"
        return bool(re.search(changing, "\n".join(code.lines), re.MULTILINE))

    for copy in ("{}.copy()", "np.array({}, dtype=float)"):
        match node:
            case ast.Assign([ast.Name(name)], ast.Name(given)) if given in code.parameters and is_changed(name):
                yield code.replace(node.value, copy.format(given))
            case ast.FunctionDef(body=[first, *_]):
                for name in filter(is_changed, code.parameters):
                    yield apply(code.lines, [code.before(first, f"{name} = {copy.format(name)}")])
