import re
from datetime import date, datetime
from pathlib import Path

import msgspec
import pytest

from autograder.course.errors import CourseError
from autograder.course.settings import Settings, load_settings

PROJECT = Path(__file__).parents[1]


def load(folder, text, assignments=("hw", "exam")):
    (folder / "course_config.py").write_text(text)
    return load_settings(folder, list(assignments))


def test_a_course_needs_no_settings_file(tmp_path):
    assert load_settings(tmp_path) == Settings()


def test_every_setting_has_a_working_example_and_is_documented(tmp_path):
    text = re.sub(r"(?m)^# (?=\w+ = )", "", (PROJECT / "course_config.py").read_text())
    assert load(tmp_path, text, ["probability", "information"]).penalty_per_day == 10
    names = {field.name for field in msgspec.structs.fields(Settings)}
    assert set(re.findall(r"(?m)^(\w+) = ", text)) == names
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", (PROJECT / "docs/settings.md").read_text())) == names


@pytest.mark.parametrize(
    ("zone", "written", "utc"),
    [
        ("America/New_York", "2027-03-13 17:00", "2027-03-13 22:00"),
        ("America/New_York", "2027-03-14 17:00", "2027-03-14 21:00"),
        ("Asia/Kolkata", "2027-02-01T02:00", "2027-01-31 20:30"),
        ("Europe/Berlin", "2027-02-01", "2027-02-01 22:59:59"),
        ("Europe/Berlin", "2027-02-01 23:59", "2027-02-01 22:59:59"),
        ("Europe/Berlin", "2027-02-01 23:59-12:00", "2027-02-02 11:59:59"),
        ("Europe/Berlin", "2027-10-31 02:30+01:00", "2027-10-31 01:30"),
        ("America/Santiago", "2024-04-06", "2024-04-07 03:59:59"),  # that day's last hour came twice
        ("America/Santiago", "2024-09-07", "2024-09-08 03:59:59"),  # and this one had no midnight
        ("Europe/Berlin", date(2027, 2, 1), "2027-02-01 22:59:59"),
        ("Europe/Berlin", datetime(2027, 2, 1, 9), "2027-02-01 08:00"),
    ],
)
def test_dates_are_read_on_the_courses_clock(tmp_path, zone, written, utc):
    settings = load(tmp_path, f"import datetime\ndue = {{'hw': {written!r}}}\ntimezone = {zone!r}")
    assert settings.due == {"hw": datetime.fromisoformat(utc)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("penalty_per_dya = 10", "Did you mean 'penalty_per_day'"),
        ("time_zone = 'UTC'", "Did you mean 'timezone'"),
        ("Due = {}", "Did you mean 'due'"),
        ("timezone = 'Europe/Londn'", "Did you mean 'Europe/London'"),
        ("timezone = ''", "not a time zone"),
        ("timezone = 'EST'", "summer time"),
        ("due = {'hww': '2027-02-01'}", "Did you mean 'hw'"),
        ("extensions = {'ann': {'hw': '2027-02-01'}}", "no assignment 'ann'"),
        ("due = {'hw': '01/02/2027'}", "not a date"),
        ("due = {'hw': '2027-02-30'}", "not a date"),
        ("due = {'hw': '2027-02-01+01:00'}", "not a date"),
        ("due = {'hw': 2027-12-11}", "not a date"),
        ("timezone = 'Europe/Berlin'; due = {'hw': '2027-03-28 02:30'}", "clocks change"),
        ("timezone = 'Europe/Berlin'; due = {'hw': '2027-10-31 02:30'}", "clocks change"),
        ("penalty_per_day = 0.1", "write 10 for 10%"),
        ("penalty_cap = 150", "<= 100"),
        ("grace_minutes = '15'", "Expected `float`"),
        ("grace_minutes: 15", "write grace_minutes = 15"),
        ("extensions = {'hw': {'a': '2027-02-01'}, 'hw': {'b': '2027-02-01'}}", "'hw' is given 2 times"),
        ("due = {'hw': '2027-02-01'}; due = {'exam': '2027-03-01'}", "drops 'hw'"),
        ("due = {", "never closed"),
        ("timezone = UTC", "NameError"),
    ],
)
def test_a_mistake_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(CourseError, match=f"course_config.py, line 2: .*{re.escape(message)}"):
        load(tmp_path, f"course_id = 'c'\n{text}\n")


def test_settings_may_be_computed(tmp_path):
    text = "from datetime import date\n_days = {'hw': 1}\ndue = {n: date(2027, 2, d) for n, d in _days.items()}"
    assert load(tmp_path, text + "\ndue = {**due, 'exam': '2027-03-01'}").due.keys() == {"hw", "exam"}
