"""Every student's answer to every part of an assignment, as the gradebook holds it now."""

from dataclasses import dataclass
from typing import Any, Self

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import reading
from autograder.gradebook.read import CellKey, Mark, Record
from autograder.gradebook.results import Item, Status
from autograder.gradebook.students import Student


@dataclass
class Answer:
    student: str
    notebook: str
    item: Item
    mark: Mark

    @property
    def misconception(self) -> str | None:
        return self.item.finding.misconception if self.item.finding else None


@dataclass
class ClassWork:
    course: Course
    assignment: str
    source: Assignment
    students: dict[str, Student]  # everyone who is enrolled or has submitted
    graded: list[Record]
    parts: dict[CellKey, list[Answer]]  # in the notebooks' order
    not_graded: dict[str, str]  # with the reason

    @classmethod
    def read(cls, course: Course, assignment: str) -> Self:
        assignment = course.require(assignment)
        with reading(course) as book:
            records, students = book.records(assignment), book.students()
        if not records:
            raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment}` first.")
        waiting = course.submitted(assignment).keys() - records.keys()
        not_graded = dict.fromkeys(waiting, "Submitted since the last grading run, or missed by it.")
        not_graded |= {student: record.held for student, record in records.items() if record.held}
        students = {student: Student(student) for student in not_graded} | students
        students, not_graded = dict(sorted(students.items())), dict(sorted(not_graded.items()))
        graded = [record for record in records.values() if not record.held]
        source = load_assignment(course, assignment)
        return cls(course, assignment, source, students, graded, _parts(source, graded), not_graded)

    def rows(self) -> list[dict[str, Any]]:
        """One for each student and part. Work that could not be graded has no points, which is not a zero."""

        def row(student: str, like: Answer, points: float | None, status: str, mistake: str | None) -> dict[str, Any]:
            where = {"student": student, "exercise": like.item.exercise, "part": like.item.part}
            score = {"points": points, "max_points": like.mark.max_points}
            return where | score | {"status": status, "misconception": mistake}

        rows = []
        for answers in self.parts.values():
            rows += [row(a.student, a, a.mark.points, a.item.status, a.misconception) for a in answers]
            rows += [row(student, answers[0], None, "not_graded", None) for student in self.not_graded]
        return sorted(rows, key=lambda each: each["student"])


def _parts(source: Assignment, records: list[Record]) -> dict[CellKey, list[Answer]]:
    slots = {
        (notebook.name, slot.grade_id): slot for notebook in source.notebooks for slot in notebook.slots if slot.graded
    }
    parts: dict[CellKey, list[Answer]] = {key: [] for key in slots}
    for record in records:
        items = {(name, item.cell): item for name, item in record.result.items} if record.result else {}
        for (notebook, cell), mark in record.marks.items():
            item = items.get((notebook, cell))
            if item is None:  # stock nbgrader keeps a score and nothing else
                slot = slots.get((notebook, cell))
                names = (slot.part, slot.exercise, slot.title) if slot else (cell, cell, cell)
                item = Item(cell, *names, mark.max_points, mark.auto, _status(mark), "test")
            parts.setdefault((notebook, cell), []).append(Answer(record.student, notebook, item, mark))
    return {key: answers for key, answers in parts.items() if answers}


def _status(mark: Mark) -> Status:
    if mark.auto is None:
        return "manual"
    return "correct" if mark.auto >= mark.max_points else "partial" if mark.auto else "wrong"
