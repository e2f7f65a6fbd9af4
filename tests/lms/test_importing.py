import stat
import struct
from zipfile import ZIP_BZIP2, ZipInfo

import pytest

from autograder.course.errors import CourseError
from autograder.integrations.lms import archive
from autograder.integrations.lms.importing import import_download
from autograder.integrations.lms.roster import load_roster
from tests.courses import query, submit
from tests.lms.downloads import CANVAS, GERMAN_MOODLE, MOODLE, filed, saved, zipped

JOSE, JAN = "José Núñez_501_assignsubmission_file/", "Jan Doe_502_assignsubmission_file/"


@pytest.fixture
def bring(course):
    load_roster(course, saved(course.root, CANVAS))
    load_roster(course, saved(course.root, MOODLE))

    def bring(entries, sheet=None, force=False):
        return import_download(course, "hw", zipped(course.root, entries), sheet and saved(course.root, sheet), force)

    return bring


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("doejan_102_9_sheet.ipynb", "jdoe/sheet.ipynb"),
        ("doe_jan_LATE_103_9_my_work.ipynb", "JDoe/my_work.ipynb"),
        ("submissions/doejan_102_9_sheet-2.ipynb", "jdoe/sheet.ipynb"),
        ("doejan_102_103_2027_notes-1.txt", "jdoe/2027_notes-1.txt"),
        ("doejan_102_text.html", "jdoe/text.html"),
        ("doejan_102_9_timestamp.txt", "jdoe/uploaded-timestamp.txt"),
        (JAN + "data/x_101_9_y.csv", "jdoe/data/x_101_9_y.csv"),
        ("Group A-Jose\u0301 Nu\u0301n\u0303ez_501_assignsubmission_file_a.py", "jnunez/a.py"),
        ("Participant_503_assignsubmission_file/a.py", "JDoe/a.py"),
        ("hw\\Jan Doe_502_assignsubmission_file\\a.py", "jdoe/a.py"),
    ],
)
def test_where_a_file_goes(root, bring, entry, expected):
    done = bring({entry: "work", f"__MACOSX/._{entry}": "", ".DS_Store": ""})
    assert (filed(root), done.refused) == ({expected: "work"}, {})


@pytest.mark.parametrize(
    "entry",
    [
        "doejan_999_9_sheet.ipynb",
        "stranger_999_102_2027_sheet.ipynb",  # the attachment's number is another student's ID
        "agent_102_999_9_sheet.ipynb",  # and here the end of a name is
        "anon_102_9_sheet.ipynb",
        "José Núñez_999_assignsubmission_file/sheet.ipynb",
        "Team Red_501_assignsubmission_file/sheet.ipynb",
        "jdoe.ipynb",
    ],
)
def test_a_file_without_a_sure_owner_is_listed(root, bring, entry):
    assert list(bring({entry: "work"}).refused) == [entry]
    assert filed(root) == {}


def test_the_sheet_resolves_another_assignments_numbers(root, bring):
    entries = {"Teilnehmerin_601_assignsubmission_file/a": "1", "Jan Doe_602_assignsubmission_file/a": "2"}
    assert all("--sheet" in reason for reason in bring(entries).refused.values())
    bring(entries, GERMAN_MOODLE.replace("in50", "in60"))
    assert filed(root).items() >= {"jnunez/a": "1", "jdoe/a": "2"}.items()


def test_a_numbered_copy_is_not_chosen_over_another(root, bring):
    bring({"doejan_102_8_sheet-1.ipynb": "1", "doejan_102_9_sheet-2.ipynb": "2"})
    assert filed(root) == {"jdoe/sheet-1.ipynb": "1", "jdoe/sheet-2.ipynb": "2"}


