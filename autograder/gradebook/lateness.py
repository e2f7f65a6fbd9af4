"""Late penalties. They are worked out from the gradebook alone, so moving a date runs no code."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.course import Course
from autograder.course.errors import did_you_mean
from autograder.course.settings import Settings
from autograder.gradebook.read import Record


class Penalties:
    """By the settings' policy, or else by the course's nbgrader plug-in."""

    def __init__(self, course: Course) -> None:
        self._settings = course.settings
        stage = AssignLatePenalties(config=course.config)
        stage.init_plugin()
        self._plugin = stage.plugin_inst

    def __call__(self, stored: Record, due: datetime | None) -> Record:
        record = replace(stored, due=due, seconds_late=seconds_late(self._settings, due, stored.timestamp))
        record.penalties = {notebook: self._penalty(record, notebook) for notebook in stored.penalties}
        return record

    def to_store(self, record: Record) -> dict[str, float | None]:
        """The penalties for nbgrader's own tools, which may read them after more marking.

        Its export stops a total at 0, so for a lone notebook the whole penalty is right whatever is marked later.
        """
        if record.seconds_late and self._settings.penalty_per_day and len(record.penalties) == 1:
            return dict.fromkeys(record.penalties, round(self._by_policy(record, None), 9))
        return record.penalties

    def _by_policy(self, record: Record, notebook: str | None) -> float:
        return penalty_percent(self._settings, record) / 100 * record.possible(notebook)

    def _penalty(self, record: Record, notebook: str) -> float | None:
        if not record.seconds_late:
            return None
        earned = record.earned(notebook)
        if self._settings.penalty_per_day:
            penalty = self._by_policy(record, notebook)
        else:
            penalty = self._plugin.late_submission_penalty(record.student, earned, record.seconds_late)
        return None if penalty is None else max(min(round(float(penalty), 9), earned), 0.0)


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
    named = dict.fromkeys([*settings.extensions.get(assignment, {}), *settings.extra_days])
    unknown = (student for student in named if student not in students)
    return [f"{student!r} has an extension but is unknown.{did_you_mean(student, students)}" for student in unknown]


def local(settings: Settings, moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(settings.timezone))


def clock(settings: Settings, moment: datetime) -> str:
    return f"{local(settings, moment):%d %b %Y, %H:%M %Z}"
