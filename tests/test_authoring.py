"""Follow docs/authoring.md to the letter."""

import re
import shlex
from pathlib import Path

import pandas as pd
from nbformat.v4 import new_code_cell

from autograder import Exercise
from autograder.judge.scoring import outcomes_of
from autograder.student.checking import examine
from autograder.student.explorers.canvas import Canvas
from autograder.student.spec import dump_specs, load_specs
from tests import courses

GUIDE = (Path(__file__).parents[1] / "docs/authoring.md").read_text()
CREATE, PROVE, GRADE = re.findall(r"```sh\n(.*?)\n```", GUIDE, re.DOTALL)
EXERCISE, *CELLS, EXPLORER = re.findall(r"```python\n(.*?)\n```", GUIDE, re.DOTALL)
TYPES = {"Read-only": {"locked": True}, "Autograded answer": {"solution": True}}


def shell(folder, script):
    return "".join(courses.run(folder, *shlex.split(line)).stdout for line in script.split("\n") if line[:3] != "cd ")


def as_cell(block):
    kind, grade_id, points, source = re.match(r"# (.*?), id (\w+)(?:, (\d+) points)?\n(.*)", block, re.DOTALL).groups()
    flags = TYPES.get(kind) or {"grade": True, "locked": True, "points": int(points)}
    return courses.tagged(new_code_cell(source), grade_id, **flags)


def test_from_an_empty_course_to_a_graded_submission(tmp_path):
    shell(tmp_path, CREATE)
    root = tmp_path / "my-course"
    (root / "exercises/spread.py").write_text(EXERCISE)
    courses.write_source(root, [as_cell(block) for block in CELLS], "week1", "week1")
    (root / "source/week1/pictures.py").write_text(EXPLORER)
    proof = shell(root, PROVE)
    assert "✗" not in proof and "WRONG" not in proof and "mutants lose points" in proof

    mistakes = {
        "sample_variance": "def sample_variance(x):\n    return np.mean((x - x.mean()) ** 2)",
        "die_variance": "die_variance = 35 / 6",
        "doubled": "doubled = 'A'",
    }
    courses.submit(root, "right", courses.solved(root, "week1"), "week1")
    courses.submit(root, "mistaken", courses.solved(root, "week1", **mistakes), "week1")
    shell(root, GRADE)

    assert courses.totals(root) == {"right": 6, "mistaken": 2}
    page = courses.feedback(root, "mistaken", "week1")
    assert "match dividing by n" in page and "2 times the right value" in page and "squared units" in page
    released = "".join(path.read_text() for path in (root / "release").rglob("*") if path.is_file())
    assert "ddof=1" not in released and "2.91" not in released + page and "squared units" not in released


def test_the_guides_explorer_draws():
    exec(EXPLORER, namespace := {})
    frame = Canvas(namespace["estimates"], {"sample_variance": lambda x: x.var(ddof=1)}).frame(n=30)
    assert 0.95 < float(frame.caption.split()[-1].rstrip(".")) < 1.05


def test_pandas_objects_as_arguments_and_values():
    exercise, sales = Exercise("pandas", "Grouping"), pd.DataFrame({"shop": ["a", "b", "a"], "sold": [1, 2, 4]})

    @exercise.reference()
    def by_shop(frame):
        return frame.groupby("shop")["sold"].sum()

    by_shop.examples((sales,))
    by_shop.cases("any")(lambda rng: [(sales.assign(sold=rng.integers(9, size=3)),) for _ in range(3)])
    (spec,) = load_specs(dump_specs([by_shop.public_spec()])).values()
    assert examine(spec, {"by_shop": lambda f: f.pivot_table("sold", "shop", aggfunc="sum")["sold"]}).state == "passed"
    assert by_shop.judge(outcomes_of(by_shop, lambda f: f.groupby("shop")["sold"].mean())).share == 0

    @exercise.value()
    def doubled():
        return sales.assign(sold=sales["sold"] * 2.0)

    assert doubled.judge(outcomes_of(doubled, sales.assign(sold=[2, 4, 8]))).share == 1
    outcomes = outcomes_of(doubled, sales[["sold"]])
    assert "with 3 rows and 2 columns, but" in doubled.explain(doubled.judge(outcomes), outcomes).summary
