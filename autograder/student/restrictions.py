"""What an answer may not use. The judge reads the source, which no code can hide from it, and the calls are watched
as they run, for names that only exist by then.

A restriction is "loops", the full name of a function or a module, or a method of anything, as in ".sort".
"""

import ast
import dis
import inspect
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from types import CodeType, FrameType
from typing import Any

from .cost import is_own

LOOPS = "loops"
_LOOP_NODES = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_Scope = dict[str, list[ast.AST | str]]  # what each name is bound to: a definition, an expression or an import's name


class ForbiddenError(Exception):
    pass


def in_words(restriction: str) -> str:
    if restriction == LOOPS:
        return "a loop (a comprehension is one)"
    return f"`{re.sub(r'^numpy(?=[.])', 'np', restriction.removeprefix('builtins.'))}`"


def breach(forbidden: Sequence[str], name: str, sources: Sequence[str]) -> tuple[str, str] | None:
    """The restriction that the answer with this name breaks, and the line. `sources` are the cells in order."""
    code = _Code([statement for source in sources for statement in _statements(source)])
    for node in code.reached_from(name):
        if LOOPS in forbidden and isinstance(node, _LOOP_NODES):
            return LOOPS, code.line(node)
        for used in code.meanings(node):
            for each in forbidden:
                if used.endswith(each) if each.startswith(".") else f"{used}.".startswith(f"{each}."):
                    return each, code.line(node)
    return None


def _statements(source: str) -> list[ast.stmt]:
    for text in (source, re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source)):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return []


class _Code:
    """What each name of a notebook stands for at its end."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        self._bound: _Scope = {}
        self._starred: list[str] = []
        self._statements = statements
        self._known: dict[tuple[ast.AST | str, int], list[str]] = {}
        self._local: dict[ast.AST, _Scope] = {}
        for statement in statements:
            for name, meaning in self._bindings(statement, deep=False):
                builds_on_itself = isinstance(meaning, ast.expr) and name in _names_in(meaning)
                certain = isinstance(statement, (*_DEFINITIONS, ast.Assign, ast.Import, ast.ImportFrom))
                self._bound[name] = [*([] if certain and not builds_on_itself else self._bound.get(name, ())), meaning]

    def _bindings(self, root: ast.AST, deep: bool) -> Iterator[tuple[str, ast.AST | str]]:
        pending = [root]
        for node in pending:
            match node:
                case ast.Import(aliases):
                    yield from ((a.asname, a.name) if a.asname else (a.name.split(".")[0],) * 2 for a in aliases)
                case ast.ImportFrom(module, aliases):
                    self._starred += [str(module) for a in aliases if a.name == "*"]
                    yield from ((a.asname or a.name, f"{module}.{a.name}") for a in aliases)
                case ast.Assign(targets, value):
                    yield from ((name, value) for target in targets for name in _names_in(target))
                case ast.AnnAssign(ast.Name(name), _, ast.expr() as value) | ast.NamedExpr(ast.Name(name), value):
                    yield name, value
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) if not deep:
                    yield name, node
                    continue
            pending += ast.iter_child_nodes(node)

    def reached_from(self, answer: str) -> Iterator[ast.AST]:
        """The answer's code, and that of the functions and classes that it names. Data that it only reads is not."""
        names, seen = [answer], {answer}
        for name in names:
            for root in self._bound.get(name, ()):
                if isinstance(root, str):
                    continue
                scope = self._scope(root)
                for node in ast.walk(root) if name == answer else _as_code(root):
                    self._local[node] = scope
                    if isinstance(node, ast.Name) and node.id not in scope and node.id not in seen:
                        names.append(node.id)
                        seen.add(node.id)
                    yield node

    def _scope(self, root: ast.AST) -> _Scope:
        """The names that are local anywhere inside."""
        scope: _Scope = {}
        for node in ast.walk(root):
            if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
                scope[node.arg if isinstance(node, ast.arg) else node.id] = []
            elif isinstance(node, _DEFINITIONS) and node is not root and not isinstance(root, ast.ClassDef):
                scope[node.name] = []
        for name, meaning in self._bindings(root, deep=True):
            scope.setdefault(name, []).append(meaning)
        return scope

    def line(self, node: ast.AST) -> str:
        """The first line of the innermost statement that holds it."""
        outer = next(each for each in self._statements if node in ast.walk(each))
        holding = [each for each in ast.walk(outer) if isinstance(each, ast.stmt) and node in ast.walk(each)]
        try:
            return ast.unparse(holding[-1]).partition("\n")[0][:120]
        except (RecursionError, ValueError):
            return ""

    def meanings(self, node: ast.AST) -> list[str]:
        """The full names that an expression may stand for."""
        return self._meanings(node, self._local[node], 8)

    def _meanings(self, node: ast.AST | str, scope: _Scope, depth: int) -> list[str]:
        if (node, depth) not in self._known:  # or aliases of aliases would take exponential time
            self._known[node, depth] = list(dict.fromkeys(self._resolved(node, scope, depth)))[:20]
        return self._known[node, depth]

    def _resolved(self, node: ast.AST | str, scope: _Scope, depth: int) -> list[str]:
        match node if depth else None:
            case str(name):
                return [name]
            case ast.Attribute(owner, name) | ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
                return [f"{each}.{name}" for each in self._meanings(owner, scope, depth - 1) or ["?"]]
            case ast.Name(name, ast.Load()) if name in scope or name in self._bound:
                bound, inner = (scope[name], scope) if name in scope else (self._bound[name], {})
                return [each for meaning in bound[-3:] for each in self._meanings(meaning, inner, depth - 1)]
            case ast.Name(name, ast.Load()):
                return [f"{module}.{name}" for module in ("builtins", *self._starred) if _offers(module, name)]
        return []


