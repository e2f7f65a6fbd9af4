import csv
import io
from contextlib import closing

import pytest
from nbgrader.api import Gradebook
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.integrations.lms.exporting import export_grades, export_term
from autograder.integrations.lms.importing import import_download
from autograder.integrations.lms.roster import load_roster
from tests.courses import PLAIN, grade, make_course, plain_cells, query, solved, submit, write_source, written, wrong
from tests.lms.downloads import (
    CANVAS,
    CANVAS_PREFIXES,
    FRENCH_MOODLE,
    GERMAN_MOODLE,
    MOODLE,
    MOODLE_PREFIXES,
    STUDENTS,
    saved,
    zipped,
)

SCORES = ["8.00", "6.00", "4.00", "2.00", "0.00"]


def work(root, mistakes):
    return solved(root, **{name: wrong(name) for name in list(PLAIN)[:mistakes]})


def rows(content):
    text = content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";" if ";" in text.partition("\n")[0] else ","))


def column(content, title):
    """The students' cells."""
    return [row[title] for row in rows(content) if row.get("ID", "Moodle has none")]


def export(root, sheet=None, **options):
    done = export_grades(Course.open(root), "hw", sheet and saved(root, sheet), **options)
    return done, done.path.read_bytes()


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("graded"))
    for sheet in (CANVAS, MOODLE):
        load_roster(Course.open(root), saved(root, sheet))
    for mistakes, student in enumerate(STUDENTS):
        submit(root, student, work(root, mistakes))
    return root


@pytest.fixture
def graded(graded_course):
    grade(graded_course)
    return graded_course


@pytest.mark.parametrize(
    ("sheet", "prefixes", "title"),
    [(CANVAS, CANVAS_PREFIXES, "HW (4711)"), (MOODLE, MOODLE_PREFIXES, "Grade")],
    ids=["canvas", "moodle"],
)
def test_round_trip(root, monkeypatch, sheet, prefixes, title):
    def command(*arguments):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    monkeypatch.chdir(root)
    saved(root, sheet)
    zipped(root, {f"{prefix}sheet.ipynb": work(root, mistakes) for mistakes, prefix in enumerate(prefixes)})
    assert "5 added" in command("roster", "sheet.csv")
    said = command("import", "hw", "download.zip")
    assert ("may be late, but has no time: JDoe." in said) == (sheet is CANVAS)
    assert not list(root.rglob("timestamp.txt"))
    grade(root)
    assert "5 unchanged" in command("import", "hw", "download.zip", "--sheet", "sheet.csv")
    grade(root)
    assert "Wrote 5 scores" in command("export", "hw", "--sheet", "sheet.csv", "--out", "out.csv")
    assert column((root / "out.csv").read_bytes(), title) == SCORES
    assert "Wrote 5 scores" in command("export")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_canvas_gets_back_only_who_they_are_and_the_scores(graded, encoding):
    sheet = (
        "Student;ID;SIS Login ID;Section;Quiz (2);hw (1);Total\r\n"
        '    Points Possible;;;;5,00;8,00;"(read only)"\r\n'
        'Núñez, José;101;jnunez;"A;B";4,00;;1,5\r\n\r\n'
        'Doe, Jan;102;jdoe;A;;"5,50";\r\n'
        "Doe, Jan;103;JDoe;A;;EX;\r\n"
        "Bond, Jim;104;007;A;;N/A;\r\n"
        "Eve;105;7;A;1;0"
    )
    done, out = export(graded, sheet.encode(encoding))
    assert out == (
        "Student;ID;SIS Login ID;Section;hw (1)\r\n"
        "    Points Possible;;;;8,00\r\n"
        'Núñez, José;101;jnunez;"A;B";8,00\r\n\r\n'
        'Doe, Jan;102;jdoe;A;"6,00"\r\n'
        "Eve;105;7;A;0"
    ).encode(encoding)
    assert done.left == {"excused": ["JDoe"], "the sheet says 'N/A'": ["007"]}
    assert done.warnings == ["The sheet had 5,50 for jdoe, and now has 6,00."]


