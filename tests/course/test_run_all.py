"""Run All in JupyterLab on each release, untouched and solved, in an environment without our package."""

import re

from tests import courses
from tests.student.test_lab import Student, course, fetch, lab, python  # noqa: F401

OPEN = """async path => {
    const panel = await jupyterapp.commands.execute('docmanager:open', {path});
    await panel.context.ready;
    await panel.sessionContext.ready;
    jupyterapp.shell.activateById(panel.id);
    window.panel = panel;
}"""
RUN_ALL = """async () => {
    await jupyterapp.commands.execute('notebook:run-all-cells');
    const cells = panel.content.model.toJSON().cells.filter(cell => cell.cell_type == 'code');
    await panel.sessionContext.shutdown();
    return cells;
}"""


def test_run_all_reaches_the_end_of_every_release(chromium, course, lab, tmp_path):  # noqa: F811
    paths = {}
    for assignment in sorted(folder.name for folder in (course / "release").iterdir()):
        for state in (courses.released, courses.solved):
            folder = fetch(course, tmp_path / state.__name__, assignment, state(course, assignment))
            paths[f"{folder.relative_to(tmp_path)}/{assignment}.ipynb"] = state
    assert len(paths) == 12
    page = Student(chromium, lab(next(iter(paths))), None).page
    for path, state in paths.items():
        page.evaluate(OPEN, path)
        page.wait_for_function(
            "jupyterapp.shell.currentWidget == panel && panel.sessionContext.kernelDisplayStatus == 'idle'"
        )
        cells = page.evaluate(RUN_ALL)
        outputs = [output for cell in cells for output in cell["outputs"]]
        assert all(cell["execution_count"] for cell in cells), path
        assert [each for each in outputs if each["output_type"] == "error" or each.get("name") == "stderr"] == [], path
        done, asked = re.search(r"(\d+) of (\d+) done", str(cells[-1]["outputs"])).groups()
        if state is courses.solved:
            assert done == asked and not re.search("waiting for|Once you have written", str(outputs)), path
        else:
            assert done == "0", path
