"""Cut a notebook down to the statements that a function needs, so that the same function is the same program."""

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from autograder.course.code import statements
from autograder.student.lines import Block, block_of

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
EVERYTHING = "*"


@dataclass(eq=False)
class Statement:
    """A top-level statement. Equal text gives the same object, wherever it stands."""

    source: str
    node: Any

    @cached_property
    def block(self) -> Block:
        return block_of(self.node)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.block)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORTS)

    @cached_property
    def uses(self) -> frozenset[str]:
        nodes = list(ast.walk(self.node))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own: set[str] = set()
        if isinstance(self.node, ast.FunctionDef):
            own = {node.arg for node in nodes if isinstance(node, ast.arg)}
            own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
            own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
            own -= {
                each.id
                for default in self.node.args.defaults
                for each in ast.walk(default)
                if isinstance(each, ast.Name)
            }
        read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
        return frozenset(read - own)

    @cached_property
    def binds(self) -> frozenset[str]:
        if self.is_definition:
            return frozenset([self.node.name])
        found = set()
        for node in ast.walk(self.node):
            match node:
                case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name):
                    found.add(name)
                case ast.alias(name, alias):
                    found.add(alias or name.partition(".")[0])
        return frozenset(found)

    @cached_property
    def alters(self) -> frozenset[str]:
        """The names whose objects it may change, as `x.append(1)` and `x[0] = 1` do."""
        found = set()
        for node in () if self.is_definition else ast.walk(self.node):
            match node:
                case (
                    ast.Expr(ast.Call(ast.Attribute(owner)))
                    | ast.Subscript(owner, _, ast.Store())
                    | ast.Attribute(owner, _, ast.Store())
                ):
                    while isinstance(owner, ast.Attribute | ast.Subscript):
                        owner = owner.value
                    found.add(getattr(owner, "id", ""))
        return frozenset(found)


class Placed(NamedTuple):
    statement: Statement
    cell: int | None  # the index of the student's cell that holds it, or None for the instructor's code
    line: int  # where it starts in that cell, from 0


_known: dict[tuple[str, int], Statement] = {}
_MOST_KNOWN = 5000


@lru_cache(maxsize=2048)
def _parsed(source: str) -> tuple[tuple[Statement, int], ...] | None:
    if (nodes := statements(source)) is None:
        return None
    if len(_known) > _MOST_KNOWN:
        _known.clear()
    lines, found = source.split("\n"), []
    for node in nodes:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
        text = "\n".join(lines[first : node.end_lineno])
        found.append((_known.setdefault((text, node.col_offset), Statement(text, node)), first))
    return tuple(found)


def placed(source: str, cell: int | None = None) -> list[Placed]:
    """Nothing, if the cell does not parse."""
    return [Placed(statement, cell, line) for statement, line in _parsed(source) or ()]


def parses(source: str) -> bool:
    return _parsed(source) is not None


def needed(notebook: Sequence[Placed], names: Iterable[str], leaving_out: Collection[str] = ()) -> list[Placed]:
    """The statements that give these names their values, and those that they need in turn, in order."""
    binders: dict[str, list[int]] = {}
    for index, (statement, _, _) in enumerate(notebook):
        for name in statement.binds:
            if statement.is_definition:  # it replaces whatever had the name before
                binders[name] = []
            binders.setdefault(name, []).append(index)
        for name in statement.alters & binders.keys():
            if not notebook[binders[name][0]].statement.is_import or "seed(" in statement.source:
                binders[name].append(index)
    kept: set[int] = set()
    pending, seen = [*names, EVERYTHING], set(leaving_out)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            kept.update(binders.get(name, ()))
            pending += (used for index in binders.get(name, ()) for used in notebook[index].statement.uses)
    return [notebook[index] for index in sorted(kept)]