@pytest.mark.parametrize(("sheet", "title"), [(GERMAN_MOODLE, "Bewertung"), (FRENCH_MOODLE, "Note")])
def test_a_translated_worksheet_out_of_100_is_scaled(graded, sheet, title):
    done, out = export(graded, sheet)
    assert done.column == title
    assert column(out, title) == ["100,00", "75,00"]
    assert done.warnings == ["The sheet is out of 100, not 8, so scores are scaled to it."]
    assert done.left == {"graded, but matched to no row of the sheet": ["007", "7", "JDoe"]}


@pytest.mark.parametrize(
    ("possible", "scores"),
    [
        ("0.00", SCORES),
        ("0.50", ["0.50", "0.38", "0.25", "0.13", "0.00"]),
        ('"1,000.00"', ["1000.00", "750.00", "500.00", "250.00", "0.00"]),
    ],
)
def test_other_points_possible(graded, possible, scores):
    sheet = CANVAS.replace("8.00", possible)
    done, out = export(graded, sheet)
    assert column(out, "HW (4711)") == scores
    assert "not 8" in done.warnings[0]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (CANVAS.replace("HW (", "HW 2 ("), r"no columns for 'hw'.*--column.*'HW 2 \(4711\)'"),
        (CANVAS.replace("Quiz (", "hw ("), "2 columns"),
        (CANVAS.replace("8.00", "1.000"), "points possible as '1.000'"),
        (MOODLE.replace("Maximum grade", "Scale"), "grade type to Point"),
        (MOODLE.replace("8.00", "9.00", 1), "line 3: the maximum grade is '8.00'"),
        ("id\nann\n", "Leave out --sheet"),
    ],
)
def test_a_sheet_that_cannot_be_filled(graded, tmp_path, sheet, message):
    with pytest.raises(CourseError, match=message):
        export(graded, sheet, out=tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("title", ["Problem set 1", "4711", "Problem set 1 (4711)"])
def test_choosing_the_column(graded, title):
    sheet = CANVAS.replace("HW (", "Problem set 1 (")
    assert column(export(graded, sheet, title=title)[1], "Problem set 1 (4711)") == SCORES


def test_a_namesake_gets_no_score(graded):
    done, out = export(graded, MOODLE.replace("jnunez@example.edu", "jnunez@other.example"))
    assert list(csv.reader(io.StringIO(out.decode())))[1][4] == ""
    assert ["line 2, José Núñez"] in done.left.values() and ["jnunez"] in done.left.values()


def test_the_plain_csv_keeps_text_as_text(graded):
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(export(graded)[1].decode("utf-8-sig")))}
    assert [rows[student]["total"] for student in STUDENTS] == SCORES
    assert [rows["JDoe"][f"Writing {name}"] for name in PLAIN] == ["0.00", "0.00", "2.00", "2.00"]
    assert (rows["7"]["last_name"], rows["jnunez"]["last_name"]) == ("'=2+3", "Núñez")


def test_moodle_gets_no_grade_above_its_maximum_or_in_a_locked_row(root, course):
    load_roster(course, saved(root, MOODLE))
    for student in STUDENTS[:2]:
        submit(root, student, work(root, 0))
    grade(root)
    query(root, "update grade set extra_credit = 1")
    sheet = MOODLE.replace('Yes,"Monday, 1 February 2027, 4:20', 'No,"Monday, 1 February 2027, 4:20')
    done, out = export(root, sheet)
    assert column(out, "Grade") == ["8.00", "", "", "", ""]
    assert "jnunez has 12.00, written as 8" in done.warnings[0] and done.left["locked in Moodle"] == ["jdoe"]


