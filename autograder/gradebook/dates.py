"""When work is due. The settings and the gradebook can each hold a date and extensions."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select, update

from autograder.course.settings import Settings
from autograder.gradebook import database as db


@dataclass
class DueDates:
    usual: datetime | None  # in UTC, like every time here
    extra_time: dict[str, timedelta]  # by student
    own_dates: dict[str, datetime]

    def of(self, student: str) -> datetime | None:
        """The latest that applies, since the class's date may have moved past an extension."""
        moved = self.usual and self.usual + self.extra_time.get(student, timedelta())
        return max(filter(None, (moved, self.own_dates.get(student))), default=None)


def due_dates(settings: Settings, connection: Connection, assignment: str) -> DueDates:
    query = select(db.SUBMISSION.c["student_id", "extension"]).join_from(db.SUBMISSION, db.ASSIGNMENT)
    rows = connection.execute(query.where(db.ASSIGNMENT.c.name == assignment, db.SUBMISSION.c.extension.is_not(None)))
    extra_time: dict[str, timedelta] = dict(rows.all())
    return DueDates(_usual(settings, connection, assignment), extra_time, settings.extensions.get(assignment, {}))


def copy_due_date(settings: Settings, connection: Connection, assignment: str) -> None:
    due, wanted = _usual(settings, connection, assignment), settings.due.get(assignment)
    if due != _stored(connection, assignment):
        connection.execute(update(db.ASSIGNMENT).filter_by(name=assignment).values(duedate=due))
        db.remember(connection, f"due/{assignment}", wanted and str(wanted))


def _usual(settings: Settings, connection: Connection, assignment: str) -> datetime | None:
    """A date in the settings goes into the gradebook, and leaves with the setting. One set in formgrader stays."""
    stored, copied = _stored(connection, assignment), db.recall(connection, f"due/{assignment}")
    return settings.due.get(assignment) or (None if copied == str(stored) else stored)


def _stored(connection: Connection, assignment: str) -> datetime | None:
    stored: datetime | None = connection.scalar(select(db.ASSIGNMENT.c.duedate).filter_by(name=assignment))
    return stored
