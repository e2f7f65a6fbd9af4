"""The page shows the work that a person marks, and nothing that has met a hidden test."""

import base64
import json
import re

import pytest
from nbconvert import HTMLExporter
from nbformat import read
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.course import Course
from autograder.gradebook.book import reading
from autograder.grading import open_run
from autograder.integrations.nbgrader.plugin import generate_release
from autograder.reports.feedback import FeedbackWriter
from tests import courses
from tests.feedback.test_cells import ATTACKS, DOT
from tests.test_feedback import Markup, text_of

DRAW = "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]);"
HOARDS = """seen = []
def double(x):
    seen.append(x)
    open('hoard', 'a').write(f'{x} ')
    return 2 * x"""
SHOWS = """from IPython.display import HTML, SVG, display
text = f"hoard {globals().get('seen')} {open('hoard').read()}"
print(text)
display(HTML(f'<b>{text}</b>'), SVG(f'<svg xmlns="http://www.w3.org/2000/svg"><text>{text}</text></svg>'))
raise ValueError(text)"""


def marked_code(grade_id):
    cell = new_code_cell("### BEGIN SOLUTION\npass\n### END SOLUTION")
    return courses.tagged(cell, grade_id, grade=True, solution=True, points=2)


def insert_after(work, grade_id, *cells):
    place = work.cells.index(courses.cell_of(work, grade_id)) + 1
    work.cells[place:place] = cells


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("marked")
    task = "## Explore\nTry it.\n=== BEGIN MARK SCHEME ===\nScheme 7303\n=== END MARK SCHEME ==="
    courses.write_source(root, [new_markdown_cell("## Again"), marked_code("next")], notebook="two")
    cells = [new_markdown_cell("## First"), marked_code("early"), new_markdown_cell("## Doubling")]
    cells += [courses.solution("double", "x", "return 2 * x")]
    cells += [courses.graded("t", "assert double(1) == 2", "left = 7301\nassert double(left) == 14602")]
    cells += [marked_code("late"), courses.written("why")]
    cells += [courses.tagged(new_markdown_cell(task), "task", task=True, locked=True, points=1)]
    courses.make_course(root, cells, courses.PLUGIN)
    generate_release(Course.open(root), "hw")

    def sheet(**answers):
        return courses.solved(root, notebook="sheet", **answers)

    photo = sheet(
        why='H<sub>2</sub>O ![](attachment:a%20b.png) <img src="attachment:a b.png" width=9> ![](attachment:no)'
    )
    courses.cell_of(photo, "why").attachments = {"a b.png": {"image/png": DOT, "x": "\ud800"}, "no": 10**30}
    insert_after(photo, "task", new_markdown_cell("My **own** idea."), new_code_cell("print(6 * 7)\n1 / 0"))
    quiet_figure = "class Figure:\n    def _repr_png_(self):\n        globals()['drawn'] = True\nFigure()"
    handed_in = {
        "photo": photo,
        "clean": sheet(early="print('early', 6 * 7)"),
        "svg": sheet(late=f"%config InlineBackend.figure_format = 'svg'\n{DRAW}", early=DRAW),
        "quiet": sheet(early=quiet_figure, late="print('drawn' in globals())"),
        "hoards": sheet(double=HOARDS, late=SHOWS),
        "borrows": sheet(late="print(left)"),
        "attacks": sheet(why="\n\n".join(ATTACKS) + "\n\n</div></div><table>"),
    }
    for student, work in handed_in.items():
        courses.submit(root, student, work, name="sheet.ipynb")
    courses.submit(root, "hoards", courses.solved(root, notebook="two", next=SHOWS), name="two.ipynb")
    reads = courses.solved(root, notebook="two", next="print('read', open('hoard').read())")
    courses.submit(root, "reads", sheet(double=HOARDS), name="sheet.ipynb")
    courses.submit(root, "reads", reads, name="two.ipynb")
    courses.grade(root)
    return Course.open(root)


def page(course, student, notebook="sheet"):
    return (course.path("feedback", "hw", student) / f"{notebook}.html").read_text()


