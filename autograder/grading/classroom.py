"""Grade a class: find what changed, run it on every core, and record it from one thread."""

import errno
import hashlib
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from nbgrader.converters import Autograde

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError, HeldError, did_you_mean
from autograder.course.files import digest_of, list_files, replace_folder
from autograder.course.kit import datasets_for_grading
from autograder.gradebook.book import writing
from autograder.gradebook.lateness import unknown_extensions
from autograder.gradebook.read import Record
from autograder.gradebook.results import Result
from autograder.gradebook.write import Entry
from autograder.grading.engine import Engine
from autograder.grading.job import Job
from autograder.judge.exercise import ExerciseError
from autograder.sandbox.fork import SandboxError
from autograder.sandbox.wire import as_text
from autograder.submissions.reading import read_files, read_timestamp

_BATCH_SECONDS = 1.0
_BATCH_SIZE = 200
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass
class Options:
    students: Collection[str] | None = None  # None for everyone
    force: bool = False
    confined: bool = True
    on_progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Summary:
    assignment: str
    graded: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    not_graded: dict[str, str] = field(default_factory=dict)  # with the reason
    repaired: dict[str, list[str]] = field(default_factory=dict)
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)  # the score before and after
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Pending:
    student: str
    folder: Path
    listing: Mapping[str, os.stat_result]
    fingerprint: str


