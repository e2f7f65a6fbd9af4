"""A course of simulated students that release 0.1.0 made, graded and marked. Its reports/ holds what that exported."""

import json
import tarfile
from pathlib import Path

import nbformat
import pytest

from autograder.course.course import Course
from autograder.gradebook.book import current_records
from autograder.integrations.nbgrader.plugin import generate_release
from autograder.reports.answers import ClassWork
from tests import courses
from tests.gradebook.books import contents, exported, exported_totals, rows

ASSIGNMENTS = ["decisions", "week1", "hw"]  # one of ours, that release's authoring guide's, and a plain one


@pytest.fixture
def root(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1-course.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "old-course"


def by_hand(root):
    marks = "select id, manual_score, extra_credit, needs_manual_grade from grade order by id"
    return courses.query(root, marks), courses.query(root, "select id, manual_comment from comment order by id")


def without_reasons(exported_rows):
    return {student: row | {"note": row["note"].partition(":")[0]} for student, row in exported_rows.items()}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_it_exports_and_reports_what_it_did_without_being_changed(root, assignment):
    then, before = rows(root / f"reports/{assignment}-grades.csv"), contents(root, "gradebook.db")
    assert exported(root, assignment) == then
    parts = json.loads((root / f"reports/{assignment}.json").read_text())
    now = ClassWork.read(Course.open(root), assignment).rows()
    assert [{field: row[field] for field in parts[0]} for row in now] == parts
    assert contents(root, "gradebook.db") == before


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_first_run_regrades_to_the_same_scores(root, assignment):
    then, before = rows(root / f"reports/{assignment}-grades.csv"), (courses.scores(root), by_hand(root))
    summary = courses.grade(root, assignment)
    assert summary.graded == [student for student, row in then.items() if row["total"]] and summary.moved == {}
    assert (courses.scores(root), by_hand(root)) == before
    assert without_reasons(exported(root, assignment)) == without_reasons(then)
    stored = courses.query(root, "select result from autograder_result where assignment = ?", assignment)
    assert {json.loads(result)["version"] for (result,) in stored} == {2}
    assert courses.grade(root, assignment).graded == []


def test_comments_reach_the_feedback_and_a_put_aside_mark_returns(root):
    notebook = nbformat.read(source := root / "source/hw/sheet.ipynb", 4)
    notebook.cells.append(courses.written("withdrawn"))
    nbformat.write(notebook, source)
    courses.grade(root)
    key = ("sheet", "withdrawn")
    records = current_records(Course.open(root), "hw").values()
    returned = [(each.marks[key].manual, each.comments[key]) for each in records if key in each.comments]
    assert returned == [(2, "Kept for when the cell returns.")]
    pages = "".join(path.read_text() for path in root.glob("feedback/*/hw/sheet.html"))
    assert "A comment for the whole group." in pages and "Clear, and" in pages


def test_old_scores_go_stale_with_the_work_or_the_tests(root):
    (root / "submitted/sim-late/hw/notes.txt").write_text("An afterthought.")
    totals = exported_totals(root)
    assert (totals["sim-late"], totals["sim-right"]) == ("", "11.50")
    source = root / "source/hw/sheet.ipynb"
    source.write_text(source.read_text().replace("== 4102", "== 4102.0"))
    assert not any(exported_totals(root).values())
    generate_release(Course.open(root), "hw")  # which copies the new tests into the gradebook
    assert not any(exported_totals(root).values())
