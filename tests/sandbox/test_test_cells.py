"""An instructor's test means what it says: wherever its asserts run, and whatever names the student has taken."""

from nbformat.v4 import new_code_cell

from tests import courses

LOOK = "def look(): assert double(4) == 8\n"
SCRIPT = "[sys.executable, '-c', f'assert {double(4)} == 8']"
ELSEWHERE = {
    "thread": LOOK + "t = threading.Thread(target=look); t.start(); t.join()",
    "timer": LOOK + "t = threading.Timer(0, look); t.start(); t.join()",
    "thread_complains": "t = threading.Thread(target=lambda: double(4) == 8 or print('no', file=sys.stderr))\n"
    "t.start(); t.join()",
    "process": LOOK + "p = multiprocessing.get_context('fork').Process(target=look); p.start(); p.join()",
    "thread_of_a_process": LOOK + "def outer(): t = threading.Thread(target=look); t.start(); t.join()\n"
    "p = multiprocessing.get_context('fork').Process(target=outer); p.start(); p.join()",
    "fork": LOOK + "if not os.fork():\n    look(); os._exit(0)\nos.wait();",
    "subprocess": f"subprocess.run({SCRIPT});",
    "system": "os.system(f'{sys.executable} -c \"assert {double(4)} == 8\"');",
    "task": LOOK + "async def later(): look()\nasyncio.create_task(later()); await asyncio.sleep(0.01)",
}


def answer(name, source):
    return courses.tagged(new_code_cell(f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"), name, solution=True)


def test_an_assert_counts_in_any_thread_or_process(tmp_path):
    cells = [courses.given("setup", "import asyncio, multiprocessing, os, subprocess, sys, threading, warnings")]
    cells.append(courses.solution("double", "x", "return 2 * x"))
    root = courses.make_course(tmp_path, cells + [courses.graded(name, test) for name, test in ELSEWHERE.items()])
    noisy = "def double(x):\n    print('debugging', file=sys.stderr); warnings.warn('old'); os.write(2, b'from C\\n')"
    courses.submit(root, "right", courses.solved(root))
    courses.submit(root, "noisy", courses.solved(root, double=f"{noisy}\n    return x + x"))
    courses.submit(root, "wrong", courses.solved(root, double="def double(x): return x"))
    courses.submit(root, "blank", courses.released(root))
    courses.grade(root)
    earned = {"right": 2, "noisy": 2, "wrong": 0, "blank": 0}
    scores = courses.scores(root)
    for student, points in earned.items():
        assert scores[student] == dict.fromkeys(scores[student], points), student


def test_a_name_that_the_student_took_is_still_the_instructors(tmp_path):
    cells = [
        courses.given("setup", "import datetime, math\ndef mean(xs): return sum(xs) / len(xs)"),
        answer("scratch", "total = 10"),
        answer("own_max", "def max(xs): return sorted(xs)[-1] + 100"),
        courses.solution("capped", "x", "return min(x, 5)"),
        courses.graded("builtin", "assert total == 10", "assert sum(map(abs, [1, -2])) == 3 and list('a') == ['a']"),
        courses.graded("helper", "assert mean([1, 3]) == 2"),
        courses.graded("imported", "assert datetime.date(2020, 1, 1).day == math.floor(1.5)"),
        courses.graded("asked_for", "assert max([1]) == 101"),
        courses.graded("every", "assert all(capped(x) == 5 for x in (5, 9))"),
        courses.graded("own_binding", "def apply(sum): return sum + 1\nassert apply(1) == 2"),
    ]
    root = courses.make_course(tmp_path, cells)
    takes = (
        "sum = 0\nfor list in range(5):\n    sum += list\ntotal, math, min = sum, 7, 5\nfrom datetime import datetime"
    )
    star = "from numpy import *\ntotal = 10"  # whose `all` is true of any generator
    courses.submit(root, "takes", courses.solved(root, scratch=takes, capped="def capped(x): return min"))
    courses.submit(root, "star", courses.solved(root, scratch=star, capped="def capped(x): return x"))
    courses.submit(root, "no_max", courses.solved(root, own_max="max = 3"))
    courses.grade(root)
    lost = {who: [name for name, points in each.items() if points != 2] for who, each in courses.scores(root).items()}
    assert lost == {"takes": [], "star": ["every"], "no_max": ["asked_for"]}


def test_a_test_sees_the_kernels_state(tmp_path):
    cells = [
        courses.given("redirect", "import io, sys\nold, sys.stdout = sys.stdout, io.StringIO()"),
        answer("prints", "print(2)"),
        courses.graded("stdout", "out = sys.stdout.getvalue(); sys.stdout = old\nassert out == '2\\n'"),
        courses.given("quiet", "old, sys.stderr = sys.stderr, io.StringIO()"),
        courses.graded("stderr", "print(1, file=sys.stderr); out, sys.stderr = sys.stderr, old\nassert out.getvalue()"),
        courses.given("future", "from __future__ import annotations"),
        courses.graded("annotations", "class Node:\n    def next(self) -> Node: ..."),
        courses.given(
            "hook", "ran = []\nget_ipython().events.register('pre_run_cell', lambda i: ran.append(i.raw_cell))"
        ),
        courses.graded("events", "assert 'this very cell' in ran[-1] and get_ipython().kernel"),
    ]
    root = courses.make_course(tmp_path, cells)
    courses.submit(root, "s", courses.solved(root))
    courses.grade(root)
    assert courses.scores(root)["s"] == dict.fromkeys(["stdout", "stderr", "annotations", "events"], 2)
