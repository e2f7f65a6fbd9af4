"""Run a notebook's steps in the sandbox, so that runaway code costs only the step that it is in."""

import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.course.code import definitions
from autograder.course.errors import HeldError
from autograder.sandbox.fork import Fork, SandboxError, StoppedError
from autograder.sandbox.pool import Ending, Sandbox
from autograder.sandbox.wire import Call, Policy, Reply, RunCell, RunTest

_LEFT_BEHIND = ("memory", "disk", "processes")  # an earlier step may be to blame for these
_MOST_KEPT, _MOST_RECEIVED = 64 * 2**20, 1024 * 2**20  # bytes from one fork: outputs past the first are dropped


@dataclass(eq=False)
class Step:
    request: RunCell | RunTest | Call
    seconds: float
    oracle: Callable[[str, list[Any]], Any] | None = None
    stopped: str | None = None  # why, once it has been
    reply: Reply | None = None
    _stops: int = 0

    def to_send(self) -> RunCell | RunTest | Call | None:
        """A cell that was stopped still gives its imports and functions to the cells below."""
        if not self._stops:
            return self.request
        if self._stops == 1 and isinstance(self.request, RunCell):
            return RunCell(self.request.label, definitions(self.request.source))
        return None

    def stop(self, reason: str) -> None:
        self.stopped, self.reply = self.stopped or reason, None
        self._stops += 1


@dataclass
class Run:
    """One notebook's place in the sandbox. It starts afresh and replays its steps whenever a fork is lost."""

    sandbox: Sandbox
    policy: Policy
    files: Mapping[str, bytes]
    budget: float  # seconds for the whole notebook, replays included
    modules: Sequence[str] = ()
    students_files: Sequence[str] = ()
    keep_files: bool = False
    files_left: Mapping[str, bytes] = field(default_factory=dict)
    _careful: bool = False  # check the limits after every step, to find which one passed them
    _retried: bool = False

    def perform(self, steps: Sequence[Step]) -> None:
        while True:
            ending = Ending(self.keep_files)
            with self.sandbox.fork(self.policy, self.files, ending, self.modules, self.students_files) as fork:
                lost = self._attempt(fork, steps)
                ending.keep_files &= lost is None
            if lost is None:
                self.files_left = ending.files or {}
                return
            step, reason = lost
            if reason in _LEFT_BEHIND and not self._careful:
                self._careful = True
            elif reason == "crash" and ending.status == -signal.SIGKILL and not self._retried:
                self._retried = True  # the system may have killed it for no fault of its own
            else:
                step.stop(reason)
            if reason in _LEFT_BEHIND or reason == "crash":
                for each in steps[0 if reason in _LEFT_BEHIND else steps.index(step) :]:
                    each.reply = None

    def _attempt(self, fork: Fork, steps: Sequence[Step]) -> tuple[Step, str] | None:
        """The step that cost us the fork, and why."""
        pending = [(step, request) for step in steps if (request := step.to_send())]
        for number, (step, request) in enumerate(pending, 1):
            try:
                reply = fork.ask(request, step.seconds, step.oracle)
                if (self._careful or number == len(pending)) and (excess := fork.watchdog.excess()):
                    raise StoppedError(excess)
                if reply.failure and "No space left" in reply.failure.message and not self.sandbox.has_room():
                    raise SandboxError("the disk that holds the scratch folders is full")
                if fork.received > _MOST_RECEIVED:
                    raise HeldError(f"Its cells sent over {_MOST_RECEIVED >> 20} MB of output and results.")
                if fork.received > _MOST_KEPT:
                    reply.outputs = []
                if not step.stopped:
                    step.reply = step.reply or reply
            except StoppedError as stop:
                if not stop.survived:
                    return step, stop.reason
                step.stop(stop.reason)
            finally:
                self._spend(fork.watchdog.seconds)
        return None

    def _spend(self, seconds: float) -> None:
        self.budget -= seconds
        if self.budget < 0:
            raise HeldError("So many of its cells run to the time limit that grading it was given up.")
