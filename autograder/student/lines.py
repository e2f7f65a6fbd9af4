"""Code in a standard layout, one statement or header to a line, where an edit is a cheap change of text."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

Block = tuple[str, ...]  # the lines of one top-level statement, which is usually a function
Change = tuple[int, int, Block]  # the lines from one index up to another, and what takes their place

INDENT = "    "
BUILT_IN = frozenset(vars(builtins))
LOOPS = (ast.For, ast.While)
_DOCUMENTED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def block_of(node: ast.stmt) -> Block:
    """Without comments, blank lines or docstrings."""
    documented = [each for each in statements_in(node) if isinstance(each, _DOCUMENTED) and has_docstring(each)]
    bodies = [each.body for each in documented]
    for each in documented:
        each.body = each.body[1:] or [ast.Pass()]
    try:
        return tuple(filter(None, ast.unparse(node).split("\n")))
    finally:
        for each, body in zip(documented, bodies, strict=True):
            each.body = body


def has_docstring(node: ast.AST) -> bool:
    return isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None


def statements_in(node: Any) -> Iterator[Any]:
    """This statement and those inside it, with `except` and `case` clauses, in the order of the text."""
    yield node
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for child in getattr(node, field, ()):
            yield from statements_in(child)


def tidy(block: Block) -> Block:
    """An edited block, back in the standard layout."""
    return tuple(line for node in ast.parse("\n".join(block)).body for line in block_of(node))


def changes(before: Sequence[str], after: Sequence[str]) -> list[Change]:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(start, end, tuple(after[first:last])) for kind, start, end, first, last in steps if kind != "equal"]


def size_of(edits: Iterable[Change]) -> int:
    """How many lines they touch."""
    return sum(max(end - start, len(new)) for start, end, new in edits)


def apply(block: Block, edits: Iterable[Change]) -> Block:
    for start, end, new in sorted(edits, reverse=True):
        block = block[:start] + new + block[end:]
    return block


def depth_of(line: str) -> int:
    return (len(line) - len(line.lstrip(" "))) // len(INDENT)


def at_depth(lines: Sequence[str], depth: int) -> Block:
    """The same lines, moved sideways until the first is this deep."""
    cut = len(INDENT) * depth_of(lines[0])
    return tuple(INDENT * depth + line[cut:] for line in lines)


class Code:
    """A block with its syntax tree. Each way to edit it returns a new block, which may not compile."""

    def __init__(self, lines: Block) -> None:
        self.lines = lines
        self.tree: Any = ast.parse("\n".join(lines)).body[0]
        self.parent: dict[ast.AST, Any] = {}
        self.nodes: list[Any] = []  # in the order of the text, parents first
        self._bytes = [line.encode() for line in lines]  # the tree's columns count bytes
        self._visit(self.tree)

    def _visit(self, node: ast.AST) -> None:
        if hasattr(node, "lineno"):
            self.nodes.append(node)
        if not isinstance(node, ast.JoinedStr):  # before Python 3.12, the columns inside an f-string are wrong
            for child in ast.iter_child_nodes(node):
                self.parent[child] = node
                self._visit(child)

    @cached_property
    def statements(self) -> list[Any]:
        return [node for node in self.nodes if isinstance(node, ast.stmt)]

    @cached_property
    def names(self) -> list[ast.Name]:
        return [node for node in self.nodes if isinstance(node, ast.Name)]

    @cached_property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.tree.args.args] if isinstance(self.tree, ast.FunctionDef) else []

    @cached_property
    def variables(self) -> list[str]:
        """The parameters, then the other names that it assigns."""
        arguments = (node.arg for node in self.nodes if isinstance(node, ast.arg))
        assigned = (node.id for node in self.names if isinstance(node.ctx, ast.Store))
        return list(dict.fromkeys([*self.parameters, *arguments, *assigned]))

    @cached_property
    def bound(self) -> set[str]:
        """Its variables, and what it defines or imports."""
        named = (getattr(node, "asname", None) or getattr(node, "name", None) for node in self.nodes)
        return {*self.variables, *(name.partition(".")[0] for name in named if name)}

    def text(self, node: Any) -> str:
        line: bytes = self._bytes[node.lineno - 1]
        return line[node.col_offset : node.end_col_offset].decode()

    def replace(self, node: Any, text: str) -> Block:
        return self.replace_all({node: text})

    def replace_all(self, texts: Mapping[Any, str]) -> Block:
        """Each node lies on one line, and none inside another."""
        lines = list(self.lines)
        for node in sorted(texts, key=lambda node: -node.col_offset):
            line = lines[node.lineno - 1].encode()
            lines[node.lineno - 1] = (
                line[: node.col_offset].decode() + texts[node] + line[node.end_col_offset :].decode()
            )
        return tuple(lines)

    def rename(self, names: Mapping[str, str]) -> Block:
        texts: dict[ast.AST, str] = {node: names[node.id] for node in self.names if node.id in names}
        texts |= {node: names[node.arg] for node in self.nodes if isinstance(node, ast.arg) and node.arg in names}
        return self.replace_all(texts)

    def lines_of(self, statement: Any) -> Block:
        return self.lines[statement.lineno - 1 : statement.end_lineno]

    def depth(self, statement: Any) -> int:
        return depth_of(self.lines[statement.lineno - 1])

    def rewrite(self, statement: Any, *lines: str) -> Block:
        """With these lines, if any, in the statement's place."""
        new = at_depth(lines, self.depth(statement)) if lines else ()
        return apply(self.lines, [(statement.lineno - 1, statement.end_lineno, new)])

    def before(self, statement: Any, *lines: str) -> Change:
        return statement.lineno - 1, statement.lineno - 1, at_depth(lines, self.depth(statement))

    def after(self, statement: Any, *lines: str) -> Change:
        return statement.end_lineno, statement.end_lineno, at_depth(lines, self.depth(statement))

    def removal(self, statement: Any) -> Change:
        """An `else` that would be left empty goes too, and any other empty body gets `pass`."""
        first, parent = statement.lineno - 1, self.parent.get(statement)
        if getattr(parent, "orelse", None) == [statement]:
            return first - (self.lines[first - 1].strip() == "else:"), statement.end_lineno, ()
        alone = getattr(parent, "body", None) == [statement]
        return first, statement.end_lineno, at_depth(["pass"], self.depth(statement)) if alone else ()

    def around(self, node: ast.AST) -> Iterator[Any]:
        """What it lies in, from the inside out."""
        while node in self.parent:
            yield (node := self.parent[node])

    def loop_around(self, node: ast.AST) -> Any:
        return next((each for each in self.around(node) if isinstance(each, LOOPS)), None)
