"""Run an instructor's test cell exactly as written, and report the evidence."""

import __future__

import inspect
import linecache
import numbers
import re
import reprlib
import sys
import threading
from builtins import eval  # bound now, so that replacing the built-in changes nothing
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

from autograder.sandbox.compiling import compile_test
from autograder.sandbox.outputs import is_warning
from autograder.sandbox.recording import Recording
from autograder.sandbox.refusals import read_words
from autograder.sandbox.shell import LOOP, OUTPUTS, Shell, file_of, labelled
from autograder.sandbox.wire import RECORDER, STUDENT_LABEL, Failure, Reply, RunTest, as_text

_FUTURE = __future__.annotations.compiler_flag
# How Python, and C's `assert`, report on stderr that a process has failed.
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n((?:[ \t].*\n)*)([\w.]+):? ?(.*)", re.MULTILINE)
_C_ASSERT = re.compile(r"Assertion .* failed")

_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = 160


def run_test(shell: Shell, test: RunTest, reply: Reply, students_files: set[str]) -> None:
    file = file_of(test.label)
    linecache.cache[file] = (len(test.source), None, test.source.splitlines(keepends=True), file)
    if recording := Recording(file) if test.recording else None:
        shell.user_ns[RECORDER] = recording
    with _as_a_cell(shell, test.source) as result:
        try:
            with _watching(shell, test, students_files), _without_hooks(shell), shell.builtin_trap, shell.display_trap:
                body, last = compile_test(test, file, shell.compile.flags & _FUTURE)
                shell.compile.flags |= body.co_flags & _FUTURE
                _evaluate(shell, body)
                result.result = _evaluate(shell, last) if last else None
            reply.number = _as_number(result.result)
            if result.result is not None:
                OUTPUTS.display({"text/plain": _brief.repr(result.result)}, is_result=True)
        except BaseException as error:
            result.error_in_exec, result.success = error, False
            Shell.record(shell, error)
    reply.seen = recording.seen() if recording else []
    _flush_figures()


@contextmanager
def _as_a_cell(shell: Shell, source: str) -> Iterator[SimpleNamespace]:
    """The history and the events that a cell has. What a callback does has no bearing on the test's result."""
    info = SimpleNamespace(raw_cell=source, store_history=True, silent=False, shell_futures=True, cell_id=None)
    result = SimpleNamespace(info=info, result=None, success=True, error_before_exec=None, error_in_exec=None)
    result.execution_count = shell.execution_count
    shell.events.trigger("pre_execute")
    shell.events.trigger("pre_run_cell", info)
    if shell.history_manager:  # some tests read the cell above them as `In[-2]`
        shell.history_manager.store_inputs(shell.execution_count, source)
        shell.execution_count += 1
    shell.failure = None
    yield result
    failure = shell.failure
    shell.events.trigger("post_execute")
    shell.events.trigger("post_run_cell", result)
    shell.failure = failure


@contextmanager
def _watching(shell: Shell, test: RunTest, students_files: set[str]) -> Iterator[None]:
    """A test also fails by writing to stderr, or by an error in a thread or a process that it started."""

    def is_ignored(text: str) -> bool:
        return bool(test.ignored_stderr and re.search(test.ignored_stderr, text))

    def on_stderr(text: str, frame: FrameType | None) -> None:
        if not text.strip() or shell.failure or is_ignored(text):
            return
        line = _line_of_test(frame, test.label, students_files)
        if line:
            shell.failure = Failure("stderr", as_text(text[:300]), [(test.label, line)])
        elif line == 0 and file_of(test.label) in text:  # the event loop reports a task that nobody awaited
            shell.failure = _failure_in(labelled(as_text(text)))

    def on_thread_error(ended: Any) -> None:
        error = ended.exc_value
        if ended.thread in earlier and not isinstance(error, AssertionError):  # when it ends is up to chance
            before(ended)
        elif not isinstance(error, SystemExit) and not is_ignored(repr(error)):
            Shell.record(shell, error, once=True)

    OUTPUTS.collect()
    earlier, before = threading.enumerate(), threading.excepthook
    OUTPUTS.on_stderr, threading.excepthook = on_stderr, on_thread_error
    try:
        yield
    finally:
        OUTPUTS.on_stderr = None
        if threading.excepthook is on_thread_error:
            threading.excepthook = before
    if (written := OUTPUTS.collect()) and not shell.failure and not is_ignored(written):
        shell.failure = _failure_in(labelled(written))


def _line_of_test(frame: FrameType | None, label: str, students_files: set[str]) -> int | None:
    """The test's line that led here, or 0 if none did. None if the way was through the student's code or a warning."""
    line = 0
    while frame:
        file = labelled(frame.f_code.co_filename)
        if file.startswith(STUDENT_LABEL) or file in students_files or is_warning(frame):
            return None
        line = frame.f_lineno if file == label else line
        frame = frame.f_back
    return line


def _failure_in(stderr: str) -> Failure | None:
    for stack, kind, message in _TRACEBACK.findall(stderr):
        if "resource_tracker" not in stack:  # it complains of work that went well
            frames = [(label, int(line)) for label, line in re.findall(r'File "(<\w+ [^"]*>)", line (\d+)', stack)]
            return Failure(kind.rpartition(".")[2], message[:300], frames[:30], None, *read_words(stderr))
    return Failure("AssertionError", found[0][:300]) if (found := _C_ASSERT.search(stderr)) else None


def _evaluate(shell: Shell, code: CodeType) -> Any:
    value = eval(code, shell.user_global_ns, shell.user_ns)
    return LOOP.get().run_until_complete(value) if code.co_flags & inspect.CO_COROUTINE else value


def _as_number(value: Any) -> float | None:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.ndim == 0:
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
