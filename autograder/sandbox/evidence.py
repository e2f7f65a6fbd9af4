"""Run an instructor's test cell exactly as written, and report the evidence."""

import inspect
import linecache
import marshal
import numbers
import re
import reprlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from types import CodeType, FrameType
from typing import Any

import numpy as np

from autograder.sandbox.outputs import is_warning
from autograder.sandbox.shell import OUTPUTS, Shell
from autograder.sandbox.wire import RECORDER, STUDENT_LABEL, Failure, Reply, RunTest, as_text

_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = 160


def run_test(shell: Shell, test: RunTest, reply: Reply, students_files: set[str]) -> None:
    def watch_stderr(text: str, frame: FrameType | None) -> None:
        if test.ignored_stderr and re.search(test.ignored_stderr, text):
            return
        while frame and text.strip() and not shell.failure:
            file = frame.f_code.co_filename
            if file.startswith(STUDENT_LABEL) or file in students_files or is_warning(frame):
                return
            if file == test.label and frame.f_code.co_name == "<module>":
                shell.failure = Failure("stderr", as_text(text[:300]), [(file, frame.f_lineno)])
            frame = frame.f_back

    def record(line: int, call: str, value: Any) -> Any:
        reply.seen = [*reply.seen[-5:], (line, call, as_text(_brief.repr(value)))]
        return value

    linecache.cache[test.label] = (len(test.source), None, test.source.splitlines(keepends=True), test.label)
    shell.user_ns[RECORDER] = record
    if shell.history_manager:  # some tests read the cell above them as `In[-2]`
        shell.history_manager.store_inputs(shell.execution_count, test.source)
        shell.execution_count += 1
    OUTPUTS.on_stderr = watch_stderr
    try:
        with _without_hooks(shell), shell.builtin_trap, shell.display_trap:
            _evaluate(shell, marshal.loads(test.body))
            value = _evaluate(shell, marshal.loads(test.last_expression)) if test.last_expression else None
            OUTPUTS.on_stderr = None
            reply.number = _as_number(value)
            if value is not None:
                OUTPUTS.display({"text/plain": _brief.repr(value)}, is_result=True)
    except BaseException as error:
        Shell.record(shell, error)
    finally:
        OUTPUTS.on_stderr = None
    _flush_figures()


def _evaluate(shell: Shell, code: CodeType) -> Any:
    value = eval(code, shell.user_global_ns, shell.user_ns)
    if code.co_flags & inspect.CO_COROUTINE:
        from IPython.core.async_helpers import get_asyncio_loop

        return get_asyncio_loop().run_until_complete(value)
    return value


def _as_number(value: Any) -> float | None:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return None if value else 0.0
    return float(value) if isinstance(value, numbers.Real | Decimal) else None


@contextmanager
def _without_hooks(shell: Shell) -> Iterator[None]:
    """A magic inside a test goes back through the shell, so what earlier cells hung on it is set aside."""
    sys.settrace(None)
    sys.setprofile(None)
    for name in [name for name in vars(shell) if inspect.isfunction(getattr(Shell, name, None))]:
        delattr(shell, name)
    shell.user_ns["get_ipython"] = shell.get_ipython
    manager = shell.input_transformer_manager
    kept = (manager, shell.input_transformers_post, shell.ast_transformers, shell.custom_exceptions)
    names = ("input_transformer_manager", "input_transformers_post", "ast_transformers", "custom_exceptions")
    pristine: tuple[Any, ...] = (type(manager)(), [], [], ())
    for name, value in zip(names, pristine, strict=True):
        setattr(shell, name, value)
    try:
        yield
    finally:
        for name, theirs in zip(names, kept, strict=True):
            setattr(shell, name, theirs)


def _flush_figures() -> None:
    if inline := sys.modules.get("matplotlib_inline.backend_inline"):
        inline.flush_figures()
