"""A student's view: real JupyterLab and nbgrader's Validate, in an environment without our package."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from autograder.integrations.scaffold import create_course
from tests import courses

RIGHT = (
    "def kalman_step(m, v, q, r, z):\n    k = (v + q) / (v + q + r)\n    return m + k * (z - m), (1 - k) * (v + q), k"
)
WRONG = RIGHT.replace(" + q", "")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A venv with the same libraries as this one, linked in, but for our package and the staff's."""
    home = tmp_path_factory.mktemp("student-venv")
    venv.create(home, symlinks=True)
    packages = next(home.glob("lib/*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search("autograder|scipy|statsmodels|pandas|msgspec|factbook", entry.name):
            (packages / entry.name).symlink_to(entry)
    for name in ("share", "etc"):
        (home / name).symlink_to(Path(sys.prefix) / name)
    assert subprocess.run([home / "bin/python", "-c", "import autograder"], cwd=home, capture_output=True).returncode
    return home / "bin/python"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("course")).root


def fetch(course, tmp_path, assignment, notebook):
    folder = shutil.copytree(course / "release" / assignment, tmp_path / assignment)
    nbformat.write(notebook, folder / f"{assignment}.ipynb")
    return folder


def environment(python, home):
    return {"PATH": f"{python.parent}{os.pathsep}{os.defpath}", "HOME": str(home)} | {
        name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")
    }


@pytest.fixture
def lab(python, tmp_path):
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen([python, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment(python, tmp_path))
    try:
        deadline = time.monotonic() + 90
        while not (found := list(tmp_path.rglob("jpserver-*-open.html"))) and time.monotonic() < deadline:
            time.sleep(0.2)
        address = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())["url"]
        yield lambda path: f"{address}lab/tree/{path}?token={token}"
    finally:
        server.terminate()
        server.wait()


def test_a_wrong_answer_is_diagnosed_fixed_and_explored(chromium, course, lab, tmp_path):
    notebook = courses.released(course, "time-series")
    courses.cell_of(notebook, "kalman_step").source = WRONG
    fetch(course, tmp_path, "time-series", notebook)
    page = chromium.new_page(viewport={"width": 1300, "height": 1000})
    page.set_default_timeout(90_000)
    expect.set_options(timeout=90_000)
    page.goto(lab("time-series/time-series.ipynb"))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'")

    page.add_style_tag(content=".Toastify { display: none }")  # Lab's offer of news would cover the screenshots

    def go_to(grade_id):
        index = notebook.cells.index(courses.cell_of(notebook, grade_id))
        script = (
            "i => { const n = jupyterapp.shell.currentWidget.content; n.activeCellIndex = i; return n.scrollToItem(i) }"
        )
        page.evaluate(script, index)
        return page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def run(*grade_ids):
        for grade_id in grade_ids:
            cell = go_to(grade_id)
            page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        return cell

    check = run("setup", "kalman_step", "kalman_step_test")
    expect(check).to_contain_text("without first adding the process noise")
    expect(check.get_by_text("Hint 2 of")).to_be_hidden()
    check.get_by_text("Hint 1 of").click()
    expect(check.get_by_text("Hint 2 of")).to_be_visible()
    check.screenshot(path=tmp_path / "check.png")

    go_to("kalman_step").locator(".cm-content").fill(RIGHT)
    expect(run("kalman_step", "kalman_step_test")).to_contain_text("Hidden cases remain")

    explorer = run("explore_kalman_step")
    picture = explorer.locator("img.widget-image")
    expect(explorer).to_contain_text("with gain 0.71")
    before = picture.screenshot()
    explorer.screenshot(path=tmp_path / "explorer.png")
    explorer.get_by_role("slider").last.press("End")
    expect(explorer).to_contain_text("with gain 0.20")
    assert picture.screenshot() != before


def test_validate_fails_while_a_public_check_does(python, course, tmp_path):
    def validate(answer):
        notebook = courses.solved(course, "time-series", kalman_step=answer)
        folder = fetch(course, tmp_path / str(len(answer)), "time-series", notebook)
        command = [python, "-m", "nbgrader", "validate", "time-series.ipynb"]
        return subprocess.run(
            command, cwd=folder, env=environment(python, tmp_path), capture_output=True, text=True
        ).stdout

    failed = validate(WRONG)
    assert "VALIDATION FAILED ON 1 CELL" in failed and "Your values match a filter" in failed
    assert "Success" in validate(RIGHT)


@pytest.mark.parametrize("assignment", ["probability", "information", "language-models", "time-series", "decisions"])
def test_a_solved_release_runs_from_top_to_bottom(python, course, tmp_path, assignment):
    folder = fetch(course, tmp_path, assignment, courses.solved(course, assignment))
    options = ["--to=notebook", "--execute", "--stdout", "--ExecutePreprocessor.skip_cells_with_tag=none"]
    command = [python, "-m", "nbconvert", *options, f"{assignment}.ipynb"]
    done = subprocess.run(command, cwd=folder, env=environment(python, tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r'"(\d+) of \1 done', done.stdout) and "Once you have written" not in done.stdout
