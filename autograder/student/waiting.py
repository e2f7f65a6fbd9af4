"""Let Run All pass over unwritten work: a cell that needs some says what it is waiting for, and does not fail.

Importing the kit turns this on for the whole notebook. It is off under nbgrader's Validate and in grading.
"""

import ast
import dis
import json
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from .cards import Notice
from .datasets import read_kit_file
from .notebook import nbgrader_step

_BLANK = "Not attempted yet. Replace `raise NotImplementedError()` with your answer, and run this cell."
_BLANK_ABOVE = "the blank answer above"


def let_cells_wait() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and nbgrader_step() is None:
        waiting = _Waiting(shell)
        shell.showtraceback = waiting.show
        shell.events.register("post_run_cell", waiting.after_cell)


class _Waiting:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._show_traceback = shell.showtraceback
        self._excused: tuple[BaseException, str] | None = None  # the last error that we stood in for, and its cause
        self._put_off: dict[str, str] = {}  # what waiting cells would have set, and what each of them is waiting for

    def show(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if nbgrader_step() is None and isinstance(error, Exception) and (found := self._explain(error)):
            from IPython.display import display

            self._excused = error, found[0]
            display(Notice(found[1]))
        else:
            self._show_traceback(exc_tuple, *arguments, **options)

    def after_cell(self, result: Any) -> None:
        excused, self._excused = self._excused, None
        if result is None or result.info is None:
            return
        statements = _statements(self._shell.transform_cell(result.info.raw_cell))
        if excused and excused[0] is result.error_in_exec:
            result.error_in_exec = None  # the kernel tells the notebook to go on when this is empty
            line = next((line for frame, line in _frames(excused[0]) if frame.f_globals is self._shell.user_ns), 0)
            not_run = [each for each in statements if (each.end_lineno or 0) >= line]
            self._put_off |= dict.fromkeys(_changed_names(not_run), excused[1])
        elif result.success:
            for name in _changed_names(statements):
                self._put_off.pop(name, None)

    def _explain(self, error: Exception) -> tuple[str, str] | None:
        """The unwritten work behind this error, and the line that says so."""
        namespace = self._shell.user_ns
        frames = [frame for frame, _ in _frames(error)]
        own = [frame for frame in frames if frame.f_globals is namespace]
        if not own:
            return None
        # The error may be a real one after all, so whatever it has to say is kept.
        telling = str(error) and not isinstance(error, NameError)
        aside = f" (It stopped at {type(error).__name__}: {str(error)[:120]})" if telling else ""
        if type(error) is NotImplementedError and (frames[-1] is own[-1] or _is_beside_notebook(frames[-1])):
            code = frames[-1].f_code
            if frames[-1].f_locals is namespace:  # raised by the cell itself, and not inside a function
                return _BLANK_ABOVE, _BLANK + aside
            cause = f"`{getattr(code, 'co_qualname', code.co_name)}`"
            return cause, _sentence(cause) + aside
        for name in [error.name or ""] if isinstance(error, NameError) else _names_read(own):
            if name in self._put_off and not isinstance(namespace.get(name), ModuleType):
                cause = f"`{name}`" if self._put_off[name] == _BLANK_ABOVE else self._put_off[name]
                return cause, _sentence(cause) + aside
            if name in _answer_names() and _is_placeholder(namespace.get(name)):
                return f"`{name}`", _sentence(f"`{name}`") + aside
        return None


def _sentence(cause: str) -> str:
    return f"This cell is waiting for {cause}. Write that first, then run the cells from there down."


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    return list(traceback.walk_tb(error.__traceback__))


def _is_beside_notebook(frame: FrameType) -> bool:
    """Whether this is a module that came with the notebook. A library raises the same error for reasons of its own."""
    module = str(frame.f_globals.get("__name__")).split(".")
    path = Path(frame.f_code.co_filename).resolve()
    return Path.cwd().resolve() in path.parents[: len(module) + 1] and "site-packages" not in path.parts


def _is_placeholder(value: object) -> bool:
    return value is None or value is ... or (isinstance(value, str) and not value)


def _answer_names() -> list[str]:
    """What the answer cells are there to define. A blank cell cannot say so itself."""
    with suppress(FileNotFoundError):
        return list(json.loads(read_kit_file("awaited.json")))
    return []


def _names_read(frames: list[FrameType]) -> list[str]:
    steps = (step for frame in frames for step in dis.get_instructions(frame.f_code))
    return [step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")]


def _statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except (SyntaxError, ValueError):
        return []


def _changed_names(nodes: list[Any]) -> set[str]:
    """The variables that these statements set, or alter in place as `table[key] = ...` and `model.fit(...)` do."""
    names: set[str] = set()
    for node in nodes:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.alias():
                names.add(node.asname or node.name.split(".")[0])
            case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names |= _owner(node)
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                names |= _owner(method)
            case ast.comprehension():
                pass  # its variables are its own
            case _:
                names |= _changed_names(list(ast.iter_child_nodes(node)))
    return names


def _owner(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
