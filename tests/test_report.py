"""The class report, its anonymous version and the notebook explorer, on a plain nbgrader course."""

import json
import re
import shutil
from unittest.mock import ANY

import numpy as np
import pytest
from nbgrader.api import Gradebook
from typer.testing import CliRunner

import autograder
from autograder.cli import app
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.students import Student
from autograder.reports.analysis import Analysis
from autograder.reports.anonymity import Anonymiser
from autograder.reports.answers import ClassWork
from autograder.reports.attention import needs_a_person
from autograder.reports.class_page import write_report
from tests import courses
from tests.courses import feedback, grade, make_course, plain_cells, query, solved, submit, written, wrong

SCRIPT = "<script>document.title = 1</script>"
SIGNED = '''def smooth(level, y, a):
    """By Zo-Zo."""
    zoeResult = "Zoë Okonkwo, zo417"  # ask Bartholomew
    raise ValueError(zoeResult)'''


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}", "plain")


def read(root):
    return ClassWork.read(Course.open(root), "hw")


def printed_rows(root):
    output = CliRunner().invoke(app, ["report", "hw", "--json", "--course", str(root)], catch_exceptions=False).stdout
    return {(row["student"], row["part"]): row for row in json.loads(output)}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"), [*plain_cells(), written("essay")])
    with gradebook(root) as book:
        book.add_student("zo417", first_name="Zoë", last_name="Okonkwo")
        book.add_student("a #1?", first_name=SCRIPT)
        book.add_student("absent")
    submit(root, "zo417", solved(root, odds=wrong("odds"), smooth=SIGNED))
    submit(root, "a #1?", solved(root, odds=wrong("odds"), spread=f"raise ValueError({SCRIPT!r})", essay=SCRIPT))
    submit(root, "perfect", solved(root))
    submit(root, "cut-short", b'{"cells": [')
    grade(root)
    submit(root, "newcomer", solved(root))
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "course")


def test_json_holds_the_markers_points_and_never_a_false_zero(root):
    with gradebook(root) as book:
        book.find_grade("odds_test", "sheet", "hw", "zo417").manual_score = 1.5
        book.find_grade("essay", "sheet", "hw", "perfect").manual_score = 3
        book.db.commit()
    rows = printed_rows(root)
    assert rows["zo417", "odds_test"] == {
        "student": "zo417",
        "exercise": "Writing odds",
        "part": "odds_test",
        "points": 1.5,
        "max_points": 2,
        "status": "wrong",
        "misconception": None,
        "counterexample": "odds(0.1)",
        "fix": ANY,
    }
    assert (rows["perfect", "essay"]["points"], rows["zo417", "essay"]["points"]) == (3, None)
    for student in ("cut-short", "newcomer"):
        assert [rows[student, "odds_test"][key] for key in ("points", "status")] == [None, "not_graded"]
    assert len(rows) == 5 * 5


def test_who_needs_a_person(root):
    assert {heading: set(reasons) for heading, reasons in needs_a_person(read(root)).items()} == {
        "Not graded": {"cut-short", "newcomer"},
        "Missing": {"absent"},
        "Waiting for a marker": {"zo417", "a #1?", "perfect"},
    }


def test_the_figures_agree_with_numpy(tmp_path):
    root = make_course(tmp_path)
    courses.enrol(root, 20, seed=1)
    grade(root)
    table = np.array([[cells[f"{name}_test"] for name in courses.PLAIN] for cells in courses.scores(root).values()])
    totals, analysis = table.sum(axis=1), Analysis(read(root))
    assert analysis.spread.bins == np.histogram(totals, 10, (0, 8))[0].tolist()
    assert (analysis.spread.median, *analysis.spread.quartiles) == tuple(np.percentile(totals, [50, 25, 75]))
    for exercise, column in zip(analysis.exercises, table.T, strict=True):
        assert exercise.mean_share == pytest.approx(column.mean() / 2)
        assert exercise.separation == pytest.approx(np.corrcoef(column, totals - column)[0, 1])


def test_half_marked_work_stays_out_of_the_totals(root):
    with gradebook(root) as book:
        book.find_grade("essay", "sheet", "hw", "perfect").manual_score = 3
        book.db.commit()
    analysis = Analysis(read(root))
    assert (analysis.spread.possible, analysis.uncounted_points) == (8, 3)
    assert analysis.spread.mean == pytest.approx((8 + 4 + 4) / 3)


def test_markup_stays_text_and_links_reach_the_feedback(root, chromium):
    path = write_report(read(root))
    page, requests = chromium.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert requests == [path.as_uri()]
    assert page.locator("script").count() == 0
    for place in ("pre", "dd", ".names a"):
        assert page.locator(place, has_text=SCRIPT).count()
    page.get_by_role("link", name=SCRIPT).first.click()
    page.get_by_text("Feedback for a #1?").wait_for()


