"""Regrading redoes what changed, and keeps what people entered."""

import pytest

from autograder.course.course import Course
from autograder.integrations.nbgrader.plugin import generate_release
from tests import courses
from tests.gradebook.books import exported, mark

CELLS = [*courses.plain_cells(), courses.written("essay")]


@pytest.fixture
def root(tmp_path):
    courses.make_course(tmp_path, CELLS, config=courses.PLUGIN)
    courses.submit(tmp_path, "right", courses.solved(tmp_path))
    courses.submit(tmp_path, "mistaken", courses.solved(tmp_path, odds=courses.wrong("odds")))
    courses.grade(tmp_path)
    mark(tmp_path, "right", "essay", 2.5, "Clear argument.")
    mark(tmp_path, "mistaken", "odds_test", 1)
    return tmp_path


def by_hand(root):
    return {
        (s, cell): value
        for s, cells in courses.scores(root, "manual_score").items()
        for cell, value in cells.items()
        if value
    }


MARKS = {("right", "essay"): 2.5, ("mistaken", "odds_test"): 1}


def test_nothing_runs_again_but_new_marks_reach_the_feedback(root):
    assert "not marked yet" in courses.feedback(root, "right")
    summary = courses.grade(root)
    assert (summary.graded, summary.moved) == ([], {})
    page = courses.feedback(root, "right")
    assert "10.5 / 11" in page and "Clear argument." in page and "not marked yet" not in page


def test_a_forced_regrade_keeps_marks_and_does_not_ask_for_them_again(root):
    assert len(courses.grade(root, force=True).graded) == 2
    assert by_hand(root) == MARKS and not courses.scores(root, "needs_manual_grade")["right"]["essay"]


def test_a_resubmission_is_redone_and_its_changed_answer_flagged(root):
    courses.submit(root, "right", courses.solved(root, essay="Second thoughts.", smooth=courses.wrong("smooth")))
    done = courses.run(root, "autograder", "grade", "hw")
    assert "Score moved for right: 10.5 → 8.5" in done.stdout and "1 graded, 1 unchanged" in done.stdout
    assert by_hand(root) == MARKS and courses.scores(root, "needs_manual_grade")["right"]["essay"]


def test_an_unreadable_resubmission_keeps_the_score_on_record_and_out_of_the_export(root):
    before, good = courses.scores(root), (root / "submitted/right/hw/sheet.ipynb").read_bytes()
    courses.submit(root, "right", b"{")
    assert courses.run(root, "autograder", "grade", "hw", check=False).returncode == 1
    assert courses.scores(root) == before and by_hand(root) == MARKS
    row, page = exported(root)["right"], courses.feedback(root, "right")
    assert row["total"] == "" and row["note"].startswith("held: ")
    assert "Not graded" in page and "10.5" not in page and "Clear argument." not in page
    courses.submit(root, "right", good)
    courses.grade(root)
    assert exported(root)["right"]["total"] == "10.50"


def test_a_changed_limit_regrades(root):
    (root / "course_config.py").write_text("memory_mb = 1000")
    assert len(courses.grade(root).graded) == 2


@pytest.mark.parametrize("regenerate", [False, True])
def test_cells_can_be_added_and_removed_after_work_is_in(root, regenerate):
    logs = []

    def change(cells):
        courses.write_source(root, cells)
        if regenerate:
            logs.append(courses.run(root, "nbgrader", "generate_assignment", "hw", "--force").stderr)
        return courses.grade(root)

    kept = [cell for cell in CELLS if cell.metadata.get("nbgrader", {}).get("grade_id") != "odds_test"]
    summary = change([*kept, courses.graded("extra", "assert odds(0.75) == 3", points=5)])
    if regenerate:  # each command reports its own share of the change
        assert "Score moved for right: 10.5 → 8.5" in logs[0] and summary.moved == {"right": (8.5, 13.5)}
    else:
        assert summary.moved == {"right": (10.5, 13.5), "mistaken": (7, 6)}
    assert by_hand(root) == {("right", "essay"): 2.5}
    change(CELLS)
    assert by_hand(root) == MARKS and courses.totals(root) == {"right": 8, "mistaken": 6}


def test_a_renamed_notebook_keeps_its_marks_and_a_removed_one_stops_counting(root):
    courses.write_source(root, [courses.graded("bonus", "pass")], notebook="extra")
    generate_release(Course.open(root), "hw")
    courses.submit(root, "right", (root / "source/hw/extra.ipynb").read_bytes(), name="extra.ipynb")
    assert courses.grade(root).moved == {"right": (10.5, 12.5)}
    (root / "source/hw/extra.ipynb").unlink()
    (root / "source/hw/sheet.ipynb").rename(root / "source/hw/week1.ipynb")
    assert courses.grade(root).moved == {"right": (12.5, 10.5)}
    assert by_hand(root) == MARKS and courses.totals(root) == {"right": 8, "mistaken": 6}