def special(name, mode=0, method=0):
    info = ZipInfo(name)
    info.external_attr, info.compress_type = mode << 16, method
    return info


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (JAN + "../../../escaped", "not a path inside"),
        (JAN + "..\\..\\..\\escaped", "not a path inside"),
        (JAN + "/escaped", "not a path inside"),
        ("../../doejan_102_9_escaped", "not a path inside"),
        ("doejan_102_9_..", "not a path inside"),
        (special(JAN + "link", mode=stat.S_IFLNK), "is a link"),
        (special(JAN + "packed", method=ZIP_BZIP2), "other than deflate"),
        (JAN + "x" * 300, "longer than 255"),
        (JAN + "fine/inside", "two things called fine"),
        ("doejan_102_9_fine", "two things called fine"),
    ],
)
def test_one_bad_entry_refuses_that_student_alone(root, bring, entry, reason):
    done = bring({JAN + "fine": "", entry: "elsewhere", JOSE + "a": "work"})
    assert reason in done.refused["jdoe"]
    assert filed(root) == {"jnunez/a": "work"}
    assert not list(root.parent.rglob("*escaped"))


def test_nothing_is_written_through_a_link_or_an_odd_id(root, bring, tmp_path):
    (tmp_path / "outside").mkdir()
    (root / "submitted").mkdir()
    (root / "submitted" / "jdoe").symlink_to(tmp_path / "outside")
    query(root, "insert into student (id, lms_user_id) values ('../source', '55')")
    assert set(bring({JAN + "a": "", "x_55_9_a": ""}).refused) == {"jdoe", "../source"}
    assert not list((tmp_path / "outside").iterdir()) and not (root / "source/hw/a").exists()


def test_size_limits(root, course, bring, monkeypatch):
    course.settings.submission_mb = 1
    assert "submission_mb is 1" in bring({JAN + "big": "0" * (2**20 + 1)}).refused["jdoe"]
    monkeypatch.setattr(archive, "ALWAYS_ALLOWED_MB", 1)
    with pytest.raises(CourseError, match="100 times"):
        bring({JAN + "a": "0" * 2**20, JOSE + "a": "0" * 2**20})
    monkeypatch.setattr(archive, "MAX_ENTRIES", 1)
    with pytest.raises(CourseError, match="2 entries"):
        bring({JAN + "a": "", JOSE + "a": ""})
    assert filed(root) == {}


def test_a_false_size_is_refused_and_the_earlier_work_stays(root, course, bring):
    bring({JAN + "a": "first"})
    data = bytearray(zipped(root, {JAN + "a": "0" * 2**20}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 10)
    assert "damaged" in import_download(course, "hw", saved(root, bytes(data), "false.zip")).refused["jdoe"]
    with pytest.raises(CourseError, match="not a whole zip"):
        import_download(course, "hw", saved(root, bytes(data[:200]), "cut.zip"))
    assert filed(root) == {"jdoe/a": "first"}


def test_importing_again_keeps_every_version_and_leaves_the_rest_alone(root, bring):
    bring({JAN + "a": "first", JAN + "b": "dropped", JOSE + "a": "broken"})
    mended = root / "submitted/jnunez/hw/a"
    mended.write_text("mended by hand")
    before = mended.stat().st_ctime_ns
    second = bring({JAN + "a": "second", JOSE + "a": "broken"})
    third = bring({JAN + "a": "third"})
    assert second.unchanged == ["jnunez"] and mended.stat().st_ctime_ns == before
    assert {path.read_text() for path in second.replaced["jdoe"].iterdir()} == {"first", "dropped"}
    assert (third.replaced["jdoe"] / "a").read_text() == "second"
    assert "may be old" in bring({JAN + "a": "second"}).refused["jdoe"]
    assert filed(root) == {"jdoe/a": "third", "jnunez/a": "mended by hand"}
    assert (bring({JAN + "a": "second"}, force=True).replaced["jdoe"] / "a").read_text() == "third"
    assert filed(root)["jdoe/a"] == "second"


def test_collected_work_keeps_its_time_and_new_work_is_given_none(root, course, bring):
    for student in ("jdoe", "jnunez"):
        submit(root, student, b"collected", timestamp="2027-02-01 12:00:00 UTC")
    done = bring({JAN + "sheet.ipynb": "collected", JOSE + "sheet.ipynb": "newer"})
    assert done.unchanged == ["jdoe"] and "earlier work of jnunez" in done.warnings[0]
    assert set(filed(root)) == {"jdoe/sheet.ipynb", "jdoe/timestamp.txt", "jnunez/sheet.ipynb"}
    assert list(course.submitted("hw")) == ["jdoe", "jnunez"]
