"""Prepare an instructor's own test cell. It is compiled here, where no student's code can interfere."""

import ast
import marshal
import re
import warnings
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

from autograder.sandbox.wire import RECORDER, RunTest


def without_leading_blanks(source: str) -> str:
    """IPython drops these before it numbers a cell's lines."""
    return re.sub(r"\A(?:[ \t]*\n)+", "", source)


@lru_cache(maxsize=4096)
def compile_test(label: str, source: str, ignored_stderr: str, recording: frozenset[str] = frozenset()) -> RunTest:
    """Calls to the functions named in `recording` report what they gave."""
    with warnings.catch_warnings(action="ignore"):
        python = TransformerManager().transform_cell(source)
        try:
            tree = _Recorder(recording).visit(ast.parse(python, label))
            compile(ast.fix_missing_locations(tree), label, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except SyntaxError as error:  # it fails in the sandbox as it would in a kernel
            tree = ast.parse(f"raise SyntaxError({error.msg!r})")
        last = None
        silenced = re.search(r";\s*(#[^\n]*\s*)*\Z", python)
        if tree.body and isinstance(tree.body[-1], ast.Expr) and not silenced:
            last = _code(ast.Expression(tree.body.pop().value), label, "eval")
        return RunTest(label, source, _code(tree, label, "exec"), last, ignored_stderr)


def _code(tree: ast.Module | ast.Expression, label: str, mode: str) -> bytes:
    return marshal.dumps(compile(tree, label, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True, optimize=0))


class _Recorder(ast.NodeTransformer):
    def __init__(self, names: frozenset[str]) -> None:
        self._names = names

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self._recorded(node) if getattr(node.func, "id", None) in self._names else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._recorded(node) if node.id in self._names and isinstance(node.ctx, ast.Load) else node

    def _recorded(self, node: ast.expr) -> ast.AST:
        arguments = [ast.Constant(node.lineno), ast.Constant(ast.unparse(node)), node]
        return ast.copy_location(ast.Call(ast.Name(RECORDER, ast.Load()), arguments, []), node)
