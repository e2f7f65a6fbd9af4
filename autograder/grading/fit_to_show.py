"""Results of the hidden run that may be shown to the student, because the very same are known to hold no secret.

They spare an open run, which costs a process of its own.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from autograder.course.code import statements
from autograder.course.errors import HeldError
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.rulings import Judged, digest_of
from autograder.grading.running import Run, StepResult
from autograder.grading.steps import call_step
from autograder.sandbox.wire import CallResult
from autograder.submissions.cells import Cell


def fit_to_show(
    job: Job, run: Run, notebook: Notebook, results: Mapping[Cell, StepResult], judged: Mapping[Cell, Judged]
) -> dict[Cell, StepResult]:
    """For the wrong answers, once everything has been judged."""
    wrong = {cell: each for cell, each in judged.items() if each.needs_words}
    texts = {cell: results[cell] for cell in wrong if _is_written_out(job, notebook, cell, results[cell])}
    with suppress(HeldError):  # whether it is asked depends on classmates, so it must cost nothing
        return texts | _as_a_classmates(job, run, {cell: each for cell, each in wrong.items() if cell not in texts})
    return texts


def note_open_results(job: Job, judged: Mapping[Cell, Judged], results: Mapping[Cell, StepResult]) -> None:
    """`results` are an open run's."""
    for cell in judged.keys() & results.keys():
        if results[cell].reply and not results[cell].failure:
            job.shared.open_results.get(judged[cell].grounds, partial(digest_of, results[cell]))


def _as_a_classmates(job: Job, run: Run, wrong: Mapping[Cell, Judged]) -> dict[Cell, StepResult]:
    """Those that are exactly what an open run brought back for a classmate who got the same hidden results."""
    expected = {cell: job.shared.open_results.peek(each.grounds) for cell, each in wrong.items()}
    if not all(expected.values()):  # there must be an open run anyway
        return {}
    results = run.perform({cell: call_step(job, each.name, False, each.stand_ins) for cell, each in wrong.items()})
    return {cell: result for cell, result in results.items() if digest_of(result) == expected[cell]}


def _is_written_out(job: Job, notebook: Notebook, test: Cell, result: StepResult) -> bool:
    """Whether the answer is just the text that its cell gives it between quotes."""
    slot = notebook.tests[test]
    if not job.part(str(slot.scored)).is_text or not result.reply:
        return False
    match [each for cell in notebook.answers(slot) for each in statements(cell.source) or ()]:
        case [ast.Assign([ast.Name(name)], ast.Constant(str(text)))] if name == slot.scored:
            return result.reply.results == [CallResult(text, None, "", "", False, False)]
    return False
