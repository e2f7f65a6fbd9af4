"""The instructor's own solution, graded like a submission. It shows which tests can be trusted on this machine."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from autograder.course.errors import CourseError
from autograder.grading.doubts import ModelMisses, miss_of
from autograder.grading.drawing import Painter, sending_figures
from autograder.grading.job import Job
from autograder.grading.notebook import model_notebooks
from autograder.grading.scoring import Scored
from autograder.grading.submission import score_notebooks, workspace_for
from autograder.sandbox.pool import Sandbox
from autograder.submissions.cells import Cell

_OUT_OF_REACH = (OSError, ImportError)


@dataclass(frozen=True)
class ModelRun:
    misses: ModelMisses
    warnings: list[str]  # one for each miss, with its first cause


def model_run(job: Job, sandbox: Sandbox) -> ModelRun:
    """Made once for each job and on each machine, since a package or a data file may have gone since the last."""
    run: ModelRun = job.shared.model.get(None, lambda: _run(job, sandbox))
    return run


def _scored(job: Job, sandbox: Sandbox, sends_figures: bool) -> list[Scored]:
    files = job.assignment.files
    notebooks = list(score_notebooks(job, sandbox, model_notebooks(job.assignment), files, sends_figures))
    for scored in notebooks:  # a figure that cannot be drawn may be why a test fails
        painter = Painter(job, workspace_for(job, sandbox, scored.notebook, files), scored.run.pictures)
        painter.with_pictures(scored.run.results, for_student=False)
    return notebooks


def _run(job: Job, sandbox: Sandbox) -> ModelRun:
    notebooks = sending_figures(partial(_scored, job, sandbox))
    missed = [(scored, test) for scored in notebooks for test in scored.missed]
    if missed and _nobody_can_pass(notebooks):
        scored, test = missed[0]
        raise CourseError(
            f"Nobody was graded, because no test of your own {scored.notebook.name}.ipynb can run in the sandbox. "
            f"The first cause is {_first_cause(scored, test)}. It has its kernel's packages, the assignment's files "
            "and the folders in `readable` in course_config.py, by absolute path. It has no network."
        )
    misses = {(scored.notebook.name, scored.items[test].cell): miss_of(scored, test) for scored, test in missed}
    return ModelRun(misses, [_warning(scored, test) for scored, test in missed])


def _nobody_can_pass(notebooks: Sequence[Scored]) -> bool:
    """Whether every test fails for want of something that the instructor's own cells ask for, whatever the answer."""
    tests = [(scored, test) for scored in notebooks for test in scored.notebook.tests]
    return all(test in scored.missed and _lacks_something(scored, test) for scored, test in tests)


def _lacks_something(scored: Scored, test: Cell) -> bool:
    cell = scored.run.failed_cell(test) or test
    slot, error = scored.notebook.slot(cell), scored.run.results[cell].cause
    if not error or (slot and slot.role == "answer"):
        return False
    return bool(error.refused) or issubclass(getattr(builtins, error.type, object), _OUT_OF_REACH)


def _warning(scored: Scored, test: Cell) -> str:
    item = scored.items[test]
    where = f"{scored.notebook.name}.ipynb, cell {item.cell}"
    return (
        f"Your own solution gets {item.points or 0:g} of {item.max_points:g} in {where} ({_first_cause(scored, test)})."
    )


def _first_cause(scored: Scored, test: Cell) -> str:
    cell = scored.run.failed_cell(test) or test
    slot, error = scored.notebook.slot(cell), scored.run.results[cell].cause
    cause = f"{error.type}: {error.message}".removesuffix(": ") if error else scored.items[test].status
    name = (slot and slot.grade_id) or f"number {scored.notebook.cells.index(cell) + 1}"
    return cause if cell is test else f"{cause}, in cell {name}"
