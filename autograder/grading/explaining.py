"""The explain stage: words for each lost point.

The hidden run meets the hidden tests, so no text or value from it may reach the student: their code could have
put the inputs in it. The words come from the open run.
"""

from collections.abc import Collection

from msgspec.structs import replace

from autograder.gradebook.results import Item
from autograder.grading import messages
from autograder.grading.hidden_run import HiddenRun
from autograder.grading.job import Job
from autograder.grading.open_run import OpenRun
from autograder.grading.rulings import Judged, finding_for
from autograder.grading.running import StepResult
from autograder.grading.scoring import Scored
from autograder.grading.steps import call_step
from autograder.sandbox.wire import Reply, RunCell
from autograder.student.diagnosis import Finding
from autograder.submissions.cells import Cell

_MOST_NOTES = 5


def tests_to_explain(scored: Scored, untainted: Collection[Cell]) -> list[Cell]:
    """Those whose words need an open run. The hidden run's own results will do for the cells in `untainted`."""
    return [cell for cell in scored.missed if _needs_words(scored, cell, untainted)]


def explain(job: Job, scored: Scored, shown: OpenRun) -> Scored:
    lost = [cell for cell in scored.missed if scored.items[cell].status != "manual"]
    items = {cell: _explained(job, scored, shown, cell) for cell in lost}
    for cell, judged in scored.run.judged.items():
        if judged.stand_ins and scored.items[cell].status == "correct":
            items[cell] = replace(scored.items[cell], finding=messages.charged_once(judged.stand_ins))
    return scored.with_items(items)


def passed_over(run: HiddenRun) -> list[str]:
    """A note on each of the student's statements that could not run here."""
    skipped = (error for result in run.results.values() if result.reply for error in result.reply.skipped)
    notes = (messages.passed_over(error, _sources(run)) for error in skipped if error.type != "NameError")
    return list(dict.fromkeys(filter(None, notes)))[:_MOST_NOTES]


def _needs_words(scored: Scored, cell: Cell, untainted: Collection[Cell]) -> bool:
    run, item = scored.run, scored.items[cell]
    slot, reply = run.notebook.tests[cell], run.results[cell].reply
    if item.status not in ("wrong", "partial") or not reply:
        return False
    if slot.scored:
        return cell not in run.fit_to_show and (cell not in run.judged or not run.judged[cell].verdict.finding)
    failed = run.failed_cell(cell)
    return failed not in untainted if failed else messages.failed_in_the_open(slot, reply)


def _explained(job: Job, scored: Scored, shown: OpenRun, cell: Cell) -> Item:
    run, item = scored.run, scored.items[cell]
    if finding := _finding(job, scored, shown, cell):
        return replace(item, finding=finding)
    slot, reply = run.notebook.tests[cell], run.results[cell].reply
    sources, names = _sources(run), run.notebook.answer_names(slot)
    passes_alone = cell in shown and shown[cell].reply and not shown[cell].failure and run.notebook.is_secret(cell)
    if reply and messages.failed_in_the_open(slot, reply) and not passes_alone:
        finding, values = messages.visible_test_failed(slot, reply, _same_failure(run, shown, cell), sources, names)
        return replace(item, finding=finding, values=values)
    return replace(item, finding=messages.hidden_test_failed(slot, item, reply, sources, names))


def _finding(job: Job, scored: Scored, shown: OpenRun, cell: Cell) -> Finding | None:
    """None where the reason lies in a plain test's own statements."""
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
    if failed and _same_failure(run, shown, failed) and (error := shown[failed].cause):
        return messages.cell_failed(error, _sources(run))
    return messages.no_answer(slot.scored, reply) if slot.scored else None


def _wrong_answer(job: Job, judged: Judged, shown: StepResult | None) -> Finding:
    finding = finding_for(job, judged, shown)
    return messages.despite_helpers(finding, judged.stand_ins) if judged.stand_ins else finding


def _same_failure(hidden: HiddenRun, shown: OpenRun, cell: Cell) -> Reply | None:
    """The open run's reply, if it failed as the hidden run did. It may not: a hidden test can leave things behind."""
    first, second = hidden.results[cell].cause, shown[cell].cause if cell in shown else None
    return shown[cell].reply if first and second and first.type == second.type else None


def _sources(run: HiddenRun) -> dict[str, str]:
    """The code of each cell, by the label that tracebacks give it."""
    requests = (result.request for result in run.results.values())
    return {request.label: request.source for request in requests if isinstance(request, RunCell)}
