"""nbgrader's own commands and formgrader's buttons, with our one line in the configuration."""

import asyncio
import shutil

import pytest
from nbgrader.apps import NbGraderAPI

from autograder.course.course import Course
from tests import courses


@pytest.fixture
def root(tmp_path):
    cells = [*courses.plain_cells(), courses.written("essay", "Model: use Bayes.")]
    root = courses.make_course(tmp_path / "course", cells, config=courses.PLUGIN)
    courses.enrol(root, 2, seed=1)
    courses.submit(
        root, "renamed", courses.solved(root, essay="<script>alert(1)</script> $a<b$"), name="Sheet (1).ipynb"
    )
    return root


def test_the_commands_give_our_scores_and_our_page(root, tmp_path):
    twin = shutil.copytree(root, tmp_path / "twin")
    courses.grade(twin)
    courses.run(root, "nbgrader", "autograde", "hw")
    assert courses.scores(root) == courses.scores(twin) and courses.totals(root)["renamed"] == 8
    page = courses.feedback(root, "s0000")
    shutil.rmtree(root / "feedback")
    courses.run(root, "nbgrader", "generate_feedback", "hw")
    assert courses.feedback(root, "s0000") == page


def test_the_buttons_work_inside_a_servers_event_loop(root):
    course = Course.open(root)

    async def click():
        api = NbGraderAPI(course.directory, config=course.config)
        return api.autograde("hw", "renamed"), api.generate_feedback("hw", "renamed")

    assert [each["success"] for each in asyncio.run(click())] == [True, True]
    assert courses.totals(root) == {"renamed": 8}
    marked = (root / "autograded/renamed/hw/sheet.ipynb").read_text()
    assert "<script" not in marked and "use Bayes" not in marked + courses.feedback(root, "renamed")


def test_model_answers_stay_out_where_stock_feedback_would_show_them(root):
    (root / "nbgrader_config.py").write_text("")
    courses.grade(root)
    assert "use Bayes" not in (root / "autograded/renamed/hw/sheet.ipynb").read_text()


def test_a_mistake_in_the_settings_stops_nbgrader_with_file_and_line(root):
    (root / "course_config.py").write_text("timezone = 'UTC'\nmemory_md = 100\n")
    done = courses.run(root, "nbgrader", "autograde", "hw", check=False)
    assert done.returncode == 1 and "course_config.py, line 2" in done.stderr and "'memory_mb'" in done.stderr
    assert not (root / "autograded").exists()
