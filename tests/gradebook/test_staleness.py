"""A score is stale only if the content that it came from has changed."""

import hashlib
import os
import shutil

import pytest
from nbformat.v4 import new_markdown_cell

from autograder.course.course import Course
from autograder.grading import digests, job
from autograder.grading.classroom import Options
from autograder.grading.engine import LocalEngine
from autograder.integrations import pipeline
from autograder.sandbox.pool import Sandbox
from tests import courses
from tests.gradebook.books import exported_totals

TRIPLE = courses.solution("triple", "x", "return 3 * x")


def one_student(root, test="assert triple(2) == 6", **options):
    courses.make_course(root, [new_markdown_cell("Tripel it."), TRIPLE, courses.graded("t", test)], **options)
    courses.submit(root, "ada", courses.solved(root))
    assert courses.grade(root).graded == ["ada"]
    return root


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    return one_student(tmp_path_factory.mktemp("graded"))


@pytest.fixture
def root(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course", copy_function=shutil.copyfile)


@pytest.fixture
def trusting_cache(monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_NS", -1)


def rewrite(path, old, new):
    """In place, with the same size and time."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_copy_with_new_times_and_modes_is_current(root):
    (root / "submitted/ada/hw/sheet.ipynb").chmod(0o600)
    (root / ".autograder/work-hw.digests").write_text("not a cache")
    assert exported_totals(root) == {"ada": "2.00"}
    assert courses.grade(root).unchanged == ["ada"]


@pytest.mark.parametrize(("folder", "old", "new"), [("submitted/ada", "3 * x", "4 * x"), ("source", "== 6", "== 7")])
def test_changed_work_or_tests_are_stale_whatever_their_times(root, trusting_cache, folder, old, new):
    courses.grade(root)
    rewrite(root / folder / "hw/sheet.ipynb", old, new)
    assert exported_totals(root) == {"ada": ""}
    assert courses.grade(root).moved == {"ada": (2, 0)}


def test_corrected_prose_leaves_the_score_standing_and_reaches_the_marker(root):
    rewrite(root / "source/hw/sheet.ipynb", "Tripel", "Triple")
    assert exported_totals(root) == {"ada": "2.00"}
    assert courses.grade(root).graded == ["ada"]


def test_after_an_upgrade_the_score_stands_until_the_next_run_regrades(root, monkeypatch):
    monkeypatch.setattr(job, "engine_digest", lambda: "a later release")
    assert exported_totals(root) == {"ada": "2.00"}
    assert courses.grade(root).graded == ["ada"] and courses.grade(root).unchanged == ["ada"]


def test_readable_data_counts_by_content_and_is_not_read_twice(tmp_path, trusting_cache, monkeypatch):
    (key := tmp_path / "data/keys/key.txt").parent.mkdir(parents=True)
    key.write_text("6")
    (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    test, settings = f"assert triple(2) == int(open({str(key)!r}).read())", f"readable = ['{tmp_path}/data']"
    root = one_student(tmp_path / "course", test, settings=settings)
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert courses.grade(root).unchanged == ["ada"]
    key.touch()
    assert exported_totals(root) == {"ada": "2.00"}
    rewrite(key, "6", "7")
    assert exported_totals(root) == {"ada": ""}
    assert courses.grade(root).graded == ["ada"]


EXERCISE = """
from pathlib import Path
from autograder import Exercise

ex = Exercise("tripling", "Tripling")

@ex.reference()
def triple(x):
    return x * int(Path(__file__).with_name("factor.txt").read_text())

triple.examples((1,))

@triple.cases("several")
def several(rng):
    yield from [(2,), (5,), (9,)]
"""


def test_an_exercise_and_its_data_count_and_other_exercises_do_not(tmp_path):
    (own := tmp_path / "exercises").mkdir()
    (own / "tripling.py").write_text(EXERCISE)
    (own / "factor.txt").write_text("3")
    root = one_student(tmp_path, "from autograder import score\nscore(triple)")
    (own / "next_week.py").write_text("DRAFT = True")
    (own / "next_week.csv").write_text("1,2")
    assert exported_totals(root) == {"ada": "2.00"}
    for name, old, new in [("factor.txt", "3", "4"), ("tripling.py", "(9,)", "(8,)")]:
        rewrite(own / name, old, new)
        assert exported_totals(root) == {"ada": ""}
        rewrite(own / name, new, old)
        assert exported_totals(root) == {"ada": "2.00"}


def test_only_imported_libraries_and_what_they_require_count(tmp_path, monkeypatch):
    def install(name, version, requires=""):
        for earlier in site.glob(f"{name}-*"):
            shutil.rmtree(earlier)
        (info := site / f"{name}-{version}.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requires}")
        (info / "RECORD").write_text(f"{name}.py,,\n")
        (site / f"{name}.py").write_text("THREE = 3")

    def grade():
        with Sandbox() as sandbox:
            return pipeline.grade(Course.open(root), "hw", Options(), LocalEngine(sandbox))

    monkeypatch.setenv("PYTHONPATH", str(site := tmp_path / "site"))
    install("teachers", "1.0", "Requires-Dist: beneath>=1\nRequires-Dist: unrelated; extra == 'all'\n")
    for name in ("beneath", "pupils"):
        install(name, "1.0")
    (site / "loose.py").write_text("THREE = 3")
    root = courses.make_course(
        tmp_path / "course", [TRIPLE, courses.graded("t", "import teachers\nassert triple(1) == 3")]
    )
    courses.submit(root, "plain", courses.solved(root))
    for name in ("pupils", "loose"):
        courses.submit(
            root, name, courses.solved(root, triple=f"from {name} import THREE\ntriple = lambda x: THREE * x")
        )
    grade()

    def stale():
        return {student for student, total in exported_totals(root).items() if total != "2.00"}

    install("unrelated", "1.0")
    assert stale() == set()
    install("pupils", "1.1")
    assert stale() == {"pupils"}
    rewrite(site / "loose.py", "THREE = 3", "THREE=3.0")
    assert stale() == {"pupils", "loose"} and grade().unchanged == ["plain"]
    install("beneath", "2.0")
    assert stale() == {"plain", "pupils", "loose"}


TEMPLATES = """
python3:
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} != "not {{value}}"'
  success: "print('Success!')"
  templates:
    default:
      - test: "{{snippet}}"
        fail: "wrong"
"""


def test_an_autotest_that_comes_out_differently_each_time_is_not_a_change(tmp_path):
    (tmp_path / "autotests.yml").write_text(TEMPLATES)
    root = one_student(tmp_path, "import uuid\n### AUTOTEST uuid.uuid4().hex")
    assert "AUTOTEST" not in (root / "autograded/ada/hw/sheet.ipynb").read_text()
    assert courses.grade(root).unchanged == ["ada"]
    rewrite(root / "autotests.yml", "!=", "==")
    assert exported_totals(root) == {"ada": ""}