def _offers(module: str, name: str) -> bool:
    return module not in sys.modules or hasattr(sys.modules[module], name)


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _as_code(root: ast.AST) -> Iterator[ast.AST]:
    """Of a variable's expression, the functions that it holds: not the calls and loops that computed it."""
    pending = [root]
    for node in pending:
        if isinstance(node, (*_DEFINITIONS, ast.Lambda)):
            yield from ast.walk(node)
        elif isinstance(node, ast.Call):
            pending += [*node.args, *node.keywords]
        elif not isinstance(node, _LOOP_NODES):
            yield node
            pending += ast.iter_child_nodes(node)


@contextmanager
def watched(forbidden: Sequence[str], home: Any) -> Iterator[None]:
    """Raises ForbiddenError afterwards if the notebook's own code looped, or itself called what is forbidden."""
    things = {name: _loaded(name) for name in forbidden if "." in name[1:]}
    codes = {
        getattr(inspect.unwrap(thing), "__code__", None): name for name, thing in things.items() if callable(thing)
    }
    found: list[str] = []

    def on_event(frame: FrameType, event: str, callee: Any) -> None:
        if event == "c_call":
            found.extend(name for name, thing in things.items() if callee is thing and is_own(frame, home))
        elif event == "call" and frame.f_code in codes and frame.f_back and is_own(frame.f_back, home):
            found.append(codes[frame.f_code])
        elif event == "call" and LOOPS in forbidden and _has_loop(frame.f_code) and is_own(frame, home):
            found.append(LOOPS)

    before = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(before)
    if found:
        raise ForbiddenError(found[0])


def _loaded(name: str) -> Any:
    first, *rest = name.split(".")
    return reduce(lambda owner, part: getattr(owner, "__dict__", {}).get(part), rest, sys.modules.get(first))


@lru_cache(maxsize=4096)
def _has_loop(code: CodeType) -> bool:
    return dis.opmap["FOR_ITER"] in code.co_code[::2]
