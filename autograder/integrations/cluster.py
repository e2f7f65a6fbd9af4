"""The same confined engine on a Dask cluster. Files travel with each task, so no file system is shared."""

import pickle
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from threading import Lock
from typing import Any, Self, TypeVar

from autograder.course.errors import CourseError, HeldError
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.grading.job import Job
from autograder.grading.submission import Graded
from autograder.sandbox.fork import SandboxError

T = TypeVar("T")
_PATIENCE = 30  # seconds to wait for the scheduler, or for a worker while there is none
_POLL = 1  # seconds


class ClusterEngine:
    def __init__(self, address: str, jobs: int | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CourseError("--scheduler needs Dask: install this package with its `cluster` extra.") from None
        try:
            self._client = Client(address, timeout=_PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise CourseError(f"No Dask scheduler with a worker answers at {address}: {error}") from None
        self.width = jobs or 3 * sum(self._client.nthreads().values())  # enough in flight to hide the round trip
        self._jobs: dict[int, tuple[Job, Any]] = {}
        self._lock = Lock()
        self._address = address
        self._asked = self._had_workers = time.monotonic()
        self._lost = ""

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded:
        return self._call(LocalEngine.grade, job, dict(files))

    def try_model(self, job: Job) -> list[str]:
        return self._call(LocalEngine.try_model, job)

    def perform(self, job: Job, task: Callable[..., T], *arguments: Any) -> T:
        outcome: T = self._call(LocalEngine.perform, job, task, *arguments)
        return outcome

    def _call(self, method: Callable[..., T], job: Job, *arguments: Any) -> T:
        from distributed import KilledWorker

        try:
            outcome: T = self._await(self._submit(method, job, arguments))
        except KilledWorker:
            raise SandboxError("several workers died while grading it") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _submit(self, method: Callable[..., Any], job: Job, arguments: Any) -> Any:
        self._require_cluster()
        with self._lock:
            if id(job) not in self._jobs:  # a task, not scattered data: it is made again if its worker dies
                self._jobs[id(job)] = job, self._client.submit(_receive, pickle.dumps(job), job.digest(), pure=False)
        # Pickled here, because Dask would search a plain container for things that look like its own keys.
        return self._client.submit(_perform, method, self._jobs[id(job)][1], pickle.dumps(arguments), pure=False)

    def _await(self, task: Any) -> Any:
        """Dask itself would wait for ever on a cluster that has gone."""
        while True:
            try:
                return task.result(timeout=_POLL)
            except (OSError, CancelledError):  # a time-out is one too
                if task.status == "error":
                    raise
                self._require_cluster()
                if task.cancelled():
                    raise self._loss("its scheduler") from None

    def _require_cluster(self) -> None:
        with self._lock:
            if self._client.status != "running":
                self._lost = "its scheduler"
            elif not self._lost and time.monotonic() - self._asked > _POLL:
                self._lost = self._what_is_lost()
        if self._lost:
            raise self._loss(self._lost)

    def _what_is_lost(self) -> str:
        """Nothing, until there has been no sign of a worker for a while."""
        try:
            missing = "" if self._client.nthreads(callback_timeout=_PATIENCE) else "all its workers"
        except (OSError, CancelledError):
            missing = "its scheduler"
        self._asked = time.monotonic()
        if not missing:
            self._had_workers = self._asked
        return missing if self._asked - self._had_workers > _PATIENCE else ""

    def _loss(self, what: str) -> CourseError:
        return CourseError(
            f"The Dask cluster at {self._address} has lost {what}. The scores recorded so far are kept: "
            "start it again and repeat the command, or leave out --scheduler."
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()


def _receive(pickled: bytes, digest: str) -> Job:
    job: Job = pickle.loads(pickled)
    if job.digest() != digest:
        raise CourseError(
            "A worker has another version of autograder, or lacks the notebook's kernel. Install the same everywhere."
        )
    return job


def _perform(method: Callable[..., Any], job: Job, arguments: bytes) -> Any:
    try:
        return method(LocalEngine(warm_sandbox()), job, *pickle.loads(arguments))
    except (HeldError, SandboxError, CourseError) as error:  # expected outcomes, not failed tasks
        return error
