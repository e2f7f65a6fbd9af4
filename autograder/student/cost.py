"""What a call costs, counted in lines of the answer's own code, which no load on the machine can change."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

MOST_STEPS = 5_000_000
# Work inside one built-in call, such as `x in a_list`, takes no steps. It is bounded in CPU time, and generously.
UNCOUNTED_SECONDS = 1.0
_SECONDS_A_STEP = 2e-6
_START_UP = 50  # steps that do not grow with the input


class TooSlowError(Exception):
    pass


class _Stop(BaseException):
    """Passes through an answer's `except Exception`."""


def is_own(frame: FrameType, home: Any) -> bool:
    """Whether this is the notebook's code, or a module beside it, and not a library's."""
    names = frame.f_globals
    if names is home or names.get("__name__") == "__main__":
        return True
    return os.path.dirname(frame.f_code.co_filename) == os.getcwd()


class Meter:
    """For one run through the cases of a group, smallest first."""

    def __init__(self, steps: Sequence[int], growth: Sequence[float], home: Any) -> None:
        self._steps, self._growth, self._home = steps, growth, home
        self._stopped = ""
        self.counts: list[int] = []
        self.seconds = UNCOUNTED_SECONDS

    def _allowed(self) -> int:
        case = len(self.counts)
        grown = (self.counts[0] + _START_UP) * self._growth[case] if self._growth and case else MOST_STEPS
        return int(min(self._steps[case], grown))

    @contextmanager
    def counting(self) -> Iterator[None]:
        if self._stopped:
            raise TooSlowError(self._stopped)
        allowed, count, started, before = self._allowed(), 0, time.thread_time(), sys.gettrace()
        own: dict[Any, bool] = {}

        def look() -> None:
            if count > allowed:
                self._stopped = f"it ran more than the {allowed:,} lines of Python allowed"
            elif time.thread_time() - started > self.seconds + count * _SECONDS_A_STEP:
                self._stopped = "it spent far too long inside built-in operations, such as searching or copying a list"

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal count
            count += 1
            if count > allowed or not count % 256:
                look()
                if self._stopped:
                    raise _Stop
            return on_line

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            if frame.f_code not in own:
                own[frame.f_code] = is_own(frame, self._home)
            return on_line if own[frame.f_code] else None

        sys.settrace(on_call)
        try:
            yield
            look()
            if sys.gettrace() is not on_call:
                self._stopped = self._stopped or "it switched the counting off"
        except _Stop:
            pass
        finally:
            sys.settrace(before)
            self.counts.append(count)
        if self._stopped:
            raise TooSlowError(self._stopped)
