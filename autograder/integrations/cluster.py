"""The same confined engine on a Dask cluster. Files travel with each task, so no file system is shared."""

import pickle
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, Self, TypeVar

from autograder.course.errors import CourseError, HeldError
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.grading.job import Job
from autograder.grading.submission import Graded
from autograder.sandbox.fork import SandboxError

T = TypeVar("T")
_PATIENCE = 30  # seconds to wait for the scheduler, and then for a first worker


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

    def grade(self, job: Job, files: Mapping[str, bytes]) -> Graded:
        return self._call(LocalEngine.grade, job, list(files.items()))

    def try_model(self, job: Job) -> list[str]:
        return self._call(LocalEngine.try_model, job)

    def _call(self, method: Callable[..., T], job: Job, *files: Any) -> T:
        from distributed import KilledWorker

        with self._lock:
            if id(job) not in self._jobs:  # a task, not scattered data: it is made again if its worker dies
                self._jobs[id(job)] = job, self._client.submit(_receive, pickle.dumps(job), job.digest(), pure=False)
        # Pickled here, because Dask would search a plain container for things that look like its own keys.
        task = self._client.submit(_perform, method, self._jobs[id(job)][1], pickle.dumps(files), pure=False)
        try:
            outcome: T = task.result()
        except KilledWorker:
            raise SandboxError("several workers died while grading it") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()


def _receive(pickled: bytes, digest: str) -> Job:
    job: Job = pickle.loads(pickled)
    if job.digest() != digest:
        raise CourseError("A worker has another version of autograder. Install the same one on every machine.")
    return job


def _perform(method: Callable[..., Any], job: Job, files: bytes) -> Any:
    try:
        return method(LocalEngine(warm_sandbox()), job, *map(dict, pickle.loads(files)))
    except (HeldError, SandboxError, CourseError) as error:  # expected outcomes, not failed tasks
        return error