def test_work_without_a_final_score_gets_no_number(tmp_path):
    root = make_course(tmp_path, [*plain_cells(), written("essay")])
    course = Course.open(root)
    names = ["done", "unmarked", "held", "resubmitted", "ungraded", "absent"]
    sheet = "Student,ID,SIS Login ID,Section,hw (1)\nPoints Possible,,,,11.00\n"
    sheet += "".join(f"{name},{number},{name},A,\n" for number, name in enumerate(names))
    load_roster(course, saved(root, sheet))
    uploads = {f"x_{number}_9_sheet.ipynb": work(root, 1) for number in range(4)} | {"x_2_9_sheet.ipynb": "junk"}
    import_download(course, "hw", zipped(root, uploads))
    grade(root)
    with closing(Gradebook(course.db_url, course.id)) as gradebook:
        for student in ("done", "resubmitted"):
            mark = gradebook.find_grade("essay", "sheet", "hw", student)
            mark.manual_score, mark.needs_manual_grade = 2.5, False
        gradebook.db.commit()
    import_download(course, "hw", zipped(root, {f"x_{number}_9_sheet.ipynb": work(root, 0) for number in (3, 4)}))

    done, out = export(root, sheet)
    assert out.decode().splitlines()[2:] == ["done,0,done,A,8.50"]
    reasons = {who: reason for reason, (who,) in done.left.items()}
    starts = ["waiting to be marked", "held: ", "needs regrading", "not graded yet", "no submission"]
    assert all(reasons[name].startswith(start) for name, start in zip(names[1:], starts, strict=True))
    for row in csv.DictReader(io.StringIO(export(root)[1].decode("utf-8-sig"))):
        assert (row["total"], row["note"]) == (("8.50", "") if row["id"] == "done" else ("", reasons[row["id"]]))

    grade(root)
    assert b"resubmitted,A,10.50" in export(root, sheet)[1]


def test_the_term_has_a_column_for_each_assignment(root, course):
    load_roster(course, saved(root, "id\nabsent\nada\nbob\n"))
    for name in ("draft", "quiz"):
        write_source(root, plain_cells()[:4], name)
    submit(root, "ada", work(root, 1))
    submit(root, "bob", work(root, 2))
    submit(root, "ada", work(root, 0), "quiz")
    grade(root)
    grade(root, "quiz")
    submit(root, "bob", work(root, 0), "quiz")
    found = rows(export_term(Course.open(root)).path.read_bytes())
    assert [[row[title] for title in ("id", "draft", "hw", "quiz", "note")] for row in found] == [
        ["absent", "", "", "", "hw: no submission; quiz: no submission"],
        ["ada", "", "6.00", "2.00", ""],
        ["bob", "", "4.00", "", "quiz: not graded yet"],
    ]


@pytest.mark.parametrize(
    ("settings", "config", "total"),
    [
        ("penalty_per_day = 25", "", "6.00"),
        ("", "c.LateSubmissionPlugin.penalty_method = 'zero'", "0.00"),
    ],
)
def test_work_that_canvas_calls_late_has_no_score_until_it_has_a_time(root, settings, config, total):
    (root / "course_config.py").write_text(f"due = {{'hw': '2027-02-01 17:00'}}\n{settings}")
    with open(root / "nbgrader_config.py", "a") as file:
        file.write(config)
    load_roster(course := Course.open(root), saved(root, CANVAS))
    import_download(course, "hw", zipped(root, {f"{each}sheet.ipynb": work(root, 0) for each in CANVAS_PREFIXES[1:3]}))
    grade(root)
    done, out = export(root, CANVAS)
    assert column(out, "SIS Login ID") == ["jdoe"]
    assert done.left["may be late, and the time is not known"] == ["JDoe"]
    assert export(root)[0].written == export_term(course).written == 1

    (root / "submitted/JDoe/hw/timestamp.txt").write_text("2027-02-02 09:30:00 UTC")
    grade(root)
    assert column(export(root, CANVAS)[1], "HW (4711)") == ["8.00", total]
