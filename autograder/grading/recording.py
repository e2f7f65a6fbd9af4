"""The last step of a run, and the only one that changes the course: staged results go into the gradebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.course.assignment import Assignment
from autograder.course.course import Course
from autograder.course.files import replace_folder
from autograder.gradebook.book import writing
from autograder.gradebook.read import Record
from autograder.gradebook.write import Entry
from autograder.grading.staging import Staging

_BATCH_SIZE = 200  # results in one transaction, which a marker's save must wait for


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
class Recorder:
    course: Course
    assignment: Assignment
    wanted: list[str] | None  # None for everyone
    staging: Staging
    summary: Summary

    def commit(self, unchanged: list[str], staged: list[str]) -> Iterator[tuple[Record, bool]]:
        """Gives each record once it is stored, with whether this run graded it."""
        name, summary = self.assignment.name, self.summary
        with writing(self.course) as book:
            totals, due = book.stored_totals(name, self.wanted), book.due_date_warning(name)
            structure = book.synchronise(self.assignment)
            records = book.settle(name, self.wanted)
        summary.warnings += filter(None, [due, *structure.notes])
        summary.not_graded |= {student: each.refused for student, each in records.items() if each.refused}
        for student in unchanged:
            if student in records:
                self._report(records[student], totals, graded=False)
                yield records[student], False
        del records
        for start in range(0, len(staged), _BATCH_SIZE):
            batch = staged[start : start + _BATCH_SIZE]
            entries = [self._place(student) for student in batch]
            with writing(self.course) as book:
                book.record(structure, entries)
                records = book.settle(name, batch)
            for record in records.values():
                self._report(record, totals, graded=True)
                yield record, True
            self.staging.discard(batch)
        self.staging.discard(self.wanted)

    def _place(self, student: str) -> Entry:
        """Its files go into autograded/ before its scores go in, since scores in place mean that it is done."""
        course, staged = self.course, self.staging.get(student)
        if staged.files:
            folder = course.path("autograded", self.summary.assignment, student)
            files = self.assignment.for_markers
            replace_folder(folder, files | staged.files, course.autograded_mode, course.directory.groupshared)
        return Entry(student, staged.read_result(), staged.timestamp)

    def _report(self, record: Record, totals: Mapping[str, float], graded: bool) -> None:
        summary, student = self.summary, record.student
        if record.held:
            summary.not_graded[student] = record.held
            return
        (summary.graded if graded else summary.unchanged).append(student)
        if graded and record.result and record.result.repairs:
            summary.repaired[student] = record.result.repairs
        if student in totals and abs(totals[student] - record.total) > 1e-6:
            summary.moved[student] = (totals[student], record.total)
