"""One notebook's scoring run."""

from functools import cache
from typing import Any

from msgspec import Raw, msgpack

from autograder.course.assignment import Slot, SourceNotebook
from autograder.gradebook.results import Item, NotebookResult, Status
from autograder.grading import messages
from autograder.grading.job import Job
from autograder.grading.plain_tests import compile_test, without_leading_blanks
from autograder.grading.running import Run, Step
from autograder.judge.exercise import Part
from autograder.judge.scoring import Verdict, judge, points_for
from autograder.sandbox.wire import STUDENT_LABEL, Call, Reply, RunCell
from autograder.student.calls import Outcome
from autograder.student.diagnosis import Finding
from autograder.student.values import from_data, to_data
from autograder.submissions.cells import Cell
from autograder.submissions.repair.rebuild import Repaired

_SHOWN_CHARACTERS = 20_000


class Sitting:
    def __init__(self, job: Job, source_notebook: SourceNotebook, repaired: Repaired) -> None:
        self.job = job
        self.source_notebook = source_notebook
        self.repaired = repaired
        self.cells = repaired.cells
        self.steps: dict[Cell, Step] = {}
        self._by_slot = {cell.slot: cell for cell in self.cells}
        self.items = {cell: self._item(cell, slot) for cell in self.cells if (slot := self.slot(cell)) and slot.graded}
        self.verdicts: dict[Cell, Verdict] = {}

    def slot(self, cell: Cell) -> Slot | None:
        return None if cell.slot is None else self.source_notebook.slots[cell.slot]

    def is_test(self, cell: Cell) -> bool:
        return cell.slot is not None and self.source_notebook.slots[cell.slot].role == "test"

    @property
    def points(self) -> float:
        return sum(item.points or 0 for item in self.items.values())

    def result(self) -> NotebookResult:
        items = [self.items[cell] for cell in sorted(self.items, key=lambda cell: cell.slot or 0)]
        blank = [slot.grade_id for cell in self.cells if cell.blank and (slot := self.slot(cell))]
        return NotebookResult(self.source_notebook.name, items, self.repaired.notes, unanswered=blank)

    def score(self, run: Run) -> None:
        self.steps = {cell: step for cell in self.cells if (step := self.step(cell, secret=True))}
        run.perform(list(self.steps.values()))
        for cell, slot in self.tests():
            step, item = self.steps[cell], self.items[cell]
            if step.reply and slot.scored:
                self._score_answer(cell, self.job.part(slot.scored), step.reply)
            elif step.reply:
                _score_test(item, step.reply)
            if item.status == "wrong":
                item.status = self._kind_of_failure(cell, slot)
            if item.status != "correct" and any(answer.in_doubt for answer in self.answers(slot)):
                item.points, item.status = None, "manual"
                item.finding = Finding("Which cell holds this answer is not certain, so a person must mark it.")

    def tests(self) -> list[tuple[Cell, Slot]]:
        return [(cell, slot) for cell in self.items if (slot := self.slot(cell)) and slot.role == "test"]

    def answers(self, slot: Slot) -> list[Cell]:
        return [self._by_slot[index] for index in slot.answers]

    def _item(self, cell: Cell, slot: Slot) -> Item:
        answer = "\n\n".join(each.source.strip("\n") for each in self.answers(slot))[:_SHOWN_CHARACTERS]
        cells = [self.source_notebook.slots[index].grade_id for index in slot.answers] or [slot.grade_id]
        name = slot.scored or slot.grade_id
        item = Item(slot.grade_id, name, slot.exercise, slot.title, slot.points, 0.0, "wrong", "test", answer, cells)
        if slot.scored:
            item.kind = self.job.part(slot.scored).spec.kind
        elif slot.role != "test":
            item.kind = "task" if slot.role != "answer" else "code" if slot.kind == "code" else "written"
            item.points, item.status = None, "manual"
            if cell.blank and not (self.repaired.has_stray_text and item.kind == "written"):
                item.points, item.status, item.finding = 0.0, "not_attempted", messages.not_attempted()
        return item

    def step(self, cell: Cell, secret: bool) -> Step | None:
        slot, job, number = self.slot(cell), self.job, self.cells.index(cell) + 1
        if cell.kind != "code":
            return None
        if slot and slot.scored:
            return Step(Call(slot.scored, _encoded_cases(job.part(slot.scored), secret)), job.function_seconds)
        if slot and slot.role == "test":
            source = without_leading_blanks(slot.source if secret else slot.released)
            recording = frozenset(
                () if secret else (n for i in slot.answers for n in self.source_notebook.slots[i].names)
            )
            return Step(
                compile_test(f"<test {slot.grade_id}>", source, job.ignored_stderr, recording), job.cell_seconds
            )
        theirs = slot is None or slot.role == "answer" or cell.source.strip() != slot.source.strip()
        tags = (cell.metadata if slot is None else {} if theirs else slot.metadata).get("tags")
        if not cell.source.strip() or (isinstance(tags, list) and "skip-execution" in tags):
            return None
        label = f"{STUDENT_LABEL if theirs else '<given'} {number}>"
        return Step(RunCell(label, without_leading_blanks(cell.source)), job.cell_seconds)

    def _score_answer(self, cell: Cell, part: Part, reply: Reply) -> None:
        if outcomes := outcomes_in(reply, len(part.hidden)):
            item, verdict = self.items[cell], judge(part, outcomes)
            self.verdicts[cell] = verdict
            item.points, item.behaviour = points_for(verdict.share, item.max_points), verdict.behaviour
            item.status = "correct" if verdict.share == 1 else "partial" if verdict.share else "wrong"
            item.groups = verdict.groups if part.spec.kind == "function" and verdict.share < 1 else {}

    def _kind_of_failure(self, cell: Cell, slot: Slot) -> Status:
        answers, reply = self.answers(slot), self.steps[cell].reply
        reasons = [step.stopped for each in (cell, *answers) if (step := self.steps.get(each)) and step.stopped]
        if reasons:
            return "timed_out" if reasons[0] == "time" else "crashed"
        if verdict := self.verdicts.get(cell):
            unwritten = not verdict.attempted
        else:
            unwritten = bool(reply and reply.failure and reply.failure.type in ("NotImplementedError", "NameError"))
        return "not_attempted" if unwritten and any(each.blank for each in answers) else "wrong"


def _score_test(item: Item, reply: Reply) -> None:
    if failure := reply.failure:
        item.behaviour = f"{failure.type[:40]}@{failure.frames[0][1] if failure.frames else 0}"
    elif reply.number is None or reply.number == item.max_points:
        item.points, item.status = item.max_points, "correct"
    elif reply.number > item.max_points * (1 + 1e-9):
        item.points, item.status = None, "manual"
        item.finding = Finding("The test ends in a number above its points, so a person must mark it.")
    elif reply.number > 0:
        item.points = min(reply.number, item.max_points)
        item.status = "correct" if item.points > item.max_points * (1 - 1e-9) else "partial"


@cache
def _encoded_cases(part: Part, secret: bool) -> Any:
    if part.spec.kind != "function":
        return None
    return Raw(msgpack.encode([to_data(case.arguments) for case in (part.hidden if secret else part.showable)]))


def outcomes_in(reply: Reply | None, count: int) -> list[Outcome] | None:
    """None unless the reply holds one well-formed outcome for each case."""
    if reply is None or reply.failure or len(reply.results) != count:
        return None
    try:
        return [
            Outcome(
                from_data(r.value), r.error and r.error[:60], r.message[:300], r.line[:300], r.printed, r.changed_input
            )
            for r in reply.results
        ]
    except (ValueError, TypeError, OverflowError):
        return None
