"""Grade a class: find what changed, run it on every core, and only then record it, from one thread."""

import errno
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import msgspec

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError, HeldError, did_you_mean
from autograder.course.files import TIMESTAMP, list_files
from autograder.course.kit import datasets_for_grading
from autograder.course.languages import require_python
from autograder.gradebook.book import reading, writing
from autograder.gradebook.lateness import unknown_extensions
from autograder.gradebook.read import Record
from autograder.gradebook.results import Result
from autograder.grading.engine import Engine
from autograder.grading.freshness import Freshness
from autograder.grading.job import Job
from autograder.grading.recording import Recorder, Summary
from autograder.grading.staging import Staged, Staging
from autograder.judge.errors import ExerciseError
from autograder.sandbox.fork import SandboxError
from autograder.sandbox.wire import as_text
from autograder.submissions.handout import Handout
from autograder.submissions.reading import list_work, read_files
from autograder.submissions.timestamps import read_timestamp

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass
class Options:
    students: Collection[str] | None = None  # None for everyone
    force: bool = False
    confined: bool = True
    on_progress: Callable[[int, int], None] = lambda done, total: None
    keep_searches: bool = False  # even with `force`


@dataclass
class _Work:
    student: str
    folder: Path
    listing: Mapping[str, os.stat_result]