def with_svgs(html):
    drawn = re.findall(r"data:image/svg\+xml;base64,([^\"]*)", html)
    return text_of(html) + "".join(base64.b64decode(each).decode() for each in drawn)


def test_photos_figures_errors_and_a_tasks_cells_are_shown(course):
    photo = page(course, "photo")
    assert photo.count(DOT) == 2 and "sub" in Markup(photo).tags and "7303" not in text_of(photo)
    assert re.search(r"Explore.*My own idea.*42.*ZeroDivisionError", text_of(photo))
    assert re.findall(r'src="data:(image/[\w+]+)', page(course, "svg")) == ["image/png", "image/svg+xml"]


def test_code_that_hoards_a_hidden_test_cannot_show_it(course):
    for notebook in ("sheet", "two"):
        assert "7301" in (course.path("autograded", "hw", "hoards") / f"{notebook}.ipynb").read_text()
        shown = with_svgs(page(course, "hoards", notebook))
        assert len(re.findall(r"hoard (?:\[1\]|None) 1", shown)) == 4 and "7301" not in shown
    assert "read 1" in text_of(page(course, "reads", "two")) and "7301" not in text_of(page(course, "reads", "two"))
    assert "Its output cannot be shown" in page(course, "borrows") and "7301" not in text_of(page(course, "borrows"))


def test_the_open_run_is_made_only_when_needed_and_draws_only_what_is_shown(course, monkeypatch):
    assert "print('drawn' in globals())False" in text_of(page(course, "quiet"))
    runs, perform = [], open_run._perform
    monkeypatch.setattr(open_run, "_perform", lambda *given: runs.append(1) or perform(*given))
    courses.grade(course.root, students=["clean"], force=True)
    assert not runs and "early 42" in page(course, "clean")
    courses.grade(course.root, students=["quiet"], force=True)
    assert len(runs) == 1


def test_pictures_stay_out_of_the_gradebook_and_a_page_outlives_their_file(course, monkeypatch):
    assert max(len(row[0]) for row in courses.query(course.root, "select result from autograder_result")) < 3000
    with reading(course) as book:
        record = book.records("hw", ["photo"])["photo"]
    writer, file = FeedbackWriter(course, "hw"), course.path("autograded", "hw", "photo") / ".feedback.json"
    whole = writer.pages(record)
    assert whole == writer.pages(record)
    kept = file.read_bytes()
    with monkeypatch.context() as patch:  # a page that is up to date costs no reading
        patch.setattr("autograder.reports.feedback.read_shown", None)
        writer.write(record)
    file.unlink()
    file.write_text(json.dumps({"sheet": {"why": {"cells": [{"cell_type": "markdown", "source": "Another's"}]}}}))
    FeedbackWriter(course, "hw", force=True).write(record)
    assert "H2O" in text_of(page(course, "photo")) and "Another" not in page(course, "photo")
    file.write_bytes(kept)
    writer.write(record)
    assert DOT in page(course, "photo")


def test_notebooks_link_to_each_other_and_give_the_total(course):
    first, second = page(course, "clean"), page(course, "clean", "two")
    assert 'href="./two.html"' in first and 'href="./sheet.html"' in second
    for text in map(text_of, (first, second)):
        assert re.search(r"Total for hw ?2 / 4 8 not marked yet", text) and "not handed in" in text
        assert "repair" not in text


def test_formgrader_shows_plain_html_and_svg_and_runs_nothing(course):
    def rendered(student):
        notebook = read(course.path("autograded", "hw", student) / "sheet.ipynb", 4)
        return HTMLExporter(template_name="basic").from_notebook_node(notebook)[0]

    assert "H<sub>2</sub>O" in rendered("photo") and rendered("photo").count(DOT) == 2
    assert 'src="data:image/svg+xml;base64,' in rendered("svg")
    attacked = Markup(rendered("attacks"))
    assert not attacked.tags & {"script", "style", "iframe", "form", "input", "svg", "table"}
    assert not [
        name for name, value in attacked.attributes if name.startswith("on") or "script:" in (value or "").lower()
    ]
