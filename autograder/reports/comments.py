"""One comment for a whole group, kept where formgrader keeps a marker's own."""

from collections.abc import Callable, Sequence

from sqlalchemy import bindparam, delete, select, update

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook import database as db
from autograder.gradebook.lateness import settled_records
from autograder.gradebook.read import Record
from autograder.reports.answers import Answer
from autograder.reports.feedback import FeedbackWriter

_BREAK = "\n\n"


def add_comment(course: Course, assignment: str, answers: Sequence[Answer], text: str) -> list[str]:
    """Put it below what each marker wrote, once. Returns the students whose comment changed."""
    paragraph = _paragraph(text)

    def added(old: str) -> str:
        return old if paragraph in f"{_BREAK}{old}{_BREAK}" else _BREAK.join(filter(None, [old, text.strip()]))

    return _edit(course, assignment, answers, added)


def remove_comment(course: Course, assignment: str, answers: Sequence[Answer], text: str) -> list[str]:
    """Take out exactly this text, and leave the rest of each comment."""
    paragraph = _paragraph(text)

    def removed(old: str) -> str:
        return f"{_BREAK}{old}{_BREAK}".replace(paragraph, _BREAK, 1)[len(_BREAK) : -len(_BREAK)]

    return _edit(course, assignment, answers, removed)


def _paragraph(text: str) -> str:
    if not text.strip():
        raise CourseError("Write a comment first.")
    return f"{_BREAK}{text.strip()}{_BREAK}"


def _edit(course: Course, assignment: str, answers: Sequence[Answer], edit: Callable[[str], str]) -> list[str]:
    """`answers` are all to the same part."""
    notebook, item = answers[0].notebook, answers[0].item
    students = [answer.student for answer in answers]
    with course.grading_lock(assignment), db.Database(course) as database:
        with database.transaction() as connection:
            # Takes the write lock before anything is read, so that a marker's save cannot fall in between.
            connection.execute(delete(db.STATE).where(db.STATE.c.name == ""))
            records = settled_records(course, connection, assignment, students)
            if stale := [answer.student for answer in answers if not _still_stands(answer, records)]:
                raise CourseError(f"Nothing was saved: new work by {', '.join(stale)} has been graded. Reopen this.")
            owners = {record.notebook_ids[notebook]: student for student, record in records.items()}
            query = select(db.COMMENT.c["id", "notebook_id", "manual_comment"]).select_from(db.COMMENT.join(db.CELL))
            query = query.where(db.CELL.c.name == item.answer_cells[-1], db.COMMENT.c.notebook_id.in_(owners))
            rows = connection.execute(query).all()
            if len(rows) != len(owners):
                raise CourseError(f"Nothing was saved: {item.part} has no answer cell to hold a comment.")
            changes = [
                {"key": key, "student": owners[owner], "text": new or None}
                for key, owner, old in rows
                if (new := edit(old or "")) != (old or "")
            ]
            if changes:
                statement = update(db.COMMENT).where(db.COMMENT.c.id == bindparam("key"))
                connection.execute(statement.values(manual_comment=bindparam("text")), changes)
            records = settled_records(course, connection, assignment, students)
        feedback = FeedbackWriter(course, assignment)
        for record in records.values():
            feedback.write(record)
    return sorted(change["student"] for change in changes)


def _still_stands(answer: Answer, records: dict[str, Record]) -> bool:
    result = records[answer.student].result if answer.student in records else None
    return bool(result and (answer.notebook, answer.item) in result.items)
