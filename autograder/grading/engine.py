"""Where submissions are run: on this machine's cores. A cluster offers the same few methods."""

import atexit
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from autograder.course.errors import CourseError
from autograder.grading.job import Job
from autograder.grading.model import model_run
from autograder.grading.submission import Graded, grade_submission
from autograder.sandbox.confine import obstacle
from autograder.sandbox.pool import CAN_FORK, Sandbox

T = TypeVar("T")

_kept: list[Sandbox] = []
_starting = threading.Lock()


def warm_sandbox() -> Sandbox:
    """One for the life of this process, so that only a server's first submission waits for it."""
    with _starting:
        if not _kept:
            _kept.append(Sandbox())
            atexit.register(_kept[-1].close)
        return _kept[-1]


class Engine(Protocol):
    @property
    def width(self) -> int:
        """How many submissions to keep in hand at once."""

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded: ...

    def try_model(self, job: Job) -> list[str]: ...

    def perform(self, job: Job, task: Callable[..., T], *arguments: Any) -> T: ...


class LocalEngine:
    def __init__(self, sandbox: Sandbox, jobs: int | None = None) -> None:
        self.sandbox = sandbox
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.width = jobs or cores + 1  # one more, to keep the cores busy while the judge reads and writes

    def _prepare(self, job: Job) -> None:
        if not CAN_FORK:
            raise CourseError(
                "Students' code cannot be run on Windows. Grade in WSL 2, on a Linux machine, or with `--scheduler` on "
                "a cluster of Linux machines. Every command that runs no code works here."
            )
        if job.policy.confined and (reason := obstacle()):
            raise CourseError(
                f"Students' code cannot be confined here: {reason}. Grade on a machine that can, or use "
                "`autograder grade --unconfined` to let it run with all your rights."
            )
        for kernel in job.kernels:
            self.sandbox.preload(job.modules, kernel)
        job.prepare_cases()

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded:
        self._prepare(job)
        return grade_submission(job, self.sandbox, files, lambda: model_run(job, self.sandbox).misses)

    def perform(self, job: Job, task: Callable[..., T], *arguments: Any) -> T:
        """Call a function with the job, a sandbox and these arguments, wherever the sandbox is."""
        self._prepare(job)
        return task(job, self.sandbox, *arguments)

    def try_model(self, job: Job) -> list[str]:
        """Where the instructor's own solution misses full marks. If no test can run here, nobody is graded."""
        notices = [notice for kernel in job.kernels if (notice := self.sandbox.refresh(kernel))]
        self._prepare(job)
        try:
            return notices + model_run(job, self.sandbox).warnings
        except CourseError as error:
            raise CourseError(" ".join([str(error), *notices])) from None
