"""Due dates and late penalties. They are worked out from the gradebook alone, so moving a date runs no code."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, bindparam, select, update

from autograder.course.course import Course
from autograder.course.errors import did_you_mean
from autograder.course.settings import Settings
from autograder.gradebook import database as db
from autograder.gradebook.read import Record, read_records


def settled_records(
    course: Course, connection: Connection, assignment: str, students: Collection[str] | None = None
) -> dict[str, Record]:
    """The records, with each penalty brought up to date in them and in the gradebook."""
    copy_due_date(course.settings, connection, assignment)
    records = read_records(connection, assignment, students)
    stage = AssignLatePenalties(config=course.config)
    stage.init_plugin()
    changes = []
    for record in records.values():
        record.due = extended(course.settings, assignment, record.student, record.due)
        record.seconds_late = seconds_late(course.settings, record.due, record.timestamp)
        for notebook, stored in record.penalties.items():
            penalty = None
            if record.seconds_late and course.settings.penalty_per_day:
                penalty = penalty_percent(course.settings, record) / 100 * record.possible(notebook)
            elif record.seconds_late:
                arguments = (record.student, record.earned(notebook), record.seconds_late)
                penalty = stage.plugin_inst.late_submission_penalty(*arguments)
            if penalty is not None:
                penalty = min(max(round(float(penalty), 9), 0.0), record.earned(notebook))
            if penalty != stored:
                record.penalties[notebook] = penalty
                changes.append({"key": record.notebook_ids[notebook], "penalty": penalty})
    if changes:
        statement = update(db.SUBMITTED_NOTEBOOK).where(db.SUBMITTED_NOTEBOOK.c.id == bindparam("key"))
        connection.execute(statement.values(late_submission_penalty=bindparam("penalty")), changes)
    return records


def current_records(course: Course, assignment: str) -> dict[str, Record]:
    with db.Database(course) as database, database.transaction() as connection:
        return settled_records(course, connection, assignment)


def extended(settings: Settings, assignment: str, student: str, due: datetime | None) -> datetime | None:
    """The later of the two, since the class's date may have moved past the extension."""
    return max(filter(None, (due, settings.extensions.get(assignment, {}).get(student))), default=None)


def seconds_late(settings: Settings, due: datetime | None, submitted: datetime | None) -> float:
    """Work inside the grace period is on time. Work after it is late from the due date itself."""
    if due is None or submitted is None:
        return 0.0
    late = (submitted.replace(microsecond=0) - due).total_seconds()  # 23:59:59.5 is still that day
    return late if late > settings.grace_minutes * 60 else 0.0


def penalty_percent(settings: Settings, record: Record) -> float:
    """Each day begun counts. A day ends at the due time on the course's clock, even when the clocks change."""
    assert record.due and record.timestamp
    due, submitted = local(settings, record.due), record.timestamp.replace(microsecond=0, tzinfo=UTC)
    days = max((submitted - due).days, 1)
    # A time that the clocks skip or repeat has two readings, and the student gets the later one.
    while all(submitted > (due + timedelta(days=days)).replace(fold=fold).astimezone(UTC) for fold in (0, 1)):
        days += 1
    return min(days * settings.penalty_per_day, settings.penalty_cap)


def unknown_extensions(settings: Settings, assignment: str, students: Collection[str]) -> list[str]:
    """A warning for each extension that helps nobody, because its id is misspelt."""
    unknown = (student for student in settings.extensions.get(assignment, {}) if student not in students)
    return [f"{student!r} has an extension but is unknown.{did_you_mean(student, students)}" for student in unknown]


def local(settings: Settings, moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(settings.timezone))


def copy_due_date(settings: Settings, connection: Connection, assignment: str) -> None:
    """A date in the settings goes into the gradebook, and leaves with the setting. One set in formgrader stays."""
    wanted, key = settings.due.get(assignment), f"due/{assignment}"
    stored = connection.scalar(select(db.ASSIGNMENT.c.duedate).filter_by(name=assignment))
    if stored != wanted and (wanted or db.recall(connection, key) == str(stored)):
        connection.execute(update(db.ASSIGNMENT).filter_by(name=assignment).values(duedate=wanted))
        db.remember(connection, key, wanted and str(wanted))
