"""Grade one submission: its files in, its result and its autograded notebooks out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from autograder.course.assignment import SourceNotebook
from autograder.course.code import imported_modules
from autograder.course.files import SECRET
from autograder.gradebook.results import NotebookResult, Result
from autograder.grading.autograded import autograded_notebook
from autograder.grading.explaining import SecondRun
from autograder.grading.job import Job
from autograder.grading.running import Run
from autograder.grading.scoring import Sitting
from autograder.sandbox.pool import Sandbox
from autograder.student.diagnosis import Finding
from autograder.submissions.cells import Cell
from autograder.submissions.reading import find_notebooks, is_notebook, working_files
from autograder.submissions.repair.rebuild import Repaired, repair

# Slow libraries that students add for themselves. Only these may be imported, unconfined, on a student's word.
_COMMON = {"pandas", "matplotlib.pyplot", "sympy", "statsmodels.api", "statsmodels.tsa.stattools"}
_COMMON |= {f"scipy.{name}" for name in ("stats", "special", "linalg", "optimize", "signal", "integrate")}


@dataclass
class Graded:
    result: Result
    files: dict[str, bytes]  # the contents of its autograded folder, less the instructor's own files


def grade_submission(job: Job, sandbox: Sandbox, submitted: Mapping[str, bytes]) -> Graded:
    found = find_notebooks(job.assignment, submitted)
    notes: list[str] = []
    files = working_files(job.assignment, submitted, [name for name, _ in found.values()], notes)
    next(iter(found.values()))[1].add_notes(notes)
    given = job.assignment.given.keys()
    graded = Graded(Result(), {name: files[name] for name in files.keys() - given if not is_notebook(name)})
    files.pop(SECRET, None)
    for sitting in sit_all(job, sandbox, {name: repaired for name, (_, repaired) in found.items()}, files):
        name = sitting.source_notebook.name
        if name in found:
            graded.result.notebooks.append(replace(sitting.result(), file=found[name][0]))
            graded.files[f"{name}.ipynb"] = autograded_notebook(sitting, job.show_model_answers)
        else:
            graded.result.notebooks.append(_not_handed_in(sitting))
    return graded


def sit_all(
    job: Job, sandbox: Sandbox, notebooks: Mapping[str, Repaired], files: Mapping[str, bytes], explain: bool = True
) -> list[Sitting]:
    """Run each notebook in turn. As under nbgrader, a later one sees the files that an earlier one wrote."""
    students_files = [name for name in files.keys() - job.assignment.given.keys() if name.endswith(".py")]
    untouched = current = {**files, **job.kit_data}
    sittings = []
    for source_notebook in job.assignment.notebooks:
        if source_notebook.name not in notebooks:
            sittings.append(Sitting(job, source_notebook, repair(source_notebook.slots, [])))
            continue
        repaired = notebooks[source_notebook.name]
        code = "\n".join(cell.source for cell in repaired.cells if cell.kind == "code")
        modules = job.modules + [module for module in imported_modules(code) if module in _COMMON]
        budget = job.cell_seconds * (10 + 2 * sum(slot.kind == "code" for slot in source_notebook.slots))
        new_run = partial(Run, sandbox, job.policy, budget=budget, modules=modules, students_files=students_files)
        more = source_notebook is not job.assignment.notebooks[-1]
        sitting, run = _best_version(job, source_notebook, repaired, partial(new_run, current, keep_files=more))
        sittings.append(sitting)
        current = dict(run.files_left)
        if explain:  # from the files as handed in: the scoring run may have written hidden inputs to disk
            SecondRun(sitting).explain(new_run(untouched))
    return sittings


def _best_version(
    job: Job, source_notebook: SourceNotebook, repaired: Repaired, new_run: Callable[[], Run]
) -> tuple[Sitting, Run]:
    """A repair is a guess, so it must never cost points that the notebook earns as the student left it."""
    tried = []
    for version in filter(None, (repaired, repaired.literal)):
        sitting, run = Sitting(job, source_notebook, version), new_run()
        sitting.score(run)
        tried.append((sitting, run))
        if all(sitting.items[cell].status == "correct" for cell, _ in sitting.tests()):
            break
    return max(tried, key=lambda attempt: attempt[0].points)


def notebook_with(source_notebook: SourceNotebook, answers: Mapping[int, str]) -> Repaired:
    """The instructor's notebook with these answers in it, by slot, and the rest left blank."""
    cells = [
        Cell(
            slot.kind, answers.get(index, slot.source), slot=index, blank=slot.role == "answer" and index not in answers
        )
        for index, slot in enumerate(source_notebook.slots)
    ]
    return Repaired(cells)


def model_answers(source_notebook: SourceNotebook) -> dict[int, str]:
    return {index: slot.model for index, slot in enumerate(source_notebook.slots) if slot.role == "answer"}


def _not_handed_in(sitting: Sitting) -> NotebookResult:
    result = sitting.result()
    for item in result.items:
        item.points, item.status = 0.0, "not_attempted"
        item.finding = Finding(f"{result.name}.ipynb was not handed in.")
    result.repairs = [f"{result.name}.ipynb was not handed in, and scores 0."]
    return result
