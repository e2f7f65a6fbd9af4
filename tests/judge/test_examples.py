"""The example course, released, proved and graded as an instructor would."""

import re
import shutil
from html import unescape
from pathlib import Path

import pytest

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.grading.job import Job
from autograder.integrations.nbgrader.plugin import generate_release
from autograder.verify.claims import verify
from tests import courses
from tests.judge.answers import RIGHT, WRONG

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("examples") / "course")
    generate_release(Course.open(root), "investment")
    classmates = {"model": {}, "other": RIGHT} | {f"wrong{i}": {k: v[i][0] for k, v in WRONG.items()} for i in (0, 1)}
    for student, answers in classmates.items():
        courses.submit(root, student, courses.solved(root, "investment", **answers), "investment")
    courses.grade(root, "investment")
    return root


def test_two_right_styles_earn_everything(root):
    assert [courses.totals(root)[student] for student in ("model", "other")] == [27, 27]


@pytest.mark.parametrize("number", [0, 1])
def test_wrong_answers_lose_points_and_are_told_why(root, number):
    student, wrong = f"wrong{number}", {name: answers[number] for name, answers in WRONG.items()}
    assert courses.scores(root)[student] == {f"{name}_test": points for name, (_, points, _) in wrong.items()}
    page = courses.feedback(root, student, "investment")
    assert page.count('alt="The figure that your code drew" src="data:image/png;base64,iVBOR') == 1
    text = unescape(re.sub(r"</?code>|`", "", page))
    assert [words for _, _, words in wrong.values() if words.replace("`", "") not in text] == []


def test_it_passes_verify(root):
    course = Course.open(root)
    claims = dict(verify(course, Job.of(course, load_assignment(course, "investment")), LocalEngine(warm_sandbox())))
    assert not any(claims.values()), claims
    assert any("once in a million" in claim for claim in claims)


def test_each_recipe_is_short_and_in_the_guide():
    linked = re.findall(r"\(\.\./(examples/exercises/\S+?)\)", (ROOT / "docs/authoring.md").read_text())
    assert sorted(ROOT / path for path in linked) == sorted(ROOT.glob("examples/exercises/*/*.py"))
    assert max(len(re.findall(r"(?m)^.+", (ROOT / path).read_text())) for path in linked) <= 15
