"""Run code under a limit that is counted in lines executed, so that it is the same on every machine and every run."""

import sys
from collections.abc import Callable
from math import inf
from types import FrameType
from typing import Any

COUNTED = "<answer"  # only code compiled under a file name that begins so is counted


class TooManySteps(BaseException):  # not an Exception, so that an `except Exception` in the code lets it through
    pass


class Meter:
    """Holds the counts of the latest `run`."""

    def __init__(self) -> None:
        self.steps = 0
        self.library_calls = 0  # to functions whose own lines are not counted
        self.most_library_calls: float = inf
        self.visited: set[tuple[str, int]] | None = None  # if set, it gains the file and number of each line

    def run(self, limit: int, function: Callable[..., Any], *arguments: Any) -> Any:
        steps, calls, visited, most_calls = 0, 0, self.visited, self.most_library_calls

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            nonlocal steps
            steps += 1
            if steps > limit:
                raise TooManySteps
            if visited is not None:
                visited.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        def on_call(frame: FrameType, event: str, _: object) -> Any:
            nonlocal calls
            if frame.f_code.co_filename.startswith(COUNTED):
                return on_line
            calls += 1
            if calls > most_calls:
                raise TooManySteps
            return None

        before = sys.gettrace()
        sys.settrace(on_call)
        try:
            return function(*arguments)
        finally:
            sys.settrace(before)
            self.steps, self.library_calls = steps, calls
