"""An author's own formula and derivation, from the exercise file to the feedback page."""

import pytest
from nbformat.v4 import new_code_cell

from autograder import Exercise, score
from autograder.judge.errors import ExerciseError
from tests import courses

EXERCISE = """
from autograder import Exercise

mle = Exercise("mle", "A coin")
COIN = {"p": (0, 1), "k": (1, 9), "n": (10, 30)}
mle.formula("slope", "k/p - (n-k)/(1-p)", symbols=COIN)
steps = mle.derivation("peak", symbols=COIN, start="k*log(p) + (n-k)*log(1-p)")
steps.derivative("slope", "k/p - (n-k)/(1-p)", by="p")
steps.solve("solve", "k/n", unknown="p")
"""
MODELS = {"slope": r'r"\frac{k - np}{p(1-p)}"', "peak": 'r"""\nslope:\nk/p - (n-k)/(1-p)\nsolve:\np = k/n\n"""'}
ANSWERS = {
    "right": {},
    "unprefixed": {"slope": r'slope = "\frac{k}{p} - \frac{n-k}{1-p}"'},
    "symbolic": {"slope": 'import sympy\np, k, n = sympy.symbols("p k n")\nslope = (k - n*p) / (p - p**2)'},
    "slipped": {
        "slope": 'slope = "(n-k)/(1-p) - k/p"',
        "peak": 'peak = ["slope: k/p - n/(1-p)", "solve: p = k/(n+k)"]',
    },
    "unread": {"slope": 'slope = "k/q"', "peak": 'peak = "slope: see my paper"'},
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "exercises").mkdir()
    (root / "exercises" / "mle.py").write_text(EXERCISE)
    cells = [courses.given("setup", "from autograder.student import check")]
    for name, model in (MODELS | {"pattern": r'r"\d+"'}).items():
        source = f"### BEGIN SOLUTION\n{name} = {model}\n### END SOLUTION"
        cells.append(courses.tagged(new_code_cell(source), name, solution=True))
        if name in MODELS:
            hidden = f'from autograder import score\nscore("{name}")'
            cells.append(courses.graded(f"{name}_test", f'check("{name}")', hidden))
    courses.make_course(root, cells, courses.PLUGIN)
    for student, answers in ANSWERS.items():
        courses.submit(root, student, courses.solved(root, **answers))
    courses.submit(root, "blank", courses.released(root))
    courses.grade(root)
    return root


def test_students_get_a_blank_with_the_labels_and_no_answer(root):
    stubs = [courses.cell_of(courses.released(root), name).source for name in ("slope", "peak", "pattern")]
    assert stubs[0].startswith('slope = r""') and stubs[1].endswith('peak = r"""\nslope:\n\nsolve:\n\n"""')
    assert "NotImplementedError" in stubs[2]  # another raw string is cleared as nbgrader clears it
    files = [path.read_text() for path in (root / "release").rglob("*") if path.suffix in (".json", ".ipynb")]
    assert len(files) > 1 and not any(secret in text for text in files for secret in ("k/p", "k/n", "k - np"))


def test_each_answer_gets_its_points_or_a_marker(root):
    points = {student: (each["slope_test"], each["peak_test"]) for student, each in courses.scores(root).items()}
    assert points == dict.fromkeys(ANSWERS, (2, 2)) | {"slipped": (0, 1), "unread": (None, None), "blank": (0, 0)}


def test_feedback_typesets_the_answer_and_names_the_line(root):
    courses.run(root, "nbgrader", "generate_feedback", "hw")
    page = courses.feedback(root, "slipped")
    for words in ("wrong sign", "Line 1 does not follow", "keep the points for <code>solve</code>", "<mfrac>"):
        assert words in page
    assert "not marked yet" in courses.feedback(root, "unread")


def test_score_under_stock_nbgrader_gives_points_or_asks_for_a_person(root, monkeypatch):
    monkeypatch.chdir(root / "source" / "hw")
    assert eval('score("peak")', {"score": score, "peak": "slope: k/p - n/(1-p)\nsolve: p = k/(n+k)"}) == 1
    with pytest.raises(ExerciseError, match="a person must mark it"):
        eval('score("slope")', {"score": score, "slope": "k/q"})


X = {"x": (0, 1)}


@pytest.mark.parametrize(
    ("declare", "said"),
    [
        (lambda e: e.formula("f", "x + y", X), "`y` is not a symbol"),
        (lambda e: e.formula("f", "1/2x", X), "Add brackets"),
        (lambda e: e.formula("f", "x", {"x": (1, 0)}), "needs finite"),
        (lambda e: e.formula("f", "x_1", {"x[n]": (0, 1), "n": range(2, 4)}), "declared before"),
        (lambda e: e.formula("f", "x", X, form="pretty"), "no form 'pretty'"),
        (lambda e: e.formula("f", "x*(x+1)", X, form="expanded"), "not in the form"),
        (lambda e: e.derivation("d", X).derivative("a", "1", by="x"), "no line to work from"),
        (lambda e: e.derivation("d", X, start="x*(x+1)").equal("a", "x^2 + x"), "Copying the line before"),
        (lambda e: e.derivation("d", X, start="x").derivative("a", "1", by="x", after="b"), "earlier step"),
    ],
)
def test_an_authors_mistake_is_named_with_its_line(declare, said):
    with pytest.raises(ExerciseError, match=rf"test_in_a_course.py, line \d+: .*{said}"):
        declare(Exercise("e", "E"))


def test_verify_finds_a_wrong_checkpoint_a_free_result_and_a_range_that_is_too_wide():
    exercise = Exercise("e", "E")
    wrong = exercise.derivation("a", X, start="x^3").derivative("slope", "2*x^2", by="x")
    free = exercise.derivation("b", X, start="x*(x+1)", stated="x^2 + x").equal("open", "x^2 + x", form="expanded")
    wide = exercise.formula("c", "log(x)", {"x": (-1, 1)})
    for part, said in ((wrong, "does not follow"), (free, "earns points"), (wide, "has no value")):
        assert said in next(part.audit())
