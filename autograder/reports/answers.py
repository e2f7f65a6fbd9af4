"""Every student's answer to every part of an assignment, as the gradebook holds it now."""

from dataclasses import dataclass, field
from typing import Any, Self

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.advice import Advice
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
    advice: Advice = field(default_factory=Advice)

    @property
    def counterexample(self) -> str | None:
        """With `score`, the finding holds it."""
        if self.advice.counterexample:
            return self.advice.counterexample.call
        finding = self.item.finding
        return (finding.call or None) if finding and self.item.look.is_function else None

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
    def read(cls, course: Course, assignment: str, source: Assignment | None = None) -> Self:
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
        source = source or load_assignment(course, assignment)
        return cls(course, assignment, source, students, graded, _parts(source, graded), not_graded)

    def rows(self) -> list[dict[str, Any]]:
        """One for each student and part. Work that could not be graded has no points, which is not a zero."""

        def row(answer: Answer) -> dict[str, Any]:
            item, mark, fix = answer.item, answer.mark, answer.advice.fix
            where = {"student": answer.student, "exercise": item.exercise, "part": item.part}
            score = {"points": mark.points, "max_points": mark.max_points, "status": item.status}
            why = {"misconception": answer.misconception, "counterexample": answer.counterexample}
            return where | score | why | {"fix": fix.code if fix else None}

        rows: list[dict[str, Any]] = []
        unknown = dict.fromkeys(("points", "misconception", "counterexample", "fix")) | {"status": "not_graded"}
        for answers in self.parts.values():
            rows += map(row, answers)
            rows += [row(answers[0]) | {"student": student} | unknown for student in self.not_graded]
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
            advice = (record.advice or {}).get((notebook, cell), Advice())
            parts.setdefault((notebook, cell), []).append(Answer(record.student, notebook, item, mark, advice))
    return {key: answers for key, answers in parts.items() if answers}


def _status(mark: Mark) -> Status:
    if mark.auto is None:
        return "manual"
    return "correct" if mark.auto >= mark.max_points else "partial" if mark.auto else "wrong"
