"""Graded work waits here until the whole run is done, so that a run that stops has changed nothing.

The next run takes up what a stopped one left, if nothing that it came from has changed.
"""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.course.course import Course
from autograder.gradebook.results import Result


class Staged(Struct):
    result: bytes  # as the gradebook will store it
    timestamp: datetime | None = None
    files: dict[str, bytes] = {}  # for its autograded folder

    def read_result(self) -> Result:
        return msgspec.json.decode(self.result, type=Result)


class Staging:
    """Hold the assignment's grading lock while using it."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._folder = course.state_folder / f"staged-{assignment}"
        self._shared = course.directory.groupshared

    def put(self, student: str, staged: Staged) -> None:
        if not self._folder.exists():
            self._folder.mkdir(exist_ok=True)
            self._folder.chmod(0o2770 if self._shared else 0o700)
        self._path(student).unlink(missing_ok=True)  # it may be a colleague's
        self._path(student).write_bytes(msgspec.msgpack.encode(staged))

    def get(self, student: str) -> Staged:
        return msgspec.msgpack.decode(self._path(student).read_bytes(), type=Staged)

    def left_over(self, student: str) -> Result | None:
        with suppress(OSError, msgspec.DecodeError):  # a file cut short by the stop does not decode
            return self.get(student).read_result()
        return None

    def discard(self, students: list[str] | None) -> None:
        """None for everyone."""
        if students is None:
            shutil.rmtree(self._folder, ignore_errors=True)
        for student in students or []:
            self._path(student).unlink(missing_ok=True)

    def _path(self, student: str) -> Path:
        return self._folder / student