def test_the_anonymous_page_names_nobody(root):
    work = read(root)
    named, anonymous = (write_report(work, each).read_text(encoding="utf-8").lower() for each in (False, True))
    for sign in ("zoë", "zoeresult", "zo-zo", "okonkwo", "zo417", "bartholomew", "cut-short", "absent", "feedback/"):
        assert sign in named
        assert sign not in anonymous
    assert "raise valueerror(someone)" in anonymous
    assert "<script" not in anonymous
    assert all(link.startswith("#") for link in re.findall('href="(.*?)"', anonymous))


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("x = max(list(y))", "x = max(list(y))"),
        ("x = 12 + 0.100423", "x = 12 + 0.100423"),
        ("by = 'MAX LI'", "by = 'someone someone'"),
        ("li_total = maxLi2", "someone = someone"),
        ("print('sim-007', sim_007, 'ml@example.org', '0042')", "print('someone', someone, 'someone', 'someone')"),
        ("print(\"Jose O'Neill\", 'oneills', '我是王芳')", "print(\"someone someone\", 'someone', 'someone')"),
        ("%time f(jose)  # Pepe\n'''Pepe", "%time f(someone)  \n"),
    ],
)
def test_names_are_found_however_they_are_written(code, shown):
    roster = [Student("sim-007", "Max", "Li", "ml@example.org", "0042"), Student("12", "José", "O'Neill")]
    assert Anonymiser([*roster, Student("wf", "芳", "王")], "").code(code) == shown


def test_an_anonymous_message_loses_the_students_comment_and_keeps_numpys_words(tmp_path):
    test = courses.graded("t", "np.testing.assert_allclose(half(4), 2)")
    root = courses.make_course(
        tmp_path, [courses.given("setup", "import numpy as np"), courses.solution("half", "x", "return x / 2"), test]
    )
    for student, body in [("max", "x * 2"), ("to", "x / 0  # ask `Pip` at lunch"), ("an", "x[0]  # " + "Squeak " * 60)]:
        courses.submit(root, student, courses.solved(root, half=f"def half(x):\n    return {body}"))
    courses.grade(root)
    named, anonymous = (
        write_report(ClassWork.read(Course.open(root), "hw"), each).read_text() for each in (False, True)
    )
    for aside in ("Pip", "lunch", "Squeak"):
        assert aside in named and aside not in anonymous
    assert "return x / 0" in anonymous and "someone" not in anonymous
    message = Anonymiser([Student("s1", "Max", "To")], "").message
    assert message("Not equal to tolerance. Max absolute difference: 1", "max(x)").count("someone") == 0
    assert message("ValueError: Max was here", "raise ValueError('Max was here')") == "ValueError: someone was here"


def test_a_gradebook_from_stock_nbgrader_gives_scores(root):
    expected = {key: row["points"] for key, row in printed_rows(root).items()}
    query(root, "delete from autograder_result")
    assert {key: row["points"] for key, row in printed_rows(root).items()} == expected
    assert "Stock nbgrader graded 3" in write_report(read(root)).read_text(encoding="utf-8")
    assert "No wrong answers" in autograder.explore_class("hw", root).children[0].value


def test_an_ungraded_assignment_says_what_to_run(tmp_path):
    with pytest.raises(CourseError, match="autograder grade hw"):
        read(make_course(tmp_path))


def comments(root):
    with gradebook(root) as book:
        students = ("zo417", "a #1?", "perfect")
        return [book.find_comment("odds", "sheet", "hw", student).manual_comment for student in students]


def test_a_group_comment_joins_the_markers_own_and_can_be_taken_back(root):
    with gradebook(root) as book:
        book.find_comment("odds", "sheet", "hw", "zo417").manual_comment = "See me."
        book.db.commit()
    explorer = autograder.explore_class("hw", root)
    assert "return 2 * p" in explorer.view.value
    explorer.comment.value = text = f"Odds are a ratio. {SCRIPT}"
    explorer.add.click()
    assert "Added for 2." in explorer.status.value
    explorer.add.click()
    passage = f"**About `odds_test`:**\n{text}"
    assert comments(root) == [f"See me.\n\n{passage}", passage, None]
    assert "Odds are a ratio" in explorer.view.value
    for student in ("zo417", "a #1?"):
        assert "Odds are a ratio. &lt;script&gt;" in feedback(root, student)
    assert "Odds are a ratio" not in feedback(root, "perfect")
    explorer = autograder.explore_class("hw", root)
    explorer.wording.value = "Divide by the chance that it does not happen."
    explorer.change.click()
    assert "Divide by" in feedback(root, "zo417")
    explorer.remove.click()
    assert comments(root) == ["See me.", None, None]
    assert "Divide by" not in feedback(root, "zo417")


def test_no_comment_lands_on_work_that_has_changed(root):
    explorer = autograder.explore_class("hw", root)
    submit(root, "zo417", solved(root))
    grade(root, students=["zo417"])
    explorer.comment.value = "Odds are a ratio."
    explorer.add.click()
    assert "Nothing was saved" in explorer.status.value
    assert comments(root) == [None, None, None]


def test_the_explorer_follows_the_choice_and_keeps_code_as_text(root):
    explorer = autograder.explore_class("hw", root)
    explorer.exercise.label = "Writing spread"
    assert explorer.add.description == "Comment on all 1"
    assert "&lt;script&gt;" in explorer.view.value
    assert "<script" not in explorer.view.value
