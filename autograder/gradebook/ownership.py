"""Courses may share a database, where nbgrader lets only one of them use an assignment's name."""

from pathlib import Path

from sqlalchemy import Connection, select

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook import database as db

_AROUND_THE_FILE = "."  # the home of a course that holds the database in its own folder, wherever that is moved


def other_owner(course: Course, connection: Connection, assignment: str) -> str | None:
    """The course that has this name, unless it is this one, perhaps moved or under an earlier id."""
    owner = connection.scalar(select(db.ASSIGNMENT.c.course_id).filter_by(name=assignment))
    home = db.recall(connection, f"home/{assignment}")
    if owner is None or owner == course.id != db.NO_COURSE_ID or home == _home(course):
        return None
    unnamed = owner in ("", db.NO_COURSE_ID)
    if home is None:  # stock nbgrader or an earlier release made it
        return None if unnamed or _home(course) == _AROUND_THE_FILE else repr(owner)
    if not unnamed:
        return repr(owner)
    return f"in {home}" if Path(home).exists() else None


def check_owner(course: Course, connection: Connection, assignment: str) -> None:
    if owner := other_owner(course, connection, assignment):
        raise CourseError(
            f"In this gradebook, {assignment} belongs to the course {owner}, and nbgrader lets only one course use a "
            "name. Rename the assignment, or give this course its own db_url. If that is this course's earlier id, "
            "grade once under it and then change it."
        )


def claim(course: Course, connection: Connection, assignment: str) -> None:
    db.remember(connection, f"home/{assignment}", _home(course))


def _home(course: Course) -> str:
    root = course.root.resolve()
    return _AROUND_THE_FILE if course.db_file and course.db_file.resolve().is_relative_to(root) else str(root)
