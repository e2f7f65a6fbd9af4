"""Which scores are final, and why the others are not."""

from dataclasses import dataclass

from autograder.course.course import Course
from autograder.gradebook.book import current_records
from autograder.gradebook.read import Record
from autograder.grading.classroom import Classroom, Options


@dataclass
class Standing:
    final: dict[str, Record]
    waiting: dict[str, str]  # with the reason

    def reason(self, student: str) -> str:
        return self.waiting.get(student, "no submission")


def read_standing(course: Course, assignment: str) -> Standing:
    classroom = Classroom(course, assignment, Options())
    with course.grading_lock(assignment):
        records, folders = current_records(course, assignment), course.submitted(assignment)
        stale = folders.keys() - classroom.up_to_date(records)
    standing = Standing({}, dict.fromkeys(folders.keys() - records.keys(), "not graded yet"))
    for student, record in records.items():
        if record.held:
            standing.waiting[student] = f"held: {record.held}"
        elif student in stale:
            standing.waiting[student] = "needs regrading: the work or the assignment has changed"
        elif not record.complete:
            standing.waiting[student] = "waiting to be marked in formgrader"
        else:
            standing.final[student] = record
    return standing
