"""nbgrader removes a student or a submission from its own tables. This removes them from ours."""

from sqlalchemy import Connection, delete, exists, select

from autograder.course.course import Course
from autograder.gradebook import database as db
from autograder.gradebook import stored_advice
from autograder.gradebook.cells import PUT_ASIDE
from autograder.gradebook.marking_tables import CLAIM, GROUP_COMMENT, GROUP_MEMBER, MARK, PASSAGE, RUBRIC
from autograder.gradebook.ownership import other_owner
from autograder.gradebook.results import Result
from autograder.gradebook.stored_results import decode


def still_held(course: Course, assignment: str, student: str, result: Result | None) -> bool:
    """Work that never had a score has no row in nbgrader's tables. It counts while its folder is there."""
    if not (result and result.held):
        return False
    return course.path("submitted", assignment, student).is_dir() or student in course.submitted(assignment)


def forget_removed(course: Course, connection: Connection) -> None:
    _forget_marking(connection)
    ours = [name for name in course.assignments() if not other_owner(course, connection, name)]
    submitted = exists().where(
        db.SUBMISSION.c.student_id == db.RESULT.c.student,
        db.SUBMISSION.c.assignment_id == db.ASSIGNMENT.c.id,
        db.ASSIGNMENT.c.name == db.RESULT.c.assignment,
    )
    for row in connection.execute(select(db.RESULT).where(db.RESULT.c.assignment.in_(ours), ~submitted)).all():
        if not still_held(course, row.assignment, row.student, decode(row.result, row.student)):
            connection.execute(delete(db.RESULT).filter_by(assignment=row.assignment, student=row.student))
            stored_advice.forget(connection, row.assignment, row.student)

    notebooks = set(
        connection.scalars(select(db.NOTEBOOK.c.id).join(db.ASSIGNMENT).where(db.ASSIGNMENT.c.name.in_(ours)))
    )
    for name in connection.scalars(select(db.STATE.c.name).where(db.STATE.c.name.startswith(f"{PUT_ASIDE}/"))).all():
        if (notebook := name.split("/")[1]) in notebooks:
            owners = set(connection.scalars(select(db.SUBMITTED_NOTEBOOK.c.id).filter_by(notebook_id=notebook)))
            entered = db.recall(connection, name)
            db.remember(connection, name, {key: each for key, each in entered.items() if key in owners} or None)


def _forget_marking(connection: Connection) -> None:
    """A row goes only when the row of nbgrader's that it hangs on has gone, so no other course loses anything."""
    for table in (MARK, CLAIM, PASSAGE, GROUP_MEMBER):
        connection.execute(delete(table).where(table.c.owner.not_in(select(db.SUBMITTED_NOTEBOOK.c.id))))
    connection.execute(delete(RUBRIC).where(RUBRIC.c.notebook.not_in(select(db.NOTEBOOK.c.id))))
    connection.execute(delete(GROUP_COMMENT).where(GROUP_COMMENT.c.id.not_in(select(GROUP_MEMBER.c.comment))))
