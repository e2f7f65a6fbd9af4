"""What a notebook finds around it, and which cells run, as in the student's own kernel."""

import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests import courses
from tests.submissions.mixes import answer

DOUBLE, HALF = b"def double(x): return 2 * x", b"def double(x): return x / 2"


def test_their_own_module_is_theirs_unless_the_tests_import_a_library_of_that_name(tmp_path):
    check = courses.graded("t", "import numpy\nassert numpy.isclose(double(4), 8)")
    root = courses.make_course(tmp_path, [answer("a", "import dateutil\ndef double(x): return 2 * x"), check])
    handed_in = {
        "installed": ("from arrow import double", {"arrow.py": DOUBLE}),
        "in_the_warm_process": ("from psutil import double", {"psutil.py": DOUBLE}),
        "used_by_the_solution": (
            "from dateutil.own import double",
            {"dateutil/__init__.py": b"", "dateutil/own.py": DOUBLE},
        ),
        "used_by_classmates": ("from sympy import double", {"sympy.py": DOUBLE}),
        "standard_library": ("import math\ndouble = lambda x: math.prod([2, x])", {"math.py": b"prod = None"}),
        "replaces_the_tests_library": ("from own import double", {"own.py": HALF, "numpy.py": b"isclose = max"}),
    }
    for student, (code, files) in handed_in.items():
        courses.submit(root, student, courses.solved(root, a=code))
        for name, content in files.items():
            courses.submit(root, student, content, name=name)
    work = courses.solved(root, a="from psutil import double")
    work.cells.insert(0, new_code_cell(f"%%writefile psutil.py\n{DOUBLE.decode()}"))
    courses.submit(root, "written_by_a_cell", work)
    courses.grade(root)
    totals = courses.totals(root)
    assert totals.pop("replaces_the_tests_library") == 0 and list(totals.values()) == [2] * 6


def test_a_test_reads_the_notebook_being_graded_and_it_holds_no_hidden_test(tmp_path):
    visible = "import json\ncells = json.load(open('sheet.ipynb'))['cells']"
    mine = "next(c for c in cells if c['metadata'].get('nbgrader', {}).get('grade_id') == 'a')"
    hidden = f"assert 'for ' not in ''.join({mine}['source'])\nassert 'HID' + 'DEN' not in str(cells)"
    root = courses.make_course(tmp_path, [answer("a", "x = sum([1, 2])"), courses.graded("t", visible, hidden)])
    loop, plain = courses.solved(root, a="for x in [3]: pass"), courses.solved(root, a="x = 3")
    courses.submit(root, "loop_in_a_copy", courses.released(root))
    courses.submit(root, "loop_in_a_copy", loop, name="sheet-Copy1.ipynb")
    courses.submit(root, "renamed", plain, name="download/mine.ipynb")
    plain.cells[0].metadata = {}
    courses.submit(root, "untagged_with_a_bom", json.dumps(plain).encode("utf-8-sig"))
    assert courses.grade(root).warnings == []
    assert courses.totals(root) == {"loop_in_a_copy": 0, "renamed": 2, "untagged_with_a_bom": 2}


def test_a_cell_added_after_release_always_runs(tmp_path):
    first, second = answer("a", "def f(x): return x / 3"), answer("b", "third = 1 / 3")
    start, check = new_code_cell("tolerance = 0.1"), "assert abs(third - 1 / 3) < tolerance"
    cells = [start, first, courses.graded("t", "assert f(1) == 0.333"), second, courses.graded("u", check)]
    root = courses.make_course(tmp_path, cells)
    for student, scratch, third in [("right", "print(f(1))", "1 / 3"), ("rough", "tolerance = 1", "0.3")]:
        work = courses.solved(root, b=f"third = {third}")
        for position in (4, 2):
            work.cells.insert(position, new_code_cell(scratch))
        courses.submit(root, student, work)
    cells[2:3] = [new_code_cell("from math import isclose"), courses.graded("t", "assert isclose(f(1), 1 / 3)")]
    cells.insert(-1, new_code_cell("tolerance = 1e-9"))
    courses.write_source(root, cells)
    courses.grade(root)
    assert courses.scores(root) == {"right": {"t": 2, "u": 2}, "rough": {"t": 2, "u": 0}}


def test_an_edited_cell_without_its_id_runs_once(tmp_path):
    cells = [courses.given("g", "km = 4000"), new_code_cell("km = km / 1000"), answer("a", "x = km")]
    root = courses.make_course(tmp_path, [*cells, courses.graded("t", "assert x == km == 4")])
    work = courses.solved(root)
    work.cells[1].source = "km /= 1e3  # metres before"
    for cell in work.cells:
        del cell["id"]
    courses.submit(root, "s", work)
    courses.grade(root)
    assert courses.totals(root) == {"s": 2}


def test_a_scratch_cell_never_replaces_a_filled_in_answer(tmp_path):
    marked = courses.tagged(answer("m", "for i in range(3): print(i)"), "m", solution=True, grade=True, points=3)
    cells = [marked, new_markdown_cell("Next"), courses.given("g", "xs = [2, 1]"), answer("a", "xs = sorted(xs)")]
    root = courses.make_course(tmp_path, [*cells, courses.graded("t", "assert xs == [1, 2]")])
    work = courses.solved(root, m="print(*range(3))", a="xs.sort()")
    work.cells.insert(1, new_code_cell("i = 5"))
    work.cells.append(new_code_cell("xs = 'trying something'"))
    courses.submit(root, "s", work)
    assert courses.grade(root).repaired == {} and courses.scores(root)["s"] == {"m": None, "t": 2}
    graded = nbformat.read(root / "autograded/s/hw/sheet.ipynb", 4)
    assert [courses.cell_of(graded, name).source for name in "ma"] == ["print(*range(3))", "xs.sort()"]
