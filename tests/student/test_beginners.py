import itertools
import linecache
import math

import numpy as np
import pytest

from autograder import Exercise
from autograder.student.beginners import SLIPS
from autograder.student.checking import examine
from autograder.student.spec import dump_specs, load_specs
from tests.course.material import PARTS

_cells = itertools.count()


def finding(part, source):
    """What `check` says of a cell, which is kept as IPython keeps it."""
    name, namespace = f"<cell {next(_cells)}>", {"np": np, "math": math}
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)
    return examine(load_specs(dump_specs([part.public_spec()]))[part.spec.name], namespace).finding


def task(right, *cases):
    def f(x, n):
        return eval(right, {"np": np, "x": x, "n": n})

    part = Exercise("one", "One").reference()(f)
    part.examples(*(cases or [([3, 1, 1, 2], 4), ([0, 2, 2, 2, 1], 3), ([1, 0], 2)]))
    return part


COUNTS, TOTAL = "np.bincount(x, minlength=n)", "sum(x)"
CASES = [
    ("caret", "(n - 1) ** 2 + (n + 1) ** 2", "return (n - 1)^2 + (n + 1)^2"),
    ("missing-import", "n ** 0.5", "return sqrt(n)"),
    ("misspelt-name", TOTAL, "total = 0\nfor v in x:\n    totl = total + v\nreturn total"),
    ("misspelt-name", "n > 2", "return true if n > 2 else False"),
    ("misspelt-name", "x", "out = []\nfor v in x:\n    out.apend(v)\nreturn out"),
    ("hidden-function", "max(x) + n", "max = n\nreturn max(x) + max"),
    ("float-index", "x[n // 2]", "return x[n / 2]"),
    ("floor-division", "n / 8", "return n // 8"),
    ("bare-alternative", "n in (2, 3)", "return bool(n == 2 or 3)"),
    ("not-called", TOTAL, "return x.sum"),
    ("wrong-brackets", "x[1]", "return x(1)"),
    ("implied-product", "n * (n + 1)", "return n(n + 1)"),
    ("reversed-increment", TOTAL, "t = 0\nfor v in x:\n    t =+ v\nreturn t"),
    ("equals-for-assignment", TOTAL, "t = 0\nfor v in x:\n    t == t + v\nreturn t"),
    ("chained-comparison", "sum((0 < x) & (x < 3))", "return np.sum(0 < x < 3)"),
    ("and-on-arrays", "sum((0 < x) & (x < 3))", "return np.sum(0 < x and x < 3)"),
    ("repeated-index", COUNTS, "counts = np.zeros(n)\ncounts[x] += 1\nreturn counts"),
    ("integer-array", "x / n", "out = np.zeros_like(x)\nfor i, v in enumerate(x):\n    out[i] = v / n\nreturn out"),
    ("shape-not-a-tuple", "np.ones((n, n))", "return np.ones(n, n)"),
    ("math-on-array", "np.exp(x)", "return math.exp(x)"),
    ("shared-rows", "np.eye(n)", "m = [[0] * n] * n\nfor i in range(n):\n    m[i][i] = 1\nreturn m"),
    ("shared-list", "x", "a = b = []\nfor v in x:\n    a.append(v)\n    b.append(n)\nreturn a"),
    ("changed-input", "x[::-1]", "y = x\nfor i in range(len(x)):\n    y[i] = x[-1 - i]\nreturn y"),
    ("changed-while-looping", "x[x != 1]", "y = list(x)\nfor v in y:\n    if v == 1:\n        y.remove(v)\nreturn y"),
    ("return-in-loop", TOTAL, "t = 0\nfor v in x:\n    t += v\n    return t"),
    ("prints", TOTAL, "print(sum(x))"),
    ("lost-result", "np.sort(x)", "sorted(x)\nreturn x"),
    ("in-place-result", "np.sort(x)", "y = list(x)\ny = y.sort()\nreturn y"),
]


def cell(body, header="x, n"):
    return f"def f({header}):\n    " + body.replace("\n", "\n    ") + "\n"


@pytest.mark.parametrize(("name", "right", "body"), CASES, ids=[case[0] for case in CASES])
def test_check_names_a_beginners_error(name, right, body):
    found = finding(task(right), cell(body))
    assert (found.pattern, found.cause) == (name, SLIPS[name].explanation)


def test_every_error_has_a_case():
    assert {case[0] for case in CASES} | {"mutable-default"} == SLIPS.keys()
    assert finding(task("x"), cell("out.extend(x)\nreturn out", "x, n, out=[]")).pattern == "mutable-default"


@pytest.mark.parametrize(
    ("right", "body"),
    [
        ("x * 2", "for i in range(1, len(x)):\n    x[i] *= 2\nreturn x"),  # it skips index 0: a copy would not help
        ("(n ^ 1) + sum(x)", "return (n ^ 1) + max(x)"),
        ("n // 2 + sum(x)", "return n // 2 + max(x)"),
        (TOTAL, "i = 0\nwhile i < 1:\n    i += 0\n    return max(x)"),  # moving the return out would never end
    ],
)
def test_an_error_is_not_named_if_correcting_it_does_not_help(right, body):
    assert finding(task(right), cell(body)).pattern not in SLIPS


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("p, q = p[q > 0], q[q > 0]\nreturn np.sum(q * np.log(q / p))", "arguments_reversed, in_nats"),
        ("k = (p > 0) & (q > 0)\nreturn np.sum(p[k] * np.log(p[k] / q[k]))", "in_nats, impossible_outcomes_skipped"),
        ("k = p > 0\nreturn -np.sum(p[k] * np.log(q[k]))", "in_nats, whole_code_length"),
    ],
)
def test_two_listed_mistakes_at_once(body, names):
    part = PARTS["kl_bits"]
    found = finding(part, cell(body, "p, q").replace("def f", "def kl_bits"))
    assert found.pattern == f"two mistakes: {names}"
    assert all(each.explanation in found.cause for each in part.spec.mistakes if each.name in names.split(", "))


def test_one_listed_mistake_and_another_fault_are_not_taken_for_two():
    source = cell("k = p > 0\nreturn np.sum(p[k] * np.log(p[k] / q[k])) + p[0] / 7", "p, q")
    assert not finding(PARTS["kl_bits"], source.replace("def f", "def kl_bits")).pattern
