"""The explain stage: words for each lost point.

The hidden run meets the hidden tests, so no text or value from it may reach the student: their code could have
put the inputs in it. The words come from an open run, which has nothing secret in it, and happens only where there
is something to explain.
"""

from collections.abc import Mapping
from dataclasses import replace as replace_field

from msgspec.structs import replace

from autograder.course.errors import HeldError
from autograder.grading import messages
from autograder.grading.hidden_run import HiddenRun, Judged
from autograder.grading.job import Job
from autograder.grading.running import Run, Step, StepResult, Workspace
from autograder.grading.scoring import Scored
from autograder.grading.steps import batches_of, call_step, outcomes_in, steps_for
from autograder.sandbox.wire import Reply, RunCell
from autograder.student.diagnosis import Finding
from autograder.submissions.cells import Cell

OpenRun = Mapping[Cell, StepResult]

_MOST_NOTES = 5


def explain(job: Job, scored: Scored, workspace: Workspace) -> Scored:
    """`workspace` must hold the files as they were handed in: the hidden run may have written inputs to disk."""
    lost = [cell for cell in scored.missed if scored.items[cell].status != "manual"]
    shown = _open_run(job, scored.run, [cell for cell in lost if _needs_words(scored, cell)], workspace)
    findings = {cell: _finding(job, scored, shown, cell) for cell in lost}
    for cell, judged in scored.run.judged.items():
        if judged.stand_ins and scored.items[cell].status == "correct":
            findings[cell] = messages.charged_once(judged.stand_ins)
    return scored.with_items({cell: replace(scored.items[cell], finding=each) for cell, each in findings.items()})


def passed_over(run: HiddenRun) -> list[str]:
    """A note on each of the student's statements that could not run here."""
    skipped = (error for result in run.results.values() if result.reply for error in result.reply.skipped)
    notes = (messages.passed_over(error, _sources(run)) for error in skipped if error.type != "NameError")
    return list(dict.fromkeys(filter(None, notes)))[:_MOST_NOTES]


def _needs_words(scored: Scored, cell: Cell) -> bool:
    run, item = scored.run, scored.items[cell]
    slot, reply = run.notebook.tests[cell], run.results[cell].reply
    if item.status not in ("wrong", "partial") or not reply:
        return False
    if slot.scored:
        return cell not in run.judged or not run.judged[cell].verdict.finding
    return bool(run.failed_cell(cell)) or messages.failed_in_the_open(slot, reply)


def _open_run(job: Job, hidden: HiddenRun, wanted: list[Cell], workspace: Workspace) -> OpenRun:
    if not wanted:
        return {}
    try:
        with Run(workspace) as run:
            return run.perform(_open_steps(job, hidden, wanted))
    except HeldError:  # the scores stand; only the words will be fewer
        return {}


def _open_steps(job: Job, hidden: HiddenRun, wanted: list[Cell]) -> dict[Cell, Step]:
    """The notebook as far as the last wanted test, with each answer called as it was when it was judged."""
    notebook = hidden.notebook
    late = {cell: each for cell, each in hidden.judged.items() if cell in wanted and each.at_the_end}
    reached = set(notebook.cells if late else [*notebook.above(wanted[-1]), wanted[-1]])
    needless = {cell for cell, slot in notebook.tests.items() if slot.scored and (cell in late or cell not in wanted)}
    steps = {
        cell: replace_field(step, stopped=hidden.results[cell].stopped)
        for cell, step in steps_for(job, notebook, secret=False).items()
        if cell in reached and cell not in needless
    }
    return steps | {cell: call_step(job, each.name, False, each.stand_ins) for cell, each in late.items()}


def _finding(job: Job, scored: Scored, shown: OpenRun, cell: Cell) -> Finding:
    run, item = scored.run, scored.items[cell]
    if item.status == "not_attempted":
        return messages.not_attempted()
    if cell in run.judged and item.status in ("wrong", "partial"):
        return _wrong_answer(job, run.judged[cell], shown.get(cell))
    slot, reply, failed = run.notebook.tests[cell], run.results[cell].reply, run.failed_cell(cell)
    for each in filter(None, (cell, *run.notebook.answers(slot), failed)):
        if each in run.results and (reason := run.results[each].stopped):
            seconds = call_step(job, slot.scored, True).seconds if each is cell and slot.scored else job.cell_seconds
            return messages.stopped(reason, seconds, job.policy.limits)
    sources = _sources(run)
    if failed and _same_failure(run, shown, failed) and (error := shown[failed].cause):
        return messages.cell_failed(error, sources)
    if slot.scored:
        return messages.no_answer(slot.scored, reply)
    if reply and messages.failed_in_the_open(slot, reply):
        return messages.visible_test_failed(slot, reply, _same_failure(run, shown, cell), sources)
    return messages.hidden_test_failed(slot, item, reply, sources, run.notebook.answer_names(slot))


def _wrong_answer(job: Job, judged: Judged, shown: StepResult | None) -> Finding:
    part = job.part(judged.name)
    finding = part.explain(judged.verdict, outcomes_in(shown, len(batches_of(part, False)[0][0].cases)))
    return messages.despite_helpers(finding, judged.stand_ins) if judged.stand_ins else finding


def _same_failure(hidden: HiddenRun, shown: OpenRun, cell: Cell) -> Reply | None:
    """The open run's reply, if it failed as the hidden run did. It may not: earlier notebooks' files are absent."""
    first, second = hidden.results[cell].cause, shown[cell].cause if cell in shown else None
    return shown[cell].reply if first and second and first.type == second.type else None


def _sources(run: HiddenRun) -> dict[str, str]:
    """The code of each cell, by the label that tracebacks give it."""
    requests = (result.request for result in run.results.values())
    return {request.label: request.source for request in requests if isinstance(request, RunCell)}
