"""A concept question, a pasteable call and a figure, in a course that uses `score`."""

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.course import Course
from autograder.gradebook.book import reading
from autograder.reports.answers import ClassWork
from autograder.reports.class_page import write_report
from tests import courses
from tests.test_feedback import text_of

EXERCISES = """
import numpy as np
from autograder import Exercise, same_plot

shapes = Exercise("shapes", "Shapes")
shapes.choice("sides", right="b", wrong={"a": "That is a triangle.", "c": "That is a pentagon."})
shapes.select_all("round_ones", right=["a", "c"], wrong={"b": "It has corners."})
shapes.choice("corners_1", right="a", wrong={"b": "Count again."})
shapes.choice("corners_2", right="b", wrong={"a": "Count again."})


@shapes.reference()
def doubled(x):
    return 2 * x


doubled.examples((np.arange(20) / 7,), (np.arange(30) / 7,))


@doubled.cases("any")
def _(rng):
    yield (rng.random(40),)


@shapes.value(compare=same_plot)
def drawing():
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots()
    axes.plot([1, 2, 3])
    return figure
"""
QUESTIONS = {
    "sides": "How many sides has a square?\n\n- (a) three\n- (b) four\n- **(c)** five,\n  or more\n\nThink first.",
    "round_ones": "Which are round?\n\nA. a disc\nB. a cube\nC. a ball",
    "corners_1": "Has a triangle (a) three corners or (b) four?",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("scored")
    (root / "exercises").mkdir()
    (root / "exercises/shapes.py").write_text(EXERCISES)
    answers = {
        "sides": "sides = 'c'",
        "round_ones": "round_ones = ['a', 'c']",
        "corners_1": "corners_1 = 'b'",
        "corners_2": "corners_2 = 'a'",
        "doubled": "def doubled(values):\n    return values + 2",
        "drawing": "import matplotlib.pyplot as plt\ndrawing, axes = plt.subplots()\naxes.plot([3, 2, 1]);",
    }
    cells = []
    for name in answers:
        answer = new_code_cell(f"### BEGIN SOLUTION\n{name} = None\n### END SOLUTION")
        cells += [new_markdown_cell(QUESTIONS[name])] if name in QUESTIONS else []
        cells.append(courses.tagged(answer, name, solution=True))
        cells.append(courses.graded(f"{name}_test", "", f"from autograder import score\nscore({name!r})"))
    courses.make_course(root, cells, courses.PLUGIN)
    courses.submit(root, "s", courses.solved(root, **answers))
    courses.grade(root)
    return Course.open(root)


def findings(course):
    with reading(course) as book:
        return {item.part: item.finding for _, item in book.records("hw")["s"].result.items}


def test_a_question_is_shown_with_the_chosen_option(course):
    page = text_of(courses.feedback(course.root, "s"))
    assert "a square? Think first. (a)three (b)four (c)five, or more your choice" in page
    assert "Which are round? (a)a disc your choice (c)a ball your choice" in page
    assert "three corners or (b) four? (b) your choice" in page and "four? (a) your choice" in page
    for anonymous in (False, True):
        report = text_of(write_report(ClassWork.read(course, "hw"), anonymous).read_text())
        assert "How many sides has a square?" in report and report.count("five, or more") == 2


def test_the_call_can_be_pasted_into_the_students_notebook(course):
    *imports, call = findings(course)["doubled"].call.split("\n")
    namespace = {"doubled": lambda values: values}
    exec("\n".join(imports), namespace)
    assert call.startswith("doubled(values=") and np.array_equal(eval(call, namespace), np.arange(20) / 7)


def test_a_findings_figure_is_on_the_page_and_not_in_the_gradebook(course):
    assert "data:image/png;base64,iVBOR" in courses.feedback(course.root, "s")
    assert findings(course)["drawing"].picture == ""
