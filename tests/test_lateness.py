from contextlib import closing
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from autograder.course.course import Course
from autograder.course.settings import Settings, load_settings
from autograder.gradebook.book import current_records
from autograder.gradebook.lateness import penalty_percent, seconds_late
from autograder.gradebook.read import Record
from autograder.grading.engine import LocalEngine
from autograder.integrations.lms.exporting import export_grades
from tests.courses import PLAIN, feedback, grade, make_course, query, solved, submit, wrong

POLICY = "timezone = 'America/New_York'\ngrace_minutes = 15\npenalty_per_day = 10\npenalty_cap = 50\n"
DUE = "due = {'hw': '2027-02-01 17:00'}\n"
SUBMITTED = {
    "early": "2027-02-01 21:00:00.000000 UTC",  # after 17:00, but not in New York
    "in_grace": "2027-02-01 22:15:00.900000 UTC",
    "day_one": "2027-02-01 22:15:01.000000 UTC",
    "day_three": "2027-02-04 07:30:00+09:00",
    "capped": "2027-03-01 00:00:00.000000 UTC",
    "untimed": None,
}


@pytest.mark.parametrize(
    ("due", "submitted", "percent"),
    [
        ("2027-02-01 17:00", "2027-02-02 22:00:00.9", 10),
        ("2027-02-01 17:00", "2027-02-02 22:00:01", 20),  # the grace period does not repeat
        ("2027-03-13 17:00", "2027-03-14 21:00:00", 10),  # a day of 23 hours
        ("2027-03-13 17:00", "2027-03-14 21:00:01", 20),
        ("2027-11-06 17:00", "2027-11-07 22:00:00", 10),  # a day of 25 hours
        ("2027-11-06 17:00", "2027-11-07 22:00:01", 20),
        ("2027-03-13 02:30", "2027-03-14 07:10:00", 10),  # the next 02:30 is skipped
        ("2027-11-06 01:30", "2027-11-07 05:45:00", 10),  # the next 01:30 comes twice
    ],
)
def test_a_day_ends_at_the_due_time_on_the_courses_clock(tmp_path, due, submitted, percent):
    (tmp_path / "course_config.py").write_text(f"{POLICY}due = {{'hw': '{due}'}}")
    settings = load_settings(tmp_path)
    record = Record("ann", timestamp=datetime.fromisoformat(submitted), due=settings.due["hw"])
    assert penalty_percent(settings, record) == percent


@given(st.sampled_from([datetime(2027, 3, 12), datetime(2027, 11, 5)]), st.integers(0, 96))
def test_later_work_never_loses_less(start, half_hours):
    settings, due = Settings(timezone="America/New_York", penalty_per_day=10), start + half_hours * timedelta(hours=0.5)
    times = (due + timedelta(minutes=minutes) for minutes in range(1, 4000, 20))
    penalties = [penalty_percent(settings, Record("ann", timestamp=time, due=due)) for time in times]
    assert penalties == sorted(penalties) and set(penalties) == {10, 20, 30}


def test_the_last_second_of_the_day_is_on_time():
    due = datetime(2027, 2, 1, 23, 59, 59)
    assert seconds_late(Settings(), due, due + timedelta(seconds=0.5)) == 0
    assert seconds_late(Settings(), due, due + timedelta(seconds=1)) == 1


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("late"), settings=POLICY + DUE)
    for student, timestamp in SUBMITTED.items():
        submit(root, student, solved(root), timestamp=timestamp)
    weak = solved(root, **{name: wrong(name) for name in list(PLAIN)[1:]})
    submit(root, "weak", weak, timestamp=SUBMITTED["capped"])
    return root


@pytest.fixture
def root(graded, monkeypatch):
    """Graded under the first policy. From here on, running a submission fails the test."""
    (graded / "course_config.py").write_text(POLICY + DUE)
    grade(graded)
    monkeypatch.setattr(LocalEngine, "grade", lambda *_: pytest.fail("A submission was run again."))
    return graded


def penalties(root, settings):
    (root / "course_config.py").write_text(settings)
    records = current_records(Course.open(root), "hw")
    return {student: record.penalty for student, record in records.items() if record.penalty}


def test_zone_grace_cap_and_floor(root):
    assert penalties(root, POLICY + DUE) == {"day_one": 0.8, "day_three": 2.4, "capped": 4, "weak": 2}
    with closing(Gradebook(f"sqlite:///{root}/gradebook.db", "plain")) as gradebook:
        assert gradebook.find_submission("hw", "day_three").late_submission_penalty == 2.4


def test_an_extension_moves_one_students_date(root):
    extensions = "extensions = {'hw': {'day_three': '2027-02-03 17:00', 'capped': '2027-02-28 18:50'}}"
    assert penalties(root, POLICY + DUE + extensions) == {"day_one": 0.8, "day_three": 0.8, "weak": 2}


def test_an_extension_never_shortens_the_time(root):
    assert penalties(root, POLICY + "due = {'hw': '2027-03-05'}\nextensions = {'hw': {'capped': '2027-02-03'}}") == {}


def test_a_moved_date_reaches_feedback_and_export_without_running_code(root):
    assert "Late." in feedback(root, "day_one")
    (root / "course_config.py").write_text(POLICY + "due = {'hw': '2027-02-03'}")
    summary = grade(root)
    assert not summary.graded and summary.moved == {"day_one": (7.2, 8), "day_three": (5.6, 8)}
    assert "Late." not in feedback(root, "day_one")

    (root / "course_config.py").write_text(
        POLICY + "due = {'hw': '2027-01-31'}\nextensions = {'hw': {'erly': '2027-03-01'}}"
    )
    export = export_grades(Course.open(root), "hw")
    row = next(line for line in export.path.read_text().splitlines() if line.startswith("early"))
    assert row.endswith("8.00,0.80,7.20,8.00,")
    assert export.warnings == ["'erly' has an extension but is unknown. Did you mean 'early'?"]


def test_a_removed_date_takes_its_penalties_and_formgraders_date_stays(root):
    assert penalties(root, POLICY) == {}
    query(root, "update assignment set duedate = '2027-02-28 12:00:00.000000'")
    assert penalties(root, POLICY) == {"capped": 0.8, "weak": 0.8}
