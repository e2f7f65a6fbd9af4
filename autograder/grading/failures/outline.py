"""A test cell's statements, and how they depend on each other."""

import ast
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from autograder.grading.plain_tests import as_python, without_leading_blanks
from autograder.sandbox.wire import Failure

_HINT = "Hint:"
_MOST_LINES = 60
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Outline:
    def __init__(self, source: str) -> None:
        source = without_leading_blanks(source)
        self.lines = source.split("\n")
        try:
            self.tree = ast.parse("" if source.startswith("%%") else as_python(source))
        except (SyntaxError, ValueError):
            self.tree = ast.Module([], [])
        self.statements = sorted(_statements_in(self.tree), key=lambda each: (each.lineno, each.col_offset))

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def at(self, line: int) -> ast.stmt | None:
        """The innermost statement on that line."""
        return next((each for each in reversed(self.statements) if each.lineno <= line <= _end(each)), None)

    def around(self, node: ast.AST) -> list[ast.AST]:
        """The blocks that it is in, innermost first."""
        parent = self._parents[node]
        return [] if parent is self.tree else [parent, *self.around(parent)]

    def assignment_of(self, name: str, before: int) -> ast.Assign | None:
        found = (each for each in reversed(self.statements) if isinstance(each, ast.Assign) and each.lineno < before)
        return next((each for each in found if name in _bound(each)), None)

    def depends_on(self, node: ast.AST, names: Collection[str], line: int) -> bool:
        """Whether its value on that line comes from one of these names."""
        waiting, followed = [(node, line)], set()
        while waiting:
            node, line = waiting.pop()
            for name in names_in(node):
                if name in names:
                    return True
                if (assignment := self.assignment_of(name, line)) and assignment not in followed:
                    followed.add(assignment)
                    waiting.append((assignment.value, assignment.lineno))
        return False

    def excerpt(self, failing: ast.stmt, last_line: int) -> str:
        """The statement that was running at `last_line`, after the earlier ones that set it up."""
        variables = {name for each in self.tree.body if not _defines(each) for name in _bound(each)}
        kept: list[ast.stmt] = []
        needed: set[str] = set()
        for each in reversed([each for each in self.tree.body if each.lineno <= last_line]):
            holds_it = each.lineno <= failing.lineno <= _end(each)
            if not kept or holds_it or needed & (_bound(each) | _may_change(each, variables)):
                kept.append(each)
                needed -= _bound(each) if isinstance(each, ast.Assign) else set()
                needed |= names_in(each)
        numbers = sorted({number for each in kept for number in range(_start(each), _end(each) + 1)})
        mark = {_end(failing): "  # fails here"} if kept != [failing] else {}
        lines = [self.lines[n - 1][:500] + mark.get(n, "") for n in numbers if n <= len(self.lines)]
        start = max(sum(n <= _end(failing) for n in numbers) + 10 - _MOST_LINES, 0) if len(lines) > _MOST_LINES else 0
        return "\n".join(["…"] * bool(start) + lines[start:][:_MOST_LINES] + ["…"] * (len(lines) > start + _MOST_LINES))

    def hint(self, lines: list[int]) -> str:
        """The failing statement's own message, if the instructor wrote it as a fixed string that begins "Hint:"."""
        for statement in filter(None, map(self.at, reversed(lines))):
            for message in _messages(statement):
                if isinstance(message, ast.Constant) and str(message.value).startswith(_HINT):
                    return str(message.value)
        return ""


outline_of = lru_cache(maxsize=512)(Outline)


def lines_in(failure: Failure, grade_id: str) -> list[int]:
    """The test's lines in a traceback, outermost first."""
    return [line for label, line in failure.frames if label == f"<test {grade_id}>"]


@lru_cache(maxsize=512)
def visible_lines(source: str, released: str) -> dict[int, int]:
    """For each line of a test that students have, its number in their copy."""
    whole, theirs = (without_leading_blanks(each).split("\n") for each in (source, released))
    blocks = SequenceMatcher(None, whole, theirs, autojunk=False).get_matching_blocks()
    return {block.a + step + 1: block.b + step + 1 for block in blocks for step in range(block.size)}


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def called(node: ast.AST | None) -> str:
    """The last part of the name that a call calls."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))


def _messages(statement: ast.stmt) -> list[ast.expr | None]:
    match statement:
        case ast.Assert():
            return [statement.msg]
        case ast.Expr(value=ast.Call() as call) | ast.Raise(exc=ast.Call() as call):
            named = [each.value for each in call.keywords if each.arg in ("msg", "err_msg", "message", "reason")]
            if isinstance(statement, ast.Raise) or re.search("(?i)(true|false|fail|ok_)$", called(call)):
                return [*named, *call.args[-1:]]
            # Any other argument may be a test's input or its answer, whatever its text.
            return [*named, *(call.args[2:3] if re.fullmatch("(?i)assert.*equals?|eq_", called(call)) else ())]
    return []


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    return (each for each in ast.walk(node) if isinstance(each, ast.stmt))


def _start(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


def _end(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _defines(statement: ast.stmt) -> bool:
    return isinstance(statement, _DEFINITIONS | ast.Import | ast.ImportFrom)


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    nodes = list(ast.walk(statement))
    imported = {(each.asname or each.name).partition(".")[0] for each in nodes if isinstance(each, ast.alias)}
    return imported | {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}


def _may_change(statement: ast.stmt, variables: set[str]) -> set[str]:
    """The names whose objects it may change: by `table[key] = 1`, `stack.pop()`, or code that is run for its effect."""
    if _defines(statement):
        return set()
    if isinstance(statement, ast.Expr) and not re.search("assert|print|check|test", called(statement.value)):
        return names_in(statement) - {called(statement.value)}
    nodes = list(ast.walk(statement))
    if hasattr(statement, "body") and not any(isinstance(each, ast.Assert) for each in nodes):
        return variables & names_in(statement)
    methods = [each.func for each in nodes if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute)]
    stores = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)]
    return variables & {name for each in (*methods, *stores) for name in names_in(each)}
