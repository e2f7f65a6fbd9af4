"""Where submissions are run: on this machine's cores. A cluster offers the same few methods."""

import atexit
import os
import threading
from collections.abc import Mapping
from typing import Protocol

from autograder.course.errors import CourseError
from autograder.grading.job import Job
from autograder.grading.notebook import model_notebooks
from autograder.grading.submission import Graded, grade_submission, score_notebooks
from autograder.sandbox.confine import obstacle
from autograder.sandbox.pool import Sandbox

_NOT_THE_STUDENTS = (
    "ModuleNotFoundError",
    "FileNotFoundError",
    "PermissionError",
    "URLError",
    "ConnectionError",
    "gaierror",
)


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
        return grade_submission(job, self.sandbox, files)

    def try_model(self, job: Job) -> list[str]:
        """Where the instructor's own solution misses full marks. If this machine is the cause, nobody is graded."""
        self._prepare(job)
        misses = []
        for scored in score_notebooks(job, self.sandbox, model_notebooks(job.assignment), job.assignment.files):
            failures = [each.failure for each in scored.run.results.values() if each.failure]
            for cell, item in scored.items.items():
                if cell in scored.missed:
                    reply = scored.run.results[cell].reply
                    cause = f"{reply.failure.type}: {reply.failure.message}" if reply and reply.failure else item.status
                    where = f"{scored.notebook.name}.ipynb, cell {item.cell}"
                    misses.append(
                        f"Your own solution gets {item.points or 0:g} of {item.max_points:g} in {where} ({cause})."
                    )
            if misses and (blocked := next((each for each in failures if each.type in _NOT_THE_STUDENTS), None)):
                raise CourseError(
                    f"Nobody was graded, because your own {scored.notebook.name}.ipynb cannot run "
                    "in the sandbox: "
                    f"{blocked.type}: {blocked.message}. It has this Python's packages, the assignment's files and the "
                    "folders in `readable` in course_config.py, by absolute path. "
                    "It has no network, and writes only where it runs."
                )
        return misses
