"""Compiles the instructor's code, in the kernel's own Python and with no hook of the student's in the way."""

import ast
import re
import warnings
from builtins import compile  # bound now, so that replacing the built-in changes nothing
from collections.abc import Mapping
from types import CodeType

from autograder.sandbox.recording import with_recording
from autograder.sandbox.wire import RunTest

_SILENCED = re.compile(r";\s*(#[^\n]*\s*)*\Z")


def compile_test(test: RunTest, filename: str, future: int) -> tuple[CodeType, CodeType | None]:
    """Its statements, and the expression that it ends in. `future` holds the `__future__` features in force."""
    flags = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = compile(test.python, filename, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, ast.Module)
        if test.recording:
            tree = with_recording(tree, filename)
        as_meant(tree, test.meant)
        last = None
        if tree.body and isinstance(end := tree.body[-1], ast.Expr) and not re.search(_SILENCED, test.python):
            tree.body.pop()
            last = compile(ast.Expression(end.value), filename, "eval", flags, dont_inherit=True, optimize=0)
        return compile(tree, filename, "exec", flags, dont_inherit=True, optimize=0), last


def as_meant(tree: ast.AST, meant: Mapping[str, str]) -> None:
    """Read each of these names by its expression, past the student's variable, unless this code binds it itself."""
    if not meant:
        return
    bound = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif not isinstance(node, ast.alias | ast.keyword):  # an argument, a definition, or `except ... as`
            bound.add(getattr(node, "arg", None) or getattr(node, "name", ""))
    _Replacer({name: text for name, text in meant.items() if name not in bound}).visit(tree)


class _Replacer(ast.NodeTransformer):
    def __init__(self, meant: Mapping[str, str]) -> None:
        self._meant = meant

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._meant:
            return node
        parsed = compile(self._meant[node.id], "", "eval", ast.PyCF_ONLY_AST)
        assert isinstance(parsed, ast.Expression)
        for each in ast.walk(parsed.body):
            ast.copy_location(each, node)
        return parsed.body

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.AST:
        return node  # a pattern takes only plain names
