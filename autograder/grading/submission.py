"""Grade one submission: its files in, its result and its autograded notebooks out.

It flows once through read, repair, run, score, explain and draw. Each stage takes a value and returns a new one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as replace_field
from functools import partial

from msgspec.structs import replace

from autograder.course.code import draws_figures, imported_modules, preloadable, written_files
from autograder.course.files import SECRET, is_notebook
from autograder.gradebook.results import Result
from autograder.grading.autograded import autograded_notebook
from autograder.grading.doubts import ModelMisses, with_doubts
from autograder.grading.drawing import Painter, sending_figures
from autograder.grading.explaining import explain, passed_over, tests_to_explain
from autograder.grading.fit_to_show import note_open_results
from autograder.grading.hidden_run import HiddenRun, run_hidden
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.open_run import run_open, untainted
from autograder.grading.running import Workspace
from autograder.grading.scoring import Scored, not_handed_in, score
from autograder.grading.shown import Shown, ShownWork, marked_cells, set_apart, shown_work
from autograder.sandbox.figures import SENDING
from autograder.sandbox.pool import Sandbox
from autograder.submissions.finding import find_notebooks
from autograder.submissions.working import own_modules, working_files

# Slow libraries that students add for themselves. Only these may be imported, unconfined, on a student's word.
_COMMON = {"pandas", "matplotlib.pyplot", "seaborn", "sympy", "statsmodels.api", "statsmodels.tsa.stattools"}
_COMMON |= {f"scipy.{name}" for name in ("stats", "special", "linalg", "optimize", "signal", "integrate")}


@dataclass
class Graded:
    result: Result
    files: dict[str, bytes]  # the contents of its autograded folder, less the instructor's own files


def grade_submission(
    job: Job, sandbox: Sandbox, submitted: Mapping[str, bytes], model_misses: Callable[[], ModelMisses] = dict
) -> Graded:
    return sending_figures(partial(_grade, job, sandbox, submitted, model_misses))


def _grade(
    job: Job,
    sandbox: Sandbox,
    submitted: Mapping[str, bytes],
    model_misses: Callable[[], ModelMisses],
    sends_figures: bool,
) -> Graded:
    sources = job.assignment.notebooks
    found = find_notebooks(job.assignment, submitted)
    files = working_files(job.assignment, submitted, [name for name, _ in found.values()])
    kept = {name: files[name] for name in files.keys() - job.assignment.given.keys() if not is_notebook(name)}
    files.pop(SECRET, None)
    notebooks = [Notebook(source, found[source.name][1]) for source in sources if source.name in found]
    results = {each.name: not_handed_in(job, Notebook.answered(each, {})) for each in sources if each.name not in found}
    files = _with_notebooks(files, notebooks)
    runs: list[tuple[HiddenRun, Workspace]] = []
    work: ShownWork = {}
    for scored in score_notebooks(job, sandbox, notebooks, files, sends_figures):
        workspace = workspace_for(job, sandbox, scored.notebook, files, sends_figures)
        runs.append((scored.run, workspace))
        painter = Painter(job, workspace, scored.run.pictures)
        explained, work[scored.notebook.name] = _for_the_student(job, with_doubts(scored, model_misses), runs, painter)
        name, result = scored.notebook.name, explained.result()
        repairs = [*result.repairs, *passed_over(scored.run)]
        results[name] = replace(result, file=found[name][0], repairs=repairs)
        drawn = painter.with_pictures(scored.run.results, for_student=False)
        kept[f"{name}.ipynb"] = autograded_notebook(explained, drawn)
    whole, apart = set_apart(Result([results[source.name] for source in sources]), work)
    return Graded(whole, kept | apart)


def _for_the_student(
    job: Job, scored: Scored, runs: Sequence[tuple[HiddenRun, Workspace]], painter: Painter
) -> tuple[Scored, dict[str, Shown]]:
    """The words for lost points and the work to show, from one open run at most."""
    marked = [cell for cells in marked_cells(scored).values() for cell in cells]
    run = run_open(job, runs, tests_to_explain(scored, untainted(*runs[-1])), marked, painter)
    note_open_results(job, scored.run.judged, run)
    explained = explain(job, scored, {**run, **scored.run.fit_to_show})
    drawn = painter.with_pictures({cell: run[cell] for cell in marked if cell in run}, for_student=True)
    return explained, shown_work(job, explained, drawn)


def score_notebooks(
    job: Job, sandbox: Sandbox, notebooks: Sequence[Notebook], files: Mapping[str, bytes], sends_figures: bool = False
) -> Iterator[Scored]:
    """Run and score each in turn. As under nbgrader, a later one sees the files that an earlier one wrote."""
    left, files = None, _with_notebooks(files, notebooks)
    for notebook in notebooks:
        workspace = workspace_for(job, sandbox, notebook, files, sends_figures)
        carried = workspace.files if left is None else left
        scored = _best_version(
            job, notebook, replace_field(workspace, files=carried, keep_files=notebook is not notebooks[-1])
        )
        left = scored.run.files_left
        yield scored


def _with_notebooks(files: Mapping[str, bytes], notebooks: Sequence[Notebook]) -> dict[str, bytes]:
    return {**files, **{notebook.source.file: notebook.as_file for notebook in notebooks}}


def workspace_for(
    job: Job, sandbox: Sandbox, notebook: Notebook, files: Mapping[str, bytes], sends_figures: bool = False
) -> Workspace:
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    theirs = [*(files.keys() - job.assignment.given.keys()), *written_files(code)]
    modules = job.modules + [module for module in imported_modules(code) if module in _COMMON]
    return Workspace(
        sandbox,
        job.policy_for(notebook.source),
        {**files, **job.kit_data},
        budget=job.cell_seconds * (10 + 2 * sum(slot.kind == "code" for slot in notebook.source.slots)),
        modules=preloadable(modules, own_modules(job.assignment, theirs), SENDING in modules or draws_figures(code)),
        students_files=[name for name in theirs if name.endswith(".py")],
        sends_figures=sends_figures,
        common=job.common,
    )


def _best_version(job: Job, notebook: Notebook, workspace: Workspace) -> Scored:
    """A repair is a guess, so it must never cost points that the notebook earns as the student left it."""
    tried = []
    for version in notebook.versions:
        tried.append(score(job, run_hidden(job, version, workspace)))
        if not tried[-1].missed:
            break
    return max(tried, key=lambda scored: scored.points)
