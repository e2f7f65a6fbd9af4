"""Call a function on one case and record what happened, as plain data."""

import io
import linecache
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from .values import MAX_VALUES, TooLargeError, count_values, fresh, plain
from .values.types import split_keywords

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
    line_number: int = 0


class UnreadableError(Exception):
    """A probe cannot read the answer. The message is a sentence for the student."""


class Sink(io.TextIOBase):
    """Swallows output, and remembers only that there was some."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


def call_with(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Make the call that a case's arguments stand for, once `fresh` has made them."""
    positional, named = split_keywords(arguments)
    return function(*positional, **named)


@contextmanager
def quietly() -> Iterator[Sink]:
    sink = Sink()
    with _ONE_AT_A_TIME, redirect_stdout(sink), redirect_stderr(Sink()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield sink


def call_each(function: Callable[..., Any], cases: Iterable[Sequence[Any]], home: str = "") -> list[Outcome]:
    """A crash is reported at its last line in the file `home`, which is the function's own unless given."""
    with quietly() as sink:
        return [call_one(function, arguments, sink, home) for arguments in cases]


def call_one(function: Callable[..., Any], arguments: Sequence[Any], sink: Sink, home: str = "") -> Outcome:
    """With stdout already going to the `sink`."""
    copies = [fresh(argument) for argument in arguments]
    sink.used = False
    try:
        value = plain(call_with(function, copies))
        if count_values(value) > MAX_VALUES:
            raise TooLargeError
    except (Exception, SystemExit) as error:
        home = home or getattr(getattr(function, "__code__", None), "co_filename", "")
        numbers = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == home]
        number = (numbers and numbers[-1]) or 0
        line = _line_of(home, number)[:MAX_TEXT] if number else ""
        return Outcome(None, type(error).__name__, str(error)[:MAX_TEXT], line, line_number=number)
    changed = any(
        isinstance(before, np.ndarray) and before.tobytes() != after.tobytes()
        for before, after in zip(arguments, copies, strict=True)
    )
    return Outcome(value, printed=sink.used, changed_input=changed)


def _line_of(file: str, number: int) -> str:
    linecache.checkcache(file)
    return linecache.getline(file, number).strip()
