"""What the feedback page shows beside a score: a person's marked work, a figure, or a concept question.

Pictures would slow every read of the gradebook, so all this lies in a file in the student's autograded folder, and
their result holds its digest. Nothing in it is secret from the student.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace as replace_field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.course.attachments import shown_in
from autograder.course.placing import around_answers, under_task
from autograder.course.questions import Question, question_for
from autograder.course.slots import Slot
from autograder.gradebook.results import Result
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.open_run import OpenRun, ends_alike
from autograder.grading.pictures import only_pictures
from autograder.grading.scoring import Scored
from autograder.grading.steps import outcomes_in
from autograder.sandbox.wire import Stream
from autograder.student.kinds.choice import ChoiceSpec
from autograder.submissions.cells import Cell

FILE = ".feedback.json"


class ShownCell(Struct, omit_defaults=True):
    cell_type: str
    source: Any
    attachments: Any = None
    outputs: list[dict[str, Any]] = []


class Shown(Struct, omit_defaults=True):
    cells: list[ShownCell] = []
    question: Question | None = None
    chosen: list[str] = []
    picture: str = ""  # a finding's


ShownWork = dict[str, dict[str, Shown]]  # by the notebook's name and the grade id


def marked_cells(scored: Scored) -> dict[Cell, list[Cell]]:
    """For each part that a person marks, the cells that answer it. A cell goes with one part only."""
    notebook = scored.notebook
    manual = {cell: slot for cell, slot in notebook.graded.items() if scored.items[cell].status == "manual"}
    cells = [cell for cell in notebook.cells if cell.source.strip() or cell in manual]
    origins = [_origin(notebook, cell) for cell in cells] if manual else []
    found, taken = {}, set(manual)
    for graded, slot in sorted(manual.items(), key=lambda pair: scored.items[pair[0]].look.is_task):
        answers = [notebook.source.slots[index] for index in slot.answers]
        is_task = scored.items[graded].look.is_task
        near = [cells[i] for i in (under_task(origins, slot) if is_task else around_answers(origins, answers))]
        found[graded] = [cell for cell in near if cell is graded or cell not in taken]
        taken.update(near)
    return found


def _origin(notebook: Notebook, cell: Cell) -> Slot | None:
    """An unlocked cell that the student has written in counts as their own."""
    slot = notebook.slot(cell)
    return (
        None if slot and slot.role == "free" and notebook.public_source(cell).strip() != slot.released.strip() else slot
    )


def shown_work(job: Job, scored: Scored, run: OpenRun) -> dict[str, Shown]:
    notebook, marked, found = scored.notebook, marked_cells(scored), {}
    for graded, slot in notebook.graded.items():
        item = scored.items[graded]
        shown = Shown([_shown_cell(scored, run, cell) for cell in marked.get(graded, ())])
        if shown.cells == [ShownCell("markdown" if item.look.is_prose else "code", item.answer)]:
            shown.cells = []  # the result has it all
        if question := question_for(job.assignment, notebook.source, slot):
            shown.question, shown.chosen = question, _chosen(job, scored, graded)
        shown.picture = item.finding.picture if item.finding else ""
        if shown != Shown():
            found[item.cell] = shown
    return found


def _chosen(job: Job, scored: Scored, test: Cell) -> list[str]:
    """From the hidden run, which can put nothing here but the question's own letters."""
    spec = job.part(str(scored.notebook.tests[test].scored)).spec
    outcomes = outcomes_in(scored.run.results[test], 1)
    return (spec.chosen(outcomes[0].value) if outcomes and isinstance(spec, ChoiceSpec) else None) or []


def _shown_cell(scored: Scored, run: OpenRun, cell: Cell) -> ShownCell:
    slot, source = scored.notebook.slot(cell), scored.notebook.public_source(cell).strip("\n")
    if cell.kind != "code":
        given = slot.pictures(slot.released) if slot else {}
        return ShownCell(cell.kind, source, only_pictures(shown_in(source, given | cell.attachments)) or None)
    hidden, shown = scored.run.results.get(cell), run.get(cell)
    outputs: list[Any] = []
    if hidden and hidden.stopped:
        outputs = [Stream("stderr", "This cell was stopped before it ended.")]
    elif hidden and shown and shown.reply and ends_alike(hidden, shown):
        outputs = shown.reply.outputs
    elif hidden and hidden.reply and hidden.reply.outputs:
        outputs = [Stream("stderr", "Its output cannot be shown here. Run the cell in your notebook to see it.")]
    return ShownCell("code", source, None, msgspec.to_builtins(outputs))


def set_apart(result: Result, work: ShownWork) -> tuple[Result, dict[str, bytes]]:
    """The result without its pictures, and the file that it then refers to."""
    if not any(work.values()):
        return result, {}
    content = msgspec.json.encode(work)
    notebooks = [
        replace(
            each, items=[replace(i, finding=i.finding and replace_field(i.finding, picture="")) for i in each.items]
        )
        for each in result.notebooks
    ]
    return replace(result, notebooks=notebooks, shown=_digest(content)), {FILE: content}


def read_shown(folder: Path, result: Result) -> Mapping[str, Mapping[str, Shown]] | None:
    """None if the file is gone, or belongs to another result."""
    if not result.shown:
        return {}
    with suppress(OSError, msgspec.DecodeError):
        if _digest(content := (folder / FILE).read_bytes()) == result.shown:
            return msgspec.json.decode(content, type=ShownWork)
    return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
