"""Run steps in the sandbox, so that runaway code costs only the step that it is in."""

import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from autograder.course.code import definitions
from autograder.course.errors import HeldError
from autograder.grading.opening import Common
from autograder.sandbox.fork import Fork, SandboxError, StoppedError
from autograder.sandbox.pool import Ending, Sandbox
from autograder.sandbox.set_up import NO_SET_UP
from autograder.sandbox.wire import STUDENT_LABEL, Call, Draw, Failure, Policy, Reply, RunCell, RunTest, Undrawn

Key = TypeVar("Key")
Request = RunCell | RunTest | Call | Draw

_LEFT_BEHIND = ("memory", "disk", "processes")  # an earlier step may be to blame for these
_MOST_KEPT, _MOST_RECEIVED = 64 * 2**20, 1024 * 2**20  # bytes from one fork: outputs past the first are dropped


@dataclass(frozen=True, eq=False)
class Step:
    request: Request
    seconds: float
    oracle: Callable[[str, bytes], bytes] | None = None
    stopped: str | None = None  # why, if an earlier run has already had to stop it


@dataclass(frozen=True)
class StepResult:
    """What came back from a step, or else why it was stopped."""

    request: Request
    reply: Reply | None
    stopped: str | None
    foreseen: str = ""  # something that the student's code asks for, and this host's sandbox cannot give

    @property
    def failure(self) -> Failure | None:
        return self.reply.failure if self.reply else None

    @property
    def errors(self) -> list[Failure]:
        """Those of statements that were passed over, then the one that ended it."""
        return [*self.reply.skipped, *filter(None, [self.failure])] if self.reply else []

    @property
    def cause(self) -> Failure | None:
        """The error that most explains why it did not do its job. A NameError tends to follow from an earlier one."""
        if self.failure and self.failure.type != "NameError":
            return self.failure
        return next(iter(self.errors), None)

    @property
    def refusals(self) -> list[str]:
        """The harmless things that the sandbox denied it."""
        noted = [error.refused for error in self.errors]
        if self.reply:
            noted += [self.reply.refused, *(result.refused for result in self.reply.results)]
        return list(filter(None, [*noted, self.foreseen]))


@dataclass(frozen=True)
class Workspace:
    """Where one notebook runs."""

    sandbox: Sandbox
    policy: Policy
    files: Mapping[str, bytes]
    budget: float  # seconds for a whole run, replays included
    modules: Sequence[str] = ()
    students_files: Sequence[str] = ()
    keep_files: bool = False  # for a later notebook
    sends_figures: bool = False  # undrawn, for the draw stage
    common: Common | None = None  # with it, the opening cells may be run once for many forks


class Run:
    """A fork in a workspace. Whenever the fork is lost, a new one replays the steps so far."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._budget = workspace.budget
        self._steps: list[Step] = []
        self._replies: dict[Step, Reply] = {}
        self._stops: dict[Step, list[str]] = {}
        self._careful = False  # check the limits after every step, to find which one passed them
        self._retried = False
        self._closing = ExitStack()
        self._fork: Fork | None = None
        self._ending = Ending()
        self._done = 0  # how many of the steps this fork has been through

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._closing.__exit__(*error)

    @property
    def files_left(self) -> Mapping[str, bytes]:
        """Once the run is over, in a workspace that keeps its files."""
        return self._ending.files or {}

    def perform(self, steps: Mapping[Key, Step]) -> dict[Key, StepResult]:
        """Run these after the steps that were performed before."""
        self._steps += steps.values()
        self._stops |= {step: [step.stopped] for step in steps.values() if step.stopped}
        while lost := self._advance():
            self._recover(*lost)
        return {
            key: StepResult(
                step.request, self._replies.get(step), self._stops.get(step, [None])[0], self._foresee(step)
            )
            for key, step in steps.items()
        }

    def _foresee(self, step: Step) -> str:
        request = step.request
        if self._fork and isinstance(request, RunCell) and request.label.startswith(STUDENT_LABEL):
            return self._fork.reach.foresee(request.source)
        return ""

    def _advance(self) -> tuple[Step, str] | None:
        """Go on to the last step, or return the step that cost us the fork, and why."""
        if self._fork is None:
            self._fork, self._done = self._new_fork(), 0
        pending = [(step, request) for step in self._steps[self._done :] if (request := self._request(step))]
        for step, request in pending:
            try:
                reply = self._ask(self._fork, step, request, check_limits=self._careful or step is pending[-1][0])
                if step not in self._stops:
                    self._replies.setdefault(step, reply)
            except StoppedError as stop:
                if not stop.survived:
                    return step, stop.reason
                self._stop(step, stop.reason)
            finally:
                self._spend(self._fork.watchdog.seconds)
        self._done = len(self._steps)
        return None

    def _new_fork(self) -> Fork:
        place = self._workspace
        self._ending = Ending(place.keep_files)
        opening = (step.request for step in takewhile(lambda each: each not in self._stops, self._steps))
        set_up = place.common.set_up(opening, place.files, place.sends_figures) if place.common else NO_SET_UP
        fork = place.sandbox.fork(place.policy, place.files, self._ending, place.modules, place.students_files, set_up)
        return self._closing.enter_context(fork)

    def _request(self, step: Step) -> Request | None:
        """A cell that was stopped still gives its imports and functions to the cells below."""
        if step not in self._stops:
            return step.request
        if len(self._stops[step]) == 1 and isinstance(step.request, RunCell):
            return RunCell(step.request.label, definitions(step.request.source))
        return None

    def _ask(self, fork: Fork, step: Step, request: Request, check_limits: bool) -> Reply:
        if isinstance(request, RunCell) and request.label in fork.set_up:
            return fork.set_up[request.label]
        if isinstance(request, RunCell | RunTest):
            request = replace(request, sends_figures=self._workspace.sends_figures)
        reply = fork.ask(request, step.seconds, step.oracle)
        if check_limits and (excess := fork.watchdog.excess()):
            raise StoppedError(excess)
        if reply.failure and "No space left" in reply.failure.message and not self._workspace.sandbox.has_room():
            raise SandboxError("the disk that holds the scratch folders is full")
        if fork.received > _MOST_RECEIVED:
            raise HeldError(f"Its cells sent over {_MOST_RECEIVED >> 20} MB of output and results.")
        if fork.received > _MOST_KEPT:
            reply.outputs = []
        if not self._workspace.sends_figures:  # then any is forged
            reply.outputs = [each for each in reply.outputs if not isinstance(each, Undrawn)]
        return reply

    def _recover(self, step: Step, reason: str) -> None:
        """Close the lost fork, and decide what the next one does differently."""
        self._ending.keep_files, self._fork = False, None
        self._closing.close()
        if reason in _LEFT_BEHIND and not self._careful:
            self._careful = True
        elif reason == "crash" and self._ending.status == -signal.SIGKILL and not self._retried:
            self._retried = True  # the system may have killed it for no fault of its own
        else:
            self._stop(step, reason)
        if reason in _LEFT_BEHIND or reason == "crash":
            for each in self._steps[0 if reason in _LEFT_BEHIND else self._steps.index(step) :]:
                self._replies.pop(each, None)

    def _stop(self, step: Step, reason: str) -> None:
        self._stops.setdefault(step, []).append(reason)
        self._replies.pop(step, None)

    def _spend(self, seconds: float) -> None:
        self._budget -= seconds
        if self._budget < 0:
            raise HeldError("So many of its cells run to the time limit that grading it was given up.")
