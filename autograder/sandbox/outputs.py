"""Collects what a cell prints and displays, up to a limit, so that a flood costs nothing."""

import io
import logging
import sys
from base64 import b64encode
from collections.abc import Callable
from types import FrameType
from typing import Any

from autograder.sandbox.wire import Display, Error, Stream, as_text

_MOST_CHARACTERS = 200_000
_MOST_DISPLAYED = 8 * 2**20


class Outputs:
    def __init__(self) -> None:
        self.most_lines = 1000
        self.on_stderr: Callable[[str, FrameType], None] | None = None
        self.clear()

    def clear(self) -> None:
        self.items: list[Stream | Display | Error] = []
        self._lines = self._characters = self._displayed = 0
        self._truncated = False

    def write(self, name: Any, text: str) -> None:
        if self._truncated or not text:
            return
        text = as_text(text[: _MOST_CHARACTERS - self._characters])
        self._lines += text.count("\n")
        self._characters += len(text)
        if self._characters >= _MOST_CHARACTERS or 0 <= self.most_lines < self._lines:
            surplus = max(self._lines - self.most_lines, 0) if self.most_lines >= 0 else 0
            text, self._truncated = text.rsplit("\n", surplus)[0] + "\n... Output truncated ...\n", True
        if self.items and isinstance(last := self.items[-1], Stream) and last.name == name:
            last.text += text
        else:
            self.items.append(Stream(name, text))

    def display(self, data: dict[str, Any], is_result: bool = False) -> None:
        encoded = {kind: b64encode(item).decode() if isinstance(item, bytes) else item for kind, item in data.items()}
        bundle = {str(kind): as_text(item) for kind, item in encoded.items() if isinstance(item, str)}
        self._displayed += 1000 + sum(map(len, bundle.values()))
        if self._displayed <= _MOST_DISPLAYED:
            self.items.append(Display(bundle, is_result))


class Capture(io.TextIOBase):
    """Stands in for stdout or stderr."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self._outputs = outputs
        self.name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.name == "stderr" and self._outputs.on_stderr:
            self._outputs.on_stderr(text, sys._getframe(1))
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2 if self.name == "stderr" else 1

    def close(self) -> None:
        """Later cells still need it."""


def is_warning(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__")
    if module == "logging":
        return bool(getattr(frame.f_locals.get("record"), "levelno", logging.ERROR) <= logging.WARNING)
    return module in ("warnings", "_py_warnings")
