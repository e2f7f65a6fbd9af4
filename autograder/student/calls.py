"""Call a function on one case and record what happened, as plain data."""

import io
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from .values import MAX_VALUES, Table, TooLargeError, count_values, plain

MAX_TEXT = 300
_ONE_AT_A_TIME = threading.RLock()  # stdout and the warning filters belong to the whole process


@dataclass
class Outcome:
    value: Any = None
    error: str | None = None  # the exception's type
    message: str = ""
    line: str = ""  # the line of the function that raised
    printed: bool = False
    changed_input: bool = False


class Sink(io.TextIOBase):
    """Swallows output, and remembers only that there was some."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


def fresh(argument: Any) -> Any:
    """A copy that the callee may change."""
    if isinstance(argument, np.ndarray):
        return argument.copy()
    if isinstance(argument, Table):
        return argument.to_pandas()
    return deepcopy(argument) if isinstance(argument, list | dict) else argument


def call_each(function: Callable[..., Any], cases: Iterable[Sequence[Any]]) -> list[Outcome]:
    sink = Sink()
    with _ONE_AT_A_TIME, redirect_stdout(sink), redirect_stderr(Sink()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [_call(function, arguments, sink) for arguments in cases]


def _call(function: Callable[..., Any], arguments: Sequence[Any], sink: Sink) -> Outcome:
    copies = [fresh(argument) for argument in arguments]
    sink.used = False
    try:
        value = plain(function(*copies))
        if count_values(value) > MAX_VALUES:
            raise TooLargeError
    except (Exception, SystemExit) as error:
        return Outcome(None, type(error).__name__, str(error)[:MAX_TEXT], _failing_line(function, error))
    changed = any(
        isinstance(before, np.ndarray) and before.tobytes() != after.tobytes()
        for before, after in zip(arguments, copies, strict=True)
    )
    return Outcome(value, printed=sink.used, changed_input=changed)


def _failing_line(function: Callable[..., Any], error: BaseException) -> str:
    home = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == home]
    return (lines[-1] or "")[:MAX_TEXT] if lines else ""