class Classroom:
    """One run over one assignment."""

    def __init__(self, course: Course, assignment: str, options: Options) -> None:
        self._course = course
        self._options = options
        self.summary = Summary(course.require(assignment))
        require_python(course, self.summary.assignment)
        self._job = Job.of(course, load_assignment(course, self.summary.assignment), options.confined)
        self._handout = Handout(course, self.summary.assignment)
        self._freshness = Freshness(course, self._job)
        self._wanted = None if options.students is None else list(options.students)

    def grade(self, engine: Engine, publish: Callable[[Record, bool], None]) -> Summary:
        """`publish` gets each record once its scores are safely stored, and whether this run graded it."""
        course, name = self._course, self.summary.assignment
        folders = self._folders()
        with course.grading_lock(name):
            unchanged, pending = self._sort(folders)
            misses, staged = self._run(engine, pending) if pending else (None, [])
            unsearched = {}
            recorder = Recorder(course, self._job.assignment, self._wanted, self._staging, self.summary)
            for record, graded in recorder.commit(unchanged, staged):
                if record.has_wrong_code and (record.advice is None or self._options.force):
                    unsearched[record.student] = graded
                # A page of an earlier score is replaced now, in case the search is stopped.
                if record.student not in unsearched or course.path("feedback", name, record.student).exists():
                    publish(record, graded)
            self.summary.warnings += self._model_misses(misses)
            self._freshness.save(whole_class=self._wanted is None)
            for record in self._search(engine, sorted(unsearched)) if unsearched else ():
                publish(record, unsearched[record.student])
        if self.summary.graded and (stages := course.own_autograde_stages()):
            self.summary.warnings.append(f"These preprocessors of yours were not run: {', '.join(stages)}.")
        if left_out := [each for each in course.source_notebooks(name) if each not in course.notebooks(name)]:
            files = ", ".join(f"{each}.ipynb" for each in left_out)
            self.summary.warnings.append(f"In the source but never released, so not graded: {files}.")
        return self.summary

    def up_to_date(self, records: Mapping[str, Record]) -> set[str]:
        """The students whose recorded scores still follow from their work and the assignment. No code is run."""
        found = (work for work in self._listed(self._folders()) if work.student in records)
        current = {work.student for work in found if self._stands(records[work.student], work)}
        self._freshness.save(whole_class=False)
        return current

    @cached_property
    def _staging(self) -> Staging:
        return Staging(self._course, self.summary.assignment)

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
        if not self._course.enrols_by_grading:
            for student in folders.keys() - enrolled:
                self.summary.not_graded[student] = "Not in the gradebook, and Autograde.create_student is off."
                del folders[student]
        self.summary.warnings += unknown_extensions(
            self._course.settings, self.summary.assignment, {*enrolled, *folders}
        )

    def _listed(self, folders: Mapping[str, Path]) -> Iterator[_Work]:
        for student, folder in folders.items():
            try:
                yield _Work(student, folder, list_work(folder, self._course.directory.ignore, self._handout))
            except OSError as error:
                self.summary.not_graded[student] = f"{error.filename} cannot be read: {error.strerror}."

    def _digest(self, work: _Work) -> str:
        return self._freshness.work(work.folder, work.listing, self._handout.gross_limit.most_bytes)

    def _stands(self, record: Record, work: _Work) -> bool:
        if record.result and not record.result.tests:  # format 1's digest took in the assignment's own files
            work = _Work(work.student, work.folder, list_files(work.folder, self._course.directory.ignore))
        return self._freshness.stands(record, self._digest(work))

    def _sort(self, folders: dict[str, Path]) -> tuple[list[str], list[_Work]]:
        """The students whose grading would only be repeated, and the work of the others."""
        with reading(self._course) as book:
            records, enrolled = book.records(self.summary.assignment, self._wanted), set(book.students())
        self._check_students(folders, enrolled)
        unchanged, pending = [], []
        for work in self._listed(folders):
            if not self._options.force and self._is_current(records.get(work.student), work):
                unchanged.append(work.student)
            else:
                pending.append(work)
        return unchanged, pending

    def _is_current(self, old: Record | None, work: _Work) -> bool:
        if not (old and old.result and self._freshness.is_this_version(old.result)):
            return False
        folder = self._course.path("autograded", self.summary.assignment, old.student)
        written = any(os.path.exists(f"{folder}/{each.name}.ipynb") for each in old.result.notebooks)
        return written and self._stands(old, work)

    def _run(self, engine: Engine, pending: list[_Work]) -> tuple[list[str], list[str]]:
        """Where the instructor's solution misses, and the students whose results are staged.

        Few submissions are in hand at a time, so that memory does not grow with the class.
        """
        self._job.kit_data = datasets_for_grading(self._course, self._job.assignment)
        waiting, running, finished = iter(pending), set[Future[str | None]](), list[str | None]()
        with ThreadPoolExecutor(engine.width) as threads:
            # On every run that grades: a package or a data file may have gone since the last.
            model = threads.submit(engine.try_model, self._job)
            try:
                while len(finished) < len(pending) and not (model.done() and model.exception()):
                    self._options.on_progress(len(finished), len(pending))
                    room = 8 * engine.width - len(running)
                    running |= {threads.submit(self._attempt, engine, each) for each in islice(waiting, room)}
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    finished += [future.result() for future in done]
            finally:
                for future in running:
                    future.cancel()
        return model.result(), sorted(filter(None, finished))

    def _attempt(self, engine: Engine, work: _Work) -> str | None:
        """The student, if a result is staged for them."""
        try:
            self._grade_one(engine, work)
        except HeldError as error:
            self._staging.put(work.student, Staged(msgspec.json.encode(Result(held=as_text(str(error))))))
        except Exception as error:
            if isinstance(error, CourseError | ExerciseError) or getattr(error, "errno", None) in _DISK_FAULTS:
                raise  # the next submission would meet it too
            # Whatever was recorded before stays as it is.
            cause = error if isinstance(error, SandboxError) else repr(error)
            self.summary.not_graded[work.student] = f"The grader failed, through no fault of the student: {cause}."
            return None
        return work.student

    def _grade_one(self, engine: Engine, work: _Work) -> None:
        digest = self._digest(work)  # first, so that work which changes while it is read is graded again
        earlier = None if self._options.force else self._staging.left_over(work.student)
        if earlier and self._freshness.is_this_version(earlier) and self._freshness.has_same_inputs(earlier, digest):
            return
        files = read_files(work.folder, work.listing, self._job.assignment, self._handout)
        timestamp = read_timestamp(files.get(TIMESTAMP, b""), self._course.timezones)
        graded = engine.grade(self._job, files)
        result = self._freshness.stamped(graded.result, digest, graded.files)
        self._staging.put(work.student, Staged(msgspec.json.encode(result), timestamp, graded.files))

    def _model_misses(self, found: list[str] | None) -> list[str]:
        """Where the instructor's solution loses points. A run that did not try it repeats what the last one found."""
        key = f"model/{self.summary.assignment}"
        with writing(self._course) as book:
            if found is not None:
                book.remember(key, [self._freshness.assignment, found])
            digest, misses = book.recall(key) or ("", [])
        return list(misses) if digest == self._freshness.assignment else []

    def _search(self, engine: Engine, students: list[str]) -> Iterator[Record]:
        """Their records, with counterexamples and fixes. Every score is stored by now, so nothing here can harm one."""
        from autograder.grading.search.stage import ClassSearch

        self._job.kit_data = self._job.kit_data or datasets_for_grading(self._course, self._job.assignment)
        options, surroundings = self._options, self._freshness.surroundings
        afresh = options.force and not options.keep_searches
        search = ClassSearch(self._course, self._job, engine, surroundings, afresh, options.on_progress)
        yield from search.advise(students)
        if search.faults:
            student, fault = min(search.faults.items())
            self.summary.warnings.append(
                f"The search for counterexamples and fixes failed for {len(search.faults)} of the students, first for "
                f"{student}: {fault}. Their scores stand, and the next run searches again."
            )
