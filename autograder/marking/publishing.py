"""Keep the feedback pages in step with marking, without making a marker wait for them."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from autograder.course.course import Course
from autograder.gradebook.book import current_records
from autograder.reports.feedback import FeedbackWriter

_PAUSE_SECONDS = 0.5  # the marker's next answer goes first
_log = logging.getLogger("autograder.marking")


class Publisher:
    def __init__(self, assignment: str) -> None:
        self._assignment, self._pending, self._lock = assignment, set[str](), threading.Lock()
        self._thread = ThreadPoolExecutor(1)  # Python lets it finish before it exits
        self._hurry = threading.Event()

    def refresh(self, course: Course, students: Iterable[str]) -> None:
        with self._lock:
            self._pending.update(students)
        self._thread.submit(self._write, course)

    def wait(self) -> None:
        self._hurry.set()
        self._thread.submit(self._hurry.clear).result()

    def _write(self, course: Course) -> None:
        if self._pending:
            self._hurry.wait(_PAUSE_SECONDS)
        with self._lock:
            students, self._pending = self._pending, set()
        if not students:
            return
        try:
            with course.grading_lock(self._assignment):
                writer = FeedbackWriter(course, self._assignment)
                for record in current_records(course, self._assignment, students).values():
                    writer.write(record)
        except Exception:  # nobody is waiting on this thread to hear of it
            _log.exception("The marks are saved, but not yet in feedback/. `autograder grade` puts them there.")
