"""Through the real sandbox, in a course where two files both declare `q1` and a third is broken."""

import pytest

from autograder.judge.errors import ExerciseError
from tests import courses

SETUP = "import math, datetime as dt, numpy as np, pandas as pd"
GAPS = "[pd.DataFrame({'city': pd.Series(['a'] * n + [None], dtype=object)}) for n in (1, 2, 3)]"
DATES = "[pd.DataFrame({'when': pd.to_datetime([f'2026-0{n}-05', '2026-11-30'])}) for n in (1, 2, 3)]"
PAIRS = "[pd.DataFrame({'a': list('xxy'), 'b': [1, n, 1], 'n': [n, 2, 3]}) for n in (2, 3, 4)]"

# The arguments, the reference, another right answer and a wrong one.
TASKS = [
    (
        "[{1: .2, 2: .8}, {3: .9, 4: .1}, {5: .1, 6: .9}]",
        "max(v, key=v.get)",
        "sorted(v, key=v.get)[-1]",
        "str(max(v, key=v.get))",
    ),
    ("[25, 30, 40]", "math.factorial(v)", "math.prod(range(1, v + 1))", "math.factorial(v) + 1"),
    (GAPS, "v.fillna('unknown')", "v.where(v.notna(), 'unknown')", "v"),
    (DATES, "v['when'].dt.month", "v['when'].map(lambda t: t.month)", "v['when'].dt.day"),
    (DATES, "v['when'].max() - v['when'].min()", "v['when'].diff()[1].to_pytimedelta()", "v['when'].diff()[1].days"),
    ("[[1, 2, 0], [3, 0, 1], [0, 1, 5]]", "np.fft.fft(v)", "list(np.fft.ifft(v).conj() * 3)", "np.fft.ifft(v) * 3"),
    (
        "['é', 'ab', 'ü']",
        "{(v, len(v)): {v.encode()}}",
        "{(v, len(v)): frozenset([bytes(v, 'utf8')])}",
        "{(v, len(v)): {v}}",
    ),
    (PAIRS, "v.groupby(['a', 'b']).n.sum()", "v.set_index(['a', 'b']).n", "v.set_index(['b', 'a']).n"),
]


def exercise_file(tasks):
    text = f"{SETUP}\nfrom autograder import Exercise\nex = Exercise('e', title='E')\n"
    for number, (arguments, reference, *_) in enumerate(tasks, 1):
        text += f"@ex.reference()\ndef q{number}(v): return {reference}\nq{number}.examples(({arguments}[0],))\n"
        text += f"q{number}.cases('some')(lambda rng: [(v,) for v in {arguments}[1:]])\n"
    return text


def test_right_answers_earn_everything_and_wrong_ones_nothing(tmp_path):
    (tmp_path / "exercises").mkdir()
    (tmp_path / "exercises/hw.py").write_text(exercise_file(TASKS))
    (tmp_path / "exercises/exam.py").write_text(exercise_file([("[1, 2, 3]", "-v")]))
    (tmp_path / "exercises/week9_draft.py").write_text("import not_installed_yet\n")
    cells = [courses.given("setup", SETUP)]
    for number, task in enumerate(TASKS, 1):
        cells.append(courses.solution(f"q{number}", "v", f"return {task[1]}"))
        cells.append(courses.graded(f"t{number}", "", f"from autograder import score\nscore(q{number})"))
    root = courses.make_course(tmp_path, cells, courses.PLUGIN)
    for student, column in (("right", 2), ("wrong", 3)):
        answers = {f"q{n}": f"def q{n}(v): return {task[column]}" for n, task in enumerate(TASKS, 1)}
        courses.submit(root, student, courses.solved(root, **answers))
    courses.grade(root)
    found = courses.scores(root)
    assert (list(found["right"].values()), list(found["wrong"].values())) == ([2] * len(TASKS), [0] * len(TASKS))


def test_what_cannot_be_decided_goes_to_a_person_and_what_cannot_be_carried_stops_grading(tmp_path):
    (path := tmp_path / "exercises/hw.py").parent.mkdir()
    text = exercise_file([("[[3, 1], [1, 5], [9, 2, 4]]", "int(v.argmax())")])
    path.write_text(text.replace("reference()", "reference(compare=lambda got, expected, v: v[got] == v.max())"))
    cells = [courses.solution("q1", "v", "return v.argmax()")]
    cells.append(courses.graded("t", "", "from autograder import score\nscore(q1)"))
    root = courses.make_course(tmp_path, cells, courses.PLUGIN)
    courses.submit(root, "s", courses.solved(root, q1="def q1(v): return 99"))
    courses.grade(root)
    assert (courses.scores(root), courses.scores(root, "needs_manual_grade")) == ({"s": {"t": None}}, {"s": {"t": 1}})

    path.write_text(text.replace("int(v.argmax())", "object()"))
    with pytest.raises(ExerciseError, match=r"hw\.py, line 4: The reference q1 gives an object of type object"):
        courses.grade(root)
    assert courses.scores(root) == {"s": {"t": None}}
