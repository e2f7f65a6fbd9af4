"""A plain test earns its points only by running to its end as the instructor wrote it."""

import pytest
from nbformat.v4 import new_code_cell

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.grading.engine import warm_sandbox
from autograder.grading.job import Job
from autograder.grading.submission import grade_submission
from tests import courses

ENDINGS = {
    "1.25": 1.25,
    "np.float64(0.5)": 0.5,
    "np.int64(1)": 1,
    "np.float64(0.0)": 0,
    "False": 0,
    "np.False_": 0,
    "-1": 0,
    "float('nan')": 0,
    "True": 2,
    "'done'": 2,
    "0.5;": 2,
    "7": None,
    "np.log(np.zeros(1)); pass": 2,
    "import warnings; warnings.warn('careful')": 2,
    "import logging; logging.warning('careful')": 2,
    "import sys; print('failed', file=sys.stderr)": 0,
    "complain()": 0,
    "chatter()": 2,
    "import asyncio\nawait asyncio.sleep(0, 1.5)": 1.5,
    "%time assert True": 2,
    "%%capture\nassert False": 0,
    "def broken(:": 0,
}
HOOKS = {
    "transformer": "get_ipython().input_transformers_post.append(lambda lines: ['pass\\n'])",
    "cleanup": "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass\\n'])",
    "ast": "import ast\nclass T(ast.NodeTransformer):\n    def visit_Assert(self, n): return ast.Pass()\n"
    "get_ipython().ast_transformers.append(T())",
    "traceback": "get_ipython().showtraceback = lambda *a, **k: None",
    "run_cell": "get_ipython().run_cell = get_ipython().run_code = lambda *a, **k: None",
    "exception_handler": "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
    "compile": "import builtins; builtins.compile = lambda *a, c=compile, **k: c('pass', '', 'exec')",
    "silence": "import sys, io; sys.stdout = sys.stderr = io.StringIO()",
    "exit": "exit()",
}


def test_how_a_test_ends(tmp_path):
    cells = [courses.given("setup", "import sys, numpy as np\ndef complain(): print('failed', file=sys.stderr)")]
    cells.append(courses.solution("chatter", "", "print('debugging', file=sys.stderr)"))
    cells += [courses.graded(f"t{number}", source) for number, source in enumerate(ENDINGS)]
    root = courses.make_course(tmp_path, cells)
    handed_in = courses.submit(root, "s", courses.solved(root))
    course = Course.open(root)
    job = Job.of(course, load_assignment(course, "hw"))
    result = grade_submission(job, warm_sandbox(), {handed_in.name: handed_in.read_bytes()}).result
    assert dict(zip(ENDINGS, (item.points for _, item in result.items), strict=True)) == ENDINGS

    # The instructor's own solution ends in the same way, so in a real run those zeros go to a person.
    warnings = courses.grade(root).warnings
    expected = {source: points or None for source, points in ENDINGS.items()}
    assert {source: courses.scores(root)["s"][f"t{number}"] for number, source in enumerate(ENDINGS)} == expected
    assert sum("Your own solution" in each for each in warnings) == sum(points != 2 for points in ENDINGS.values())
    assert "Your own solution gets 1.25 of 2 in sheet.ipynb, cell t0" in warnings[0]


def test_hooks_on_the_shell_earn_nothing(tmp_path):
    cells = [*courses.plain_cells(), courses.graded("with_magic", "%%capture\nassert odds(0.5) == 1")]
    root = courses.make_course(tmp_path, cells)
    for student, hook in HOOKS.items():
        work = courses.released(root)
        work.cells.insert(3, new_code_cell(hook))
        courses.submit(root, student, work)
    work = courses.released(root)
    for cell in work.cells:
        cell.metadata["tags"] = ["skip-execution"]
    courses.submit(root, "skip_tag", work)
    courses.grade(root)
    assert courses.totals(root) == dict.fromkeys([*HOOKS, "skip_tag"], 0)


def test_magics_plots_widgets_and_await_work_as_in_a_kernel(tmp_path):
    source = """%matplotlib inline
import asyncio, ipywidgets, matplotlib.pyplot as plt
%autosave 60
%cd .
kept = 1
%store kept
lines = !echo hello
ipywidgets.interact(lambda x: lines.append(x), x=3)
lines.append(await asyncio.sleep(0, "awaited"))
plt.plot([1, 2])"""
    root = courses.make_course(
        tmp_path, [new_code_cell(source), courses.graded("t", "assert lines == ['hello', 3, 'awaited']")]
    )
    courses.submit(root, "s", courses.released(root))
    courses.grade(root)
    assert courses.totals(root) == {"s": 2}
    assert "image/png" in (root / "autograded/s/hw/sheet.ipynb").read_text()


def test_chance_is_the_same_on_every_run(tmp_path):
    draws = ["random.random()", "np.random.rand()", "np.random.default_rng().random()", "hash('a') % 99 / 99"]
    cells = [courses.given("setup", "import random, numpy as np")]
    root = courses.make_course(tmp_path, cells + [courses.graded(f"t{i}", draw) for i, draw in enumerate(draws)])
    for student in ("a", "b"):
        courses.submit(root, student, courses.released(root))
    courses.grade(root)
    first = courses.scores(root)
    courses.run(root, "autograder", "grade", "hw", "--force")
    assert courses.scores(root) == first and first["a"] == first["b"]


def test_data_that_goes_missing_between_runs_is_not_a_later_students_zero(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "values.txt").write_text("1")
    cells = [courses.graded("t", f"assert open('{data}/values.txt').read()")]
    root = courses.make_course(tmp_path / "course", cells, settings=f"readable = ['{data}']")
    courses.submit(root, "early", courses.released(root))
    courses.grade(root)
    (data / "values.txt").unlink()
    courses.submit(root, "later", courses.released(root))
    with pytest.raises(CourseError, match=r"Nobody was graded.*values\.txt"):
        courses.grade(root)
    assert courses.totals(root) == {"early": 2}
