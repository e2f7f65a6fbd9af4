from datetime import datetime

import pytest

from autograder.course.errors import HeldError
from autograder.submissions.timestamps import read_timestamp

UTC, PACIFIC, CHINA = ["UTC"], ["America/Los_Angeles"], ["UTC", "Asia/Shanghai"]


@pytest.mark.parametrize(
    ("text", "zones", "utc"),
    [
        ("2027-02-01 21:30:00.250000 UTC", PACIFIC, "2027-02-01 21:30:00.25"),
        ("2027-02-01 21:30:00", PACIFIC, "2027-02-01 21:30"),
        ("\ufeff2027-02-01T21:30:00Z\r\n", UTC, "2027-02-01 21:30"),
        ("20270201T213000Z", UTC, "2027-02-01 21:30"),
        ("2027-02-01 21:30:00 -0500", UTC, "2027-02-02 02:30"),
        ("2027-02-01T21:30:00-05:00", UTC, "2027-02-02 02:30"),
        ("2027-02-01 21:30 −05", UTC, "2027-02-02 02:30"),
        ("2027-02-01 21:30:00 +0530", UTC, "2027-02-01 16:00"),
        ("2027-02-01 21:30 UTC+2", UTC, "2027-02-01 19:30"),
        ("Mon Feb 01 2027 21:30:00 GMT-0500 (Eastern Standard Time)", UTC, "2027-02-02 02:30"),
        ("Mon, 01 Feb 2027 21:30:00 -0500", UTC, "2027-02-02 02:30"),
        ("Mon Feb  1 21:30:00 EST 2027", UTC, "2027-02-02 02:30"),
        ("2027-02-01 21:30:00 PST", PACIFIC, "2027-02-02 05:30"),
        ("2027-07-01 21:30:00 PDT", UTC, "2027-07-02 04:30"),
        ("2027-11-07 01:30:00 PDT", PACIFIC, "2027-11-07 08:30"),
        ("2027-11-07 01:30:00 PST", PACIFIC, "2027-11-07 09:30"),
        ("2027-02-01 21:30:00 CST", CHINA, "2027-02-01 13:30"),
        ("2027-02-01 21:30 Europe/Berlin", UTC, "2027-02-01 20:30"),
        ("2027-02-01 9:30 PM", UTC, "2027-02-01 21:30"),
        ("2027-02-01 12:05 a.m. UTC", UTC, "2027-02-01 00:05"),
        ("February 1, 2027 at 9:30\u202fPM PST", PACIFIC, "2027-02-02 05:30"),
        ("1 Feb 2027 9pm CET", UTC, "2027-02-01 20:00"),
        ("13.02.2027 21:30 UTC", UTC, "2027-02-13 21:30"),
        ("2/13/2027 9:30:15 PM UTC", UTC, "2027-02-13 21:30:15"),
    ],
)
def test_a_time_is_read_with_its_zone(text, zones, utc):
    assert read_timestamp(text.encode(), zones) == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("text", "zones", "cause"),
    [
        ("2027-02-01 21:30:00 CST", UTC, "more than one time zone"),
        ("2027-02-01 21:30:00 IST", PACIFIC, "more than one time zone"),
        ("2027-07-01 21:30:00 PST", PACIFIC, "no known time zone on that date"),
        ("2027-11-07 01:30 America/New_York", UTC, "more than one time zone"),
        ("2027-02-01 21:30 Pacific", UTC, "no known time zone"),
        ("2027-02-01 9:30 PM", PACIFIC, "names no time zone"),
        ("01/02/2027 21:30 UTC", UTC, "two ways"),
        ("Feb 2027 21:30 UTC", UTC, "incomplete"),
        ("27-02-01 21:30 UTC", UTC, "no year"),
        ("21:30:00 -0500", UTC, "no year"),
        ("9:30 PM", UTC, "no year"),
        ("2027-02-01 21:30 UTC -0500 +0100", UTC, "does not follow"),
        ("2027-02-01", UTC, "not a time"),
        ("2027-02-01 25:30 UTC", UTC, "not a time"),
        ("2027-02-01 21:30 +9900", UTC, "not a time"),
        ("1801517400", UTC, "not a time"),
    ],
)
def test_a_time_that_is_not_one_moment_is_refused(text, zones, cause):
    with pytest.raises(HeldError, match=f"timestamp.txt holds .*{cause}.*Write it like"):
        read_timestamp(text.encode(), zones)


def test_an_empty_file_gives_no_time():
    assert read_timestamp(b" \n", UTC) is None
