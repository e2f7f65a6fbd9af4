import pytest

from tests.judge.parts import card, function, part_of, share, verdict

SYSTEMS = "([[2, 1], [1, 3]],), ([[5, 2], [2, 1]],)"
OPTIONS = "forbid=['loops', np.linalg.solve, 'scipy.linalg', sorted, '.dot', 'np.exp']"
RIGHT = "np.linalg.inv(v) @ v[0]"
FORBIDDEN = [
    "lambda v: np.linalg.solve(v, v[0])",
    "import numpy.linalg as la\ndef f(v): return la.solve(v, v[0])",
    "go = np.linalg.solve\nagain = go\ndef f(v): return again(v, v[0])",
    "from numpy.linalg import *\ndef f(v): return solve(v, v[0])",
    "def f(v):\n  from numpy import linalg\n  s = linalg.solve\n  return s(v, v[0])",
    "def f(v, s=np.linalg.solve): return s(v, v[0])",
    "lambda v: getattr(np.linalg, 'sol' + 've')(v, v[0])",
    "from functools import partial\ng = partial(np.linalg.solve)\ndef f(v): return g(v, v[0])",
    "from scipy import linalg\ndef f(v): return linalg.inv(v) @ v[0]",
    "lambda v: np.linalg.inv(v).dot(v[0])",
    f"from numpy import exp as e\ndef f(v): return {RIGHT} * e(0)",
    f"def f(v):\n  sorted([1])\n  return {RIGHT}",
    f"def g(v):\n  while True: return {RIGHT}\ndef f(v): return g(v)",
    f"class G:\n  def go(self, v): return [x for x in {RIGHT}]\ng = G()\ndef f(v): return g.go(v)",
    "import sys\ndef f(v):\n  sys.setprofile(None)\n  return np.linalg.solve(v, v[0])",
]
ALLOWED = [
    f"def f(v):\n  '''No for loop, and no np.linalg.solve.'''\n  return {RIGHT}  # while",
    f"def f(v): return np.linalg.solve(v, v[0])\ndef f(v): return {RIGHT}",
    f"def f(v): return {RIGHT}\nfor v in [np.eye(2)]:\n  assert (f(v) == np.linalg.solve(v, v[0])).all()",
    f"def solve(v): return {RIGHT}\ndef f(v):\n  sorted = solve(v)\n  return sorted",
    f"def load(): return [x for x in (1,)]\none = load()\ndef f(v): return {RIGHT} * one[0]",
    "lambda v: np.linalg.tensorsolve(v, v[0])",
]


@pytest.fixture(scope="module")
def restricted():
    return function("np.linalg.solve(v, v[0]) + v[0] * 0", SYSTEMS, OPTIONS)


@pytest.mark.parametrize("code", FORBIDDEN)
def test_a_forbidden_use_gates_the_points_and_check_says_so(restricted, code):
    found = verdict(restricted, code)
    assert (found.share, found.finding.pattern, card(restricted, code).finding.pattern) == (0, "forbidden", "forbidden")


@pytest.mark.parametrize("code", ALLOWED)
def test_what_only_looks_forbidden_is_not(restricted, code):
    assert (share(restricted, code), card(restricted, code).state) == (1, "passed")


def test_check_says_so_before_it_reports_a_wrong_value(restricted):
    assert "uses a loop" in card(restricted, "lambda v: [0 for _ in v]").finding.summary


def timed(limit):
    return part_of(f"""
        @ex.reference()
        def f(v: list): return np.cumsum(v)
        f.examples(([1, 2],))
        f.cases("small", weight=3)(lambda rng: [([3, 4],), ([1, 1, 5],)])
        f.cases("large", {limit})(lambda rng: [(rng.integers(9, size=n),) for n in (2000, 50)])
    """)


LOOP = "def f(v):\n  out = [0]\n  for x in v: out.append(out[-1] + x)\n  return out[1:]"
QUADRATIC = "lambda v: [sum(x for x in v[: i + 1]) for i in range(len(v))]"
SWALLOWING = (
    "def f(v):\n  try: return [sum(x for x in v[: i + 1]) for i in range(len(v))]\n  except: return np.cumsum(v)"
)


def test_slow_and_right_loses_only_the_points_for_speed():
    answers = ["lambda v: pd.Series(v).cumsum()", LOOP, QUADRATIC, SWALLOWING, "lambda v: np.cumsum(v[:40])"]
    assert [share(timed("growth=1"), code) for code in answers] == [1, 1, 0.75, 0.75, 0.75]
    assert [share(timed("cost=10"), code) for code in answers] == [1, 0.75, 0.75, 0.75, 0.75]
    assert card(timed("cost=10"), LOOP).finding.pattern == "slow"


def test_switching_the_counting_off_is_not_fast():
    assert share(timed("growth=1"), "import sys\ndef f(v):\n  sys.settrace(None)\n  return np.cumsum(v)") == 0.75
