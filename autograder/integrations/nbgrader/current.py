"""nbgrader's release of feedback and its export, each with what it reads brought up to date first."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin
from traitlets.utils.importstring import import_item

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import writing
from autograder.gradebook.read import Record
from autograder.reports.feedback import FeedbackWriter


def matching(names: Iterable[str], pattern: str) -> list[str]:
    """As nbgrader reads `--student` and an assignment's name."""
    return [name for name in names if name == pattern or fnmatchcase(name, pattern or "*")]


def refresh_feedback(course: Course, assignment: str, students: str, force: bool = False) -> list[Record]:
    """Make the pages of those who match show the gradebook as it is now. Hold the assignment's grading lock."""
    with writing(course) as book:
        records = book.settle(assignment)
    chosen, writer = [records[each] for each in matching(records, students)], FeedbackWriter(course, assignment, force)
    for record in chosen:
        writer.write(record)
    return chosen


class _Refreshing:
    """Goes before any exchange's class for releasing feedback."""

    def start(self: Any) -> None:
        directory, pattern = self.coursedir, self.coursedir.assignment_id
        try:
            course = Course(self.config, directory)
            for assignment in matching(course.assignments(), pattern) or [course.require(pattern)]:
                directory.assignment_id = assignment
                with course.grading_lock(assignment):
                    records = refresh_feedback(course, assignment, directory.student_id)
                    super().start()  # type: ignore[misc]
                if unmarked := [each.student for each in records if not (each.complete or each.held)]:
                    self.log.warning("Released with parts that are not marked yet: %s", ", ".join(unmarked))
        except (CourseError, OSError) as error:
            self.fail(str(error))
        finally:
            directory.assignment_id = pattern


class ReleaseFeedback(_Refreshing, ExchangeReleaseFeedback):  # type: ignore[misc]
    pass


def refreshing(release: type | str | None) -> type | str:
    """For `ExchangeFactory.release_feedback`, given what the course has set there, such as ngshare's class."""
    if release is None:
        return f"{__name__}.ReleaseFeedback"
    theirs = import_item(release) if isinstance(release, str) else release
    return release if issubclass(theirs, _Refreshing) else type(theirs.__name__, (_Refreshing, theirs), {})


class Export(CsvExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        try:
            course = Course(self.config, self.parent.coursedir)
            with writing(course) as book:
                records = {name: book.settle(name) for name in course.assignments()}
        except CourseError as error:
            self.parent.fail(str(error))
        for assignment, found in records.items():
            for record in (each for each in found.values() if each.held):
                self.log.warning(
                    "%s's row for %s is not final. It is held: %s", record.student, assignment, record.held
                )
        super().export(gradebook)
