"""What the sandbox is asked to do for each cell. A secret step carries hidden tests or hidden cases."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import Raw, msgpack

from autograder.course.slots import Slot
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.plain_tests import meant_in, prepare_test, taken_names, without_leading_blanks
from autograder.grading.running import Step, StepResult
from autograder.judge.oracle import answer_for
from autograder.judge.part import Batch, Part
from autograder.sandbox.sealed import SealedAnswers
from autograder.sandbox.wire import GIVEN_LABEL, STUDENT_LABEL, Call, RunCell
from autograder.student.calls import Outcome
from autograder.student.values import from_data
from autograder.submissions.cells import Cell


def steps_for(job: Job, notebook: Notebook, secret: bool) -> dict[Cell, Step]:
    """In the notebook's order, without the cells that have nothing to run."""
    steps = {}
    theirs = (cell.source for cell in notebook.cells if cell.kind == "code" and _is_theirs(cell, notebook.slot(cell)))
    taken = taken_names(notebook.source.slots, theirs)
    for number, cell in enumerate(notebook.cells, 1):
        slot = notebook.slot(cell)
        if cell.kind != "code":
            continue
        if slot and slot.scored:
            steps[cell] = call_step(job, slot.scored, secret)
        elif slot and slot.role == "test":
            steps[cell] = _test_step(job, slot, secret, taken)
        elif step := _cell_step(job, notebook, cell, number, secret, taken):
            steps[cell] = step
    return steps


def call_step(job: Job, name: str, secret: bool, stand_ins: Sequence[str] = (), number: int = 0) -> Step:
    """Ask for one batch of an answer. Meanwhile, the judge answers for the functions named in `stand_ins`."""
    # Kept apart for each batch, since a fork could find out whether a question is among them.
    known = {each: job.shared.stand_in_answers.get((name, secret, number, each), SealedAnswers) for each in stand_ins}

    def oracle(helper: str, question: bytes) -> bytes:
        if helper not in known:
            return msgpack.encode(None)
        if not (answer := known[helper].find(question)):
            known[helper].add(
                question, answer := msgpack.encode(answer_for(job.part(helper), job.part(name), question))
            )
        return answer

    batch, encoded = batches_of(job.part(name), secret)[number]
    call = Call(name, encoded, {helper: answers.by_label.copy() for helper, answers in known.items()})
    return Step(call, job.function_seconds * batch.patience, oracle if stand_ins else None)


def _test_step(job: Job, slot: Slot, secret: bool, taken: Mapping[str, str]) -> Step:
    source = without_leading_blanks(slot.source if secret else slot.released)
    test = prepare_test(f"<test {slot.grade_id}>", source, job.ignored_stderr, taken)
    return Step(test, job.cell_seconds)


def _is_theirs(cell: Cell, slot: Slot | None) -> bool:
    return slot is None or slot.role == "answer" or (slot.role != "test" and cell.source.strip() != slot.source.strip())


def _cell_step(
    job: Job, notebook: Notebook, cell: Cell, number: int, secret: bool, taken: Mapping[str, str]
) -> Step | None:
    slot, source = notebook.slot(cell), cell.source if secret else notebook.public_source(cell)
    theirs = _is_theirs(cell, slot)
    tags = (cell.metadata if slot is None else {} if theirs else slot.metadata).get("tags")
    if not cell.source.strip() or (isinstance(tags, list) and "skip-execution" in tags):
        return None
    label = f"{STUDENT_LABEL if theirs else GIVEN_LABEL} {number}>"
    meant = {} if theirs else meant_in(source, taken)
    return Step(RunCell(label, without_leading_blanks(source), meant), job.cell_seconds)


@cache
def batches_of(part: Part, secret: bool) -> list[tuple[Batch, Raw]]:
    """Encoded once for the whole class."""
    return [(batch, Raw(msgpack.encode(batch.data()))) for batch in part.batches(secret)]


def outcomes_in(result: StepResult | None, count: int) -> list[Outcome] | None:
    """None unless a call step brought back one well-formed outcome for each case."""
    reply = result.reply if result else None
    if reply is None or reply.failure or len(reply.results) != count:
        return None
    try:
        return [
            Outcome(
                from_data(r.value), r.error and r.error[:60], r.message[:300], r.line[:300], r.printed, r.changed_input
            )
            for r in reply.results
        ]
    except ValueError:
        return None
