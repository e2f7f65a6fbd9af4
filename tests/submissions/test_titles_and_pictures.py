import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.grading.job import Job
from autograder.verify.release import leaks
from tests import courses
from tests.submissions.mixes import answer

QUESTION, KEY, MINE = ({"image/png": data} for data in ("cXVlc3Rpb24=", "a2V5IHBpY3R1cmU=", "bWluZQ=="))


def test_parts_are_called_after_their_headings_and_functions(tmp_path):
    text, ids = new_markdown_cell, (f"cell-{number:016x}" for number in range(938593, 10**6))
    area = courses.tagged(courses.solution("area", "r", "return 3 * r * r"), next(ids), solution=True)
    cells = [courses.graded(next(ids), "assert True"), text("# Problem 1\n## Part (a)"), area]
    cells += [courses.graded(next(ids), "assert area(0) == 0"), courses.graded(next(ids), "", "assert area(1) == 3")]
    cells += [text("## Part (b)\n```python\n# not a heading\n```"), courses.written(next(ids))]
    cells += [text("<h1>Problem 2:</h1>\n\n## **Part (a)**"), answer(next(ids), "secret = 1")]
    cells += [courses.graded(next(ids), "", "assert secret"), text("Using `x**2`\n==="), courses.written("why")]
    root = courses.make_course(tmp_path, cells)
    slots = load_assignment(Course.open(root), "hw").slots
    assert [(slot.exercise, slot.part) for slot in slots if slot.graded] == [
        ("test (1)", "test (1)"),
        ("Problem 1: Part (a)", "area (1)"),
        ("Problem 1: Part (a)", "area (2)"),
        ("Problem 1: Part (b)", "written answer"),
        ("Problem 2: Part (a)", "test (2)"),
        ("Using x**2", "why"),
    ]
    courses.submit(root, "s", courses.released(root))
    courses.grade(root)
    assert "Problem 2: Part (a)" in (page := courses.feedback(root, "s")) and ">cell-0" not in page


def test_a_missing_notebook_is_no_repair_and_a_stray_answer_is_no_zero(tmp_path):
    marked = courses.tagged(answer("m", "table = 1"), "m", solution=True, grade=True, points=3)
    courses.write_source(tmp_path, [marked, new_markdown_cell("The end")], notebook="extra")
    root = courses.make_course(tmp_path)
    courses.submit(root, "s", courses.solved(root, notebook="sheet"), name="sheet.ipynb")
    (work := courses.released(root, notebook="extra")).cells.append(new_code_cell("table = 2"))
    courses.submit(root, "t", work, name="extra.ipynb")
    summary = courses.grade(root)
    assert summary.repaired == {} and "s did not hand in extra.ipynb, which scores 0." in summary.warnings
    page = (root / "feedback/s/hw/extra.html").read_text()
    assert "was not handed in" in page and "repaired" not in page
    assert (courses.scores(root)["s"]["m"], courses.scores(root)["t"]["m"]) == (0, None)


def picture_course(root, config):
    model = (
        "![](attachment:the%20question.png)\n=== BEGIN SOLUTION ===\n![](attachment:image.png)\n=== END SOLUTION ==="
    )
    (cell := courses.written("w", model))["attachments"] = {"the question.png": QUESTION, "image.png": KEY}
    course = Course.open(courses.make_course(root, [cell], config))
    return list(leaks(course, Job.of(course, load_assignment(course, "hw"))))


def test_a_model_answers_picture_is_for_the_marker_alone(tmp_path):
    assert picture_course(tmp_path, courses.PLUGIN) == []
    work = courses.released(tmp_path)
    assert work.cells[0].attachments == {"the question.png": QUESTION}
    work.cells[0].source = "![](attachment:image.png)"
    work.cells[0].attachments["image.png"] = MINE
    courses.submit(tmp_path, "s", work)
    courses.grade(tmp_path)
    (theirs,) = nbformat.read(tmp_path / "autograded/s/hw/sheet.ipynb", 4).cells
    assert theirs.attachments["image.png"] == MINE
    assert KEY["image/png"] not in courses.feedback(tmp_path, "s")


def test_verify_sees_the_picture_that_stock_nbgrader_releases(tmp_path):
    (leak,) = picture_course(tmp_path, "")
    assert "sheet.ipynb holds the picture image.png of cell w" in leak
    assert KEY["image/png"] in json.dumps(courses.released(tmp_path))