class Classroom:
    """One run over one assignment. `publish` gets each record once its scores are safely stored."""

    def __init__(self, course: Course, assignment: str, options: Options, publish: Callable[[Record], None]) -> None:
        self._course = course
        self._options = options
        self._publish = publish
        self.summary = Summary(course.require(assignment))
        self._job = Job.of(course, load_assignment(course, self.summary.assignment), options.confined)
        self._digest = self._job.digest()
        self._totals: dict[str, float] = {}

    def grade(self, engine: Engine) -> Summary:
        course, name = self._course, self.summary.assignment
        folders = self._folders()
        with course.grading_lock(name):
            with writing(course) as book:
                wanted = None if self._options.students is None else list(folders)
                self._totals = book.stored_totals(name, wanted)
                structure = book.synchronise(self._job.assignment)
                records = book.settle(name, wanted)
                misses = book.recall(f"model/{name}")
                self._check_students(folders, set(book.students()))
            pending = self._changed(folders, records)
            del records
            misses = misses[1] if misses and misses[0] == self._digest else None
            if pending:
                self._job.kit_data = datasets_for_grading(course, self._job.assignment)
            with ThreadPoolExecutor(engine.width) as threads:
                # On every run that grades: a package or a data file may have gone since the last.
                model = threads.submit(engine.try_model, self._job) if pending else None
                for batch in self._batches(threads, engine, pending):
                    misses = model.result() if model else misses
                    with writing(course) as book:
                        book.remember(f"model/{name}", [self._digest, misses])
                        book.record(structure, batch)
                        records = book.settle(name, [entry.student for entry in batch])
                    for each in records.values():
                        self._report(each, graded=True)
        self.summary.warnings += misses or []
        if self.summary.graded and (stages := course.own_autograde_stages()):
            self.summary.warnings.append(f"These preprocessors of yours were not run: {', '.join(stages)}.")
        return self.summary

    def up_to_date(self, records: Mapping[str, Record]) -> set[str]:
        """The students whose recorded scores a run would leave alone. No code is run."""
        self._changed(self._folders(), records)
        return set(self.summary.unchanged)

    def _folders(self) -> dict[str, Path]:
        folders = self._course.submitted(self.summary.assignment)
        if self._options.students is None:
            for student, path in self._course.misfiled(self.summary.assignment).items():
                where = self._course.path("submitted", self.summary.assignment, student)
                self.summary.not_graded[student] = f"{path} is in no assignment's folder. Move it into {where}."
            return folders
        for student in self._options.students:
            if student not in folders:
                raise CourseError(
                    f"{student!r} has not submitted {self.summary.assignment}.{did_you_mean(student, folders)}"
                )
        return {student: folders[student] for student in self._options.students}

    def _check_students(self, folders: dict[str, Path], enrolled: set[str]) -> None:
        if not self._course.option(Autograde, "create_student"):
            for student in folders.keys() - enrolled:
                self.summary.not_graded[student] = "Not in the gradebook, and Autograde.create_student is off."
                del folders[student]
        self.summary.warnings += unknown_extensions(
            self._course.settings, self.summary.assignment, {*enrolled, *folders}
        )

    def _changed(self, folders: Mapping[str, Path], records: Mapping[str, Record]) -> list[_Pending]:
        pending = []
        for student, folder in folders.items():
            try:
                listing = list_files(folder, self._course.directory.ignore)
            except OSError as error:
                self.summary.not_graded[student] = f"{error.filename} cannot be read: {error.strerror}."
                continue
            stamps = [(name, info.st_size, info.st_mtime_ns, info.st_ctime_ns) for name, info in listing.items()]
            fingerprint = hashlib.sha256(ascii((self._digest, stamps)).encode()).hexdigest()
            if not self._options.force and self._is_current(records.get(student), fingerprint):
                self._report(records[student], graded=False)
            else:
                pending.append(_Pending(student, folder, listing, fingerprint))
        return pending

    def _is_current(self, old: Record | None, fingerprint: str) -> bool:
        if not (old and old.result and old.result.fingerprint == fingerprint and not old.held):
            return False
        folder = self._course.path("autograded", self.summary.assignment, old.student)
        stored = all((mark := old.marks.get((name, i.cell))) and mark.auto == i.points for name, i in old.result.items)
        return stored and any((folder / f"{each.name}.ipynb").exists() for each in old.result.notebooks)

    def _batches(self, threads: ThreadPoolExecutor, engine: Engine, pending: list[_Pending]) -> Iterator[list[Entry]]:
        """Few submissions are in hand at a time, so that memory does not grow with the class."""
        waiting, running, batch = iter(pending), set[Future[Entry | None]](), list[Entry]()
        done_count, last = 0, time.monotonic()
        try:
            while True:
                room = max(8 * engine.width - len(running), 0)
                running |= {threads.submit(self._attempt, engine, each) for each in islice(waiting, room)}
                self._options.on_progress(done_count, len(pending))
                if not running:
                    return
                done, running = wait(running, _BATCH_SECONDS, FIRST_COMPLETED)
                done_count += len(done)
                batch += filter(None, (future.result() for future in done))
                last_call = done_count == len(pending)
                if batch and (last_call or len(batch) >= _BATCH_SIZE or time.monotonic() - last > _BATCH_SECONDS):
                    yield batch
                    batch, last = [], time.monotonic()
        finally:
            for future in running:
                future.cancel()

    def _attempt(self, engine: Engine, pending: _Pending) -> Entry | None:
        try:
            return self._grade_one(engine, pending)
        except HeldError as error:
            return Entry(pending.student, Result(held=as_text(str(error)), fingerprint=pending.fingerprint))
        except Exception as error:
            if isinstance(error, CourseError | ExerciseError) or getattr(error, "errno", None) in _DISK_FAULTS:
                raise  # the next submission would meet it too
            # Whatever was recorded before stays as it is.
            cause = error if isinstance(error, SandboxError) else repr(error)
            self.summary.not_graded[pending.student] = f"The grader failed, through no fault of the student: {cause}."
            return None

    def _grade_one(self, engine: Engine, pending: _Pending) -> Entry:
        course, assignment = self._course, self._job.assignment
        files = read_files(pending.folder, pending.listing, course.settings.submission_mb)
        timestamp = read_timestamp(files)
        graded = engine.grade(self._job, files)
        folder = course.path("autograded", assignment.name, pending.student)
        mode = course.file_mode(Autograde, 444)
        replace_folder(folder, assignment.given | graded.files, mode, course.directory.groupshared)
        graded.result.fingerprint, graded.result.work = pending.fingerprint, digest_of(files)
        return Entry(pending.student, graded.result, timestamp)

    def _report(self, record: Record, graded: bool) -> None:
        summary, student = self.summary, record.student
        self._publish(record)
        if record.held:
            summary.not_graded[student] = record.held
            return
        (summary.graded if graded else summary.unchanged).append(student)
        if graded and record.result and record.result.repairs:
            summary.repaired[student] = record.result.repairs
        if student in self._totals and abs(self._totals[student] - record.total) > 1e-9:
            summary.moved[student] = (self._totals[student], record.total)
