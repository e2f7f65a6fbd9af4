"""A failing test of a plain course, in the styles that courses are written in."""

import re

import pytest

from autograder.course.course import Course
from autograder.gradebook.book import reading
from tests import courses
from tests.test_feedback import text_of

SETUP = """import math, sys, unittest
import numpy as np, pytest
from numpy.testing import assert_allclose, assert_array_equal
tc = unittest.TestCase()
assert_equal, assert_raises, assert_true = tc.assertEqual, tc.assertRaises, tc.assertTrue
def check_it(got, want):
    assert got == want, 'no match'"""
RIGHT = """if np.any(np.asarray(x) < 0):
        raise ValueError('negative')
    return x * 2"""
WRONG = """def f(x):
    if isinstance(x, list):
        x.clear()
        return x
    if isinstance(x, int) and x == -9:
        raise KeyError(x)
    return x * x"""

# A test: what the student's result is called and comes to, the expected value, and the other values that are listed.
STYLES = {
    "assert f(2) == 4\nassert f(3) == 6, 'try 3'": ("f(3) is 9", "6", ""),
    "assert 6 == f(3)": ("f(3) is 9", "6", ""),
    "x = np.array([2.0, 3.0])\nwant = 2 * x\nassert np.allclose(f(x), want)": (
        "f(x) is array([4., 9.])",
        "array([4., 6.])",
        "x is array([2., 3.])",
    ),
    "assert_allclose(\n    f(np.arange(4)),\n    [0, 2, 4, 6],\n    rtol=1e-2,\n)": (
        "f(np.arange(4)) is array([0, 1, 4, 9])",
        "[0, 2, 4, 6]",
        "",
    ),
    "assert_array_equal(actual=f(3), desired=6)": ("f(3) is 9", "6", ""),
    "assert (f(np.ones(2)) == 2).all()": ("f(np.ones(2)) is array([1., 1.])", "2", ""),
    "assert_equal(f(3), 6)": ("f(3) is 9", "6", ""),
    "tc.assertAlmostEqual(6.0, f(3.0), places=3)": ("f(3.0) is 9.0", "6.0", ""),
    "assert_true(math.isclose(f(0.5), 1))": ("f(0.5) is 0.25", "1", ""),
    "assert f(0.5) == pytest.approx(1.0, abs=0.1)": ("f(0.5) is 0.25", "1.0 ± 0.1", ""),
    "assert abs(f(np.float64(3)) - 6) / 6 < 1e-6": ("f(np.float64(3)) is 9.0", "6", ""),
    "for n, want in [(0, 0), (2, 4), (5, 10), (6, 12)]:\n    got = f(n)\n    assert got == want": (
        "got is 25",
        "10",
        "n is 5",
    ),
    "assert all(f(n) == 2 * n for n in (0, 2, 4, 6))": ("f(n) is 16", "8", "n is 4"),
    "data = [1, 2]\nout = f(data)\nassert out is not None and len(out) == 4": (
        "len(out) is 0",
        "4",
        "data is [1, 2]\nout is []",
    ),
    "if f(3) != 6:\n    raise RuntimeError('wrong')": ("f(3) is 9", "6", ""),
    "def try_one(n):\n    assert f(n) == n + n\ntry_one(2)\ntry_one(7)": ("f(n) is 49", "14", "n is 7"),
    "import contextlib, io\nout = io.StringIO()\nwith contextlib.redirect_stdout(out):\n    print(f(3))\n"
    "assert out.getvalue().strip() == '6'": ("out.getvalue().strip() is '9'", "'6'", ""),
    "assert f(3) < 7": ("", "", "f(3) is 9"),
    "check_it(f(3), 6)": ("", "", "f(3) is 9"),
    "assert_raises(ValueError, f, -1)": ("no error", "raises ValueError", ""),
    "with pytest.raises(ValueError):\n    f(-2)": ("no error", "raises ValueError", "f(-2) is 4"),
    "with tc.assertRaises(ValueError):\n    f(-9)": ("KeyError: -9", "raises ValueError", ""),
    "try:\n    f(-1)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError('no')": (
        "no error",
        "raises ValueError",
        "f(-1) is 1",
    ),
    "try:\n    f(-1)\n    assert False\nexcept ValueError:\n    pass": ("no error", "raises ValueError", "f(-1) is 1"),
    "ok = False\ntry:\n    f(-1)\nexcept ValueError:\n    ok = True\nassert ok": (
        "no error",
        "raises ValueError",
        "ok is False\nf(-1) is 1",
    ),
    "for n in (2, -9):\n    assert n < 0 and pytest.raises(ValueError, f, n) or f(n) == 4": (
        "KeyError: -9",
        "",
        "n is -9",
    ),
    "class T(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(f(2), 4)\n"
    "    def test_b(self):\n        self.assertEqual(f(3), 6)\n"
    "ran = unittest.TextTestRunner(sys.stdout).run(unittest.TestLoader().loadTestsFromTestCase(T))\n"
    "assert ran.wasSuccessful()": ("f(3) is 9", "6", ""),
}
# A hidden test, and what the student is told of it.
HIDDEN = {
    "assert f(7301) == 14602, 'Hint: try a large number.'": "Hint: try a large number.",
    "assert_allclose(\n    f(7301), 14602,\n    err_msg='Hint: it doubles.')": "Hint: it doubles.",
    "assert_equal(f(7301), 14602, 'Hint: one ' 'string.')": "Hint: one string.",
    "if f(7301) != 14602:\n    raise AssertionError('Hint: raised.')": "Hint: raised.",
    "assert f(7301) == 14602, 'It should be 14602.'": "",
    "n = 7301\nassert f(n) == 14602, f'Hint: {n}'": "",
    "assert f(7301) == 14602, 'Hint: %d' % 7301": "",
    "assert_equal(str(f(7301)) * 0, 'Hint: 14602' * 0 + 'x' * (f(7301) != 14602))": "",
    "assert f(2) == 4, 'Hint: 7301 passes.'\nassert f(7301) == 14602": "",
    "n = 7301\nassert f(n) == 2 * n": "",  # its last line is also in the visible part
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    cells = [courses.given("setup", SETUP), courses.solution("f", "x", RIGHT)]
    cells += [courses.graded(f"v{number}", test) for number, test in enumerate(STYLES)]
    visible = "n = 2\nassert f(n) == 2 * n"
    cells += [courses.graded(f"h{number}", visible, test) for number, test in enumerate(HIDDEN)]
    cells += [
        courses.graded("long", "'''A note.'''\na = 1\nassert f(0) == 0\nb = 2\na = b + 1\nassert f(a) == 6\nb = 0")
    ]
    root = courses.make_course(tmp_path_factory.mktemp("styles"), cells)
    courses.submit(root, "s", courses.solved(root, f=WRONG))
    assert not courses.grade(root).warnings
    with reading(Course.open(root)) as book:
        items = {item.cell: item for _, item in book.records("hw")["s"].result.items}
    return {cell: item.finding for cell, item in items.items()}, text_of(courses.feedback(root, "s")), items


@pytest.mark.parametrize("number", range(len(STYLES)))
def test_a_visible_test_is_shown_with_its_inputs_and_both_values(graded, number):
    (test, wanted), finding = list(STYLES.items())[number], graded[0][f"v{number}"]
    assert (finding.yours, finding.expected, "\n".join(graded[2][f"v{number}"].values)) == wanted
    assert finding.call.replace("  # fails here", "").endswith(test.split("\n")[-1])
    assert all(" ".join(text.split()) in graded[1] for text in (finding.call, *wanted))


def test_a_test_comes_with_the_lines_that_set_it_up(graded):
    assert graded[0]["long"].call == "b = 2\na = b + 1\nassert f(a) == 6  # fails here"
    assert (graded[0]["v0"].call, graded[0]["v0"].cause) == ("assert f(3) == 6, 'try 3'", "try 3")
    assert graded[0]["v3"].call == list(STYLES)[3]
    assert any("redirect_stdout" in finding.call for finding in graded[0].values())


def test_a_hidden_tests_message_is_shown_only_if_it_is_a_fixed_hint(graded):
    findings = [graded[0][f"h{number}"] for number in range(len(HIDDEN))]
    assert [each.cause for each in findings] == list(HIDDEN.values())
    assert {each.summary for each in findings} == {"A hidden test of `f` gets a wrong result."}
    assert "Hint: it doubles." in graded[1] and not re.search("7301|14602", graded[1])
