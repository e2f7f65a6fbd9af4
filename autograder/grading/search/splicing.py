"""Carry a fix from the standard layout back into the student's own text, with its comments and spacing."""

import ast
from functools import lru_cache
from typing import Any

from autograder.course.code import statements
from autograder.student.lines import INDENT, Block, block_of, changes, depth_of, has_docstring, statements_in


@lru_cache(maxsize=1024)
def spans(source: str, block: Block) -> list[tuple[int, int]]:
    """For each line of the block, the lines of the source that it came from: from one index up to another."""
    lines, found = source.split("\n"), {}
    for theirs, standard in zip(
        _without_docstrings(source), statements_in(ast.parse("\n".join(block)).body[0]), strict=True
    ):
        theirs, standard = (getattr(each, "pattern", each) for each in (theirs, standard))
        end = theirs.end_lineno
        if body := getattr(theirs, "body", None):
            end = max(body[0].lineno - 1, theirs.lineno)
            while end > theirs.lineno and lines[end - 1].strip()[:1] in ("", "#"):
                end -= 1
        found[standard.lineno - 1] = (theirs.lineno - 1, end)
    for index, line in enumerate(block):  # `else:` and decorators have no statement of their own
        if index not in found:
            start = found[index - 1][1] if index else 0
            at = next((at for at in range(start, len(lines)) if lines[at].lstrip()[:1] == line.lstrip()[:1]), start - 1)
            found[index] = (at, at + 1)
    return [found[index] for index in range(len(block))]


def _without_docstrings(source: str) -> list[Any]:
    nodes = list(statements_in((statements(source) or [])[0]))
    docstrings = [node.body[0] for node in nodes if has_docstring(node) and len(node.body) > 1]
    return [node for node in nodes if node not in docstrings]


@lru_cache(maxsize=1024)
def spliced(source: str, block: Block, fixed: Block) -> str:
    """The source of one statement, changed as its block was."""
    lines, where = source.split("\n"), spans(source, block)
    for start, end, new in changes(block, fixed)[::-1]:
        while 0 < start < len(block) and where[start][0] < where[start - 1][1]:  # as in `if x: y`, they share a line
            start, new = start - 1, (block[start - 1], *new)
        while start < end < len(block) and where[end][0] < where[end - 1][1]:
            end, new = end + 1, (*new, block[end])
        margins = _margins(source, block, end, max(map(depth_of, new), default=0))
        text = [margins[depth_of(line)] + line.lstrip() for line in new]
        if end > start:
            lines[where[start][0] : where[end - 1][1]] = text
        else:
            at = insertion_point(source, block, start, new)
            lines[at:at] = text
    if tuple(line for node in statements("\n".join(lines)) or [] for line in block_of(node)) == fixed:
        return "\n".join(lines)
    # With very uneven indentation, the standard layout will have to do.
    node = (statements(source) or [])[0]
    docstring = [INDENT + ast.unparse(node.body[0].value)] if has_docstring(node) else []  # type: ignore[attr-defined]
    header = 1 + sum(line.startswith("@") for line in fixed)
    return "\n".join([*fixed[:header], *docstring, *fixed[header:]])


def _margins(source: str, block: Block, index: int, deepest: int) -> dict[int, str]:
    """The student's own indentation at each depth, as it stands at this line of the block."""
    lines, where, margins = source.split("\n"), spans(source, block), {0: ""}
    for at, line in enumerate(block[: index + 1]):
        own = lines[where[at][0]]
        if at and where[at][0] >= where[at - 1][1] and (at < index or depth_of(line) not in margins):
            margins[depth_of(line)] = own[: len(own) - len(own.lstrip())]
    for depth in range(1, deepest + 1):
        if len(margins.get(depth, "")) <= len(margins[depth - 1]):
            margins[depth] = margins[depth - 1] + margins.get(1, INDENT)
    return margins


def insertion_point(source: str, block: Block, index: int, new: Block) -> int:
    """The index in the source at which lines go that come before this line of the block."""
    where = spans(source, block)
    ends_a_body = index == len(block) or (index > 0 and depth_of(new[0]) > depth_of(block[index]))
    return where[index - 1][1] if ends_a_body else where[index][0]
