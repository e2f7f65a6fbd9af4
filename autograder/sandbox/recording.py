"""Notes what each expression in a visible test came to, so that a failure can be shown with its values.

A run that scores is never recorded.
"""

import ast
import re
import reprlib
import sys
from contextlib import suppress
from inspect import isclass, isgenerator, ismodule, isroutine
from typing import Any, NamedTuple

from autograder.sandbox.wire import RECORDER, as_text

_NOTED = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare)
_NOTED_COLLECTIONS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
# The one expression that each kind of statement evaluates for itself.
_EVALUATED = {ast.Assert: "test", ast.If: "test", ast.Expr: "value", ast.Assign: "value", ast.Return: "value"}
_MOST_COPIES, _MOST_STATEMENTS, _LONGEST = 20_000, 100, 800

_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = _brief.maxlong = _LONGEST
_brief.maxlist = _brief.maxtuple = _brief.maxset = _brief.maxfrozenset = _brief.maxdict = _brief.maxdeque = 40
_brief.maxlevel = 3


class _Written(NamedTuple):
    text: str


class Recording:
    def __init__(self, filename: str) -> None:
        self._filename = filename
        self._values: dict[int, dict[str, Any]] = {}  # by the statement's line and the code, the latest statement last
        self._copies = 0

    def begin(self, filename: str, line: int) -> None:
        """A loop's earlier turns are forgotten. A function from another test still calls this, and is ignored."""
        if filename == self._filename:
            self._values.pop(line, None)
            self._values[line] = {}

    def note(self, filename: str, line: int, code: str, value: Any) -> Any:
        if filename == self._filename:
            self._values.setdefault(line, {})[code] = self._as_it_is_now(value)
        return value

    def _as_it_is_now(self, value: Any) -> Any:
        """The student's function may go on to change it."""
        if self._copies < _MOST_COPIES:
            if type(value) in (list, dict, set):
                self._copies += 1 + min(len(value), 40)
                return _Written(_text(value))
            if type(value) is getattr(sys.modules.get("numpy"), "ndarray", None) and value.size <= 1000:
                self._copies += 1
                return value.copy()
        return value

    def seen(self) -> list[tuple[int, str, str]]:
        """Each statement that began has an entry without code. Modules and functions have no text."""
        texts: dict[int, str] = {}
        seen = []
        for line, values in list(self._values.items())[-_MOST_STATEMENTS:]:
            for code, value in list(values.items()):
                texts[id(value)] = texts.get(id(value)) or _text(value)
                seen.append((line, code, texts[id(value)]))
            seen.append((line, "", ""))
        return seen


def _text(value: Any) -> str:
    with suppress(Exception):  # a student's class may fail in any way
        if isinstance(value, _Written):
            return value.text
        if ismodule(value) or isroutine(value) or isgenerator(value):
            return ""
        text = value.__name__ if isclass(value) else _brief.repr(value)
        text = re.sub(r"\bnp\.(?:float|int)\d+\(([^()]*)\)|\bnp\.(True|False)_", r"\1\2", text)
        return as_text(re.sub(r" at 0x[0-9a-f]+>", ">", text[:_LONGEST] + "…" * (len(text) > _LONGEST)))
    return ""


def with_recording(tree: ast.Module, filename: str) -> ast.Module:
    recorded: ast.Module = ast.fix_missing_locations(_Statements(filename).visit(tree))
    return recorded


def _call(method: str, place: ast.AST, *arguments: Any) -> ast.expr:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    function = ast.Attribute(ast.Name(RECORDER, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, given, []), place)


class _Statements(ast.NodeTransformer):
    def __init__(self, filename: str) -> None:
        self._filename = filename

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        evaluated = getattr(node, field, None) if (field := _EVALUATED.get(type(node), "")) else None
        if not isinstance(node, ast.stmt) or evaluated is None or isinstance(evaluated, ast.Constant):
            return node
        setattr(node, field, _Expressions(self._filename, node.lineno).visit(evaluated))
        return [ast.copy_location(ast.Expr(_call("begin", node, self._filename, node.lineno)), node), node]


class _Expressions(ast.NodeTransformer):
    def __init__(self, filename: str, line: int) -> None:
        self._place = filename, line

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        has_slice = isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts)
        code = ast.unparse(node) if isinstance(node, _NOTED + _NOTED_COLLECTIONS) and not has_slice else ""
        self.generic_visit(node)
        return _call("note", node, *self._place, code, node) if code else node
