"""Where submissions are run: on this machine's cores. A cluster offers the same few methods."""

import atexit
import os
import threading
from collections.abc import Mapping
from typing import Protocol

from autograder.course.errors import CourseError
from autograder.grading.job import Job
from autograder.grading.model import model_run
from autograder.grading.submission import Graded, grade_submission
from autograder.sandbox.confine import obstacle
from autograder.sandbox.pool import Sandbox

_kept: list[Sandbox] = []
_starting = threading.Lock()


def warm_sandbox() -> Sandbox:
    """One for the life of this process, so that only a server's first submission waits for it."""
    with _starting:
        if not (_kept and _kept[-1].alive):
            _kept.append(Sandbox())
            atexit.register(_kept[-1].close)
        return _kept[-1]


class Engine(Protocol):
    @property
    def width(self) -> int:
        """How many submissions to keep in hand at once."""

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded: ...

    def try_model(self, job: Job) -> list[str]: ...


class LocalEngine:
    def __init__(self, sandbox: Sandbox, jobs: int | None = None) -> None:
        self.sandbox = sandbox
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.width = jobs or cores + 1  # one more, to keep the cores busy while the judge reads and writes

    def _prepare(self, job: Job) -> None:
        if job.policy.confined and (reason := obstacle()):
            raise CourseError(
                f"Students' code cannot be confined here: {reason}. Grade on a machine that can, or use "
                "`autograder grade --unconfined` to let it run with all your rights."
            )
        self.sandbox.preload(job.modules)
        job.prepare_cases()

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded:
        self._prepare(job)
        return grade_submission(job, self.sandbox, files, lambda: model_run(job, self.sandbox).misses)

    def try_model(self, job: Job) -> list[str]:
        """Where the instructor's own solution misses full marks. If no test can run here, nobody is graded."""
        self._prepare(job)
        return model_run(job, self.sandbox).warnings
