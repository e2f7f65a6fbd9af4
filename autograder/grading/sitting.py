"""One notebook's two runs.

The scoring run meets the hidden tests, so no text or value from it may reach the student: their code could have
hidden the inputs in it. Where points were lost, a second run with nothing secret in it supplies the words.
"""

from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import Raw, msgpack

from autograder.grading import explaining
from autograder.grading.blueprint import Slot, Template
from autograder.grading.cells import Cell
from autograder.grading.errors import HeldError
from autograder.grading.job import Job
from autograder.grading.plain_tests import compile_test, without_leading_blanks
from autograder.grading.repair import Repaired
from autograder.grading.results import Item, NotebookResult, Status
from autograder.grading.running import Run, Step
from autograder.judge.exercise import Part
from autograder.judge.oracle import answer_for
from autograder.judge.scoring import Verdict, explain, judge, points_for
from autograder.sandbox.wire import STUDENT_LABEL, Call, Reply, RunCell
from autograder.student.calls import Outcome
from autograder.student.diagnosis import Finding
from autograder.student.values import from_data, to_data

_SHOWN_CHARACTERS = 20_000


class Sitting:
    def __init__(self, job: Job, template: Template, repaired: Repaired) -> None:
        self.job = job
        self.template = template
        self.repaired = repaired
        self.cells = repaired.cells
        self.steps: dict[Cell, Step] = {}
        self._by_slot = {cell.slot: cell for cell in self.cells}
        self.items = {cell: self._item(cell, slot) for cell in self.cells if (slot := self.slot(cell)) and slot.graded}
        self._verdicts: dict[Cell, Verdict] = {}

    def slot(self, cell: Cell) -> Slot | None:
        return None if cell.slot is None else self.template.slots[cell.slot]

    def is_test(self, cell: Cell) -> bool:
        return cell.slot is not None and self.template.slots[cell.slot].role == "test"

    def result(self) -> NotebookResult:
        items = [self.items[cell] for cell in sorted(self.items, key=lambda cell: cell.slot or 0)]
        blank = [slot.grade_id for cell in self.cells if cell.blank and (slot := self.slot(cell))]
        return NotebookResult(self.template.name, items, self.repaired.notes, unanswered=blank)

    def score(self, run: Run) -> None:
        self.steps = {cell: step for cell in self.cells if (step := self._step(cell, secret=True))}
        run.perform(list(self.steps.values()))
        for cell, slot in self._tests():
            step, item = self.steps[cell], self.items[cell]
            if step.reply and slot.scored:
                self._score_answer(cell, self.job.part(slot.scored), step.reply)
            elif step.reply:
                _score_test(item, step.reply)
            if item.status == "wrong":
                item.status = self._kind_of_failure(cell, slot)

    def explain(self, run: Run) -> None:
        lost = [(cell, slot) for cell, slot in self._tests() if self.items[cell].status not in ("correct", "manual")]
        wanted = [cell for cell, slot in lost if self._needs_public_run(cell, slot)]
        public: dict[Cell, Step] = {}
        repeats: dict[Cell, Step] = {}
        steps = []
        for cell in self.cells[: self.cells.index(wanted[-1]) + 1] if wanted else []:
            slot = self.slot(cell)
            unwanted = slot and slot.scored and cell not in wanted
            if not unwanted and (step := self._step(cell, secret=False)):
                if reason := self.steps[cell].stopped:
                    step.stop(reason)
                public[cell] = step
                steps.append(step)
                if repeat := self._with_right_helpers(cell, step):
                    repeats[cell] = repeat
                    steps.append(repeat)
        if steps:
            with suppress(HeldError):  # the scores stand; only the words will be fewer
                run.perform(steps)
        for cell, slot in lost:
            self.items[cell].finding = self._finding(cell, slot, public, repeats.get(cell))

    def _tests(self) -> list[tuple[Cell, Slot]]:
        return [(cell, slot) for cell in self.items if (slot := self.slot(cell)) and slot.role == "test"]

    def _answers(self, slot: Slot) -> list[Cell]:
        return [self._by_slot[index] for index in slot.answers]

    def _item(self, cell: Cell, slot: Slot) -> Item:
        answer = "\n\n".join(each.source.strip("\n") for each in self._answers(slot))[:_SHOWN_CHARACTERS]
        cells = [self.template.slots[index].grade_id for index in slot.answers] or [slot.grade_id]
        name = slot.scored or slot.grade_id
        item = Item(slot.grade_id, name, slot.exercise, slot.title, slot.points, 0.0, "wrong", "test", answer, cells)
        if slot.scored:
            item.kind = self.job.part(slot.scored).spec.kind
        elif slot.role != "test":
            item.kind = "task" if slot.role != "answer" else "code" if slot.kind == "code" else "written"
            item.points, item.status = None, "manual"
            if cell.blank and not (self.repaired.has_stray_text and item.kind == "written"):
                item.points, item.status, item.finding = 0.0, "not_attempted", explaining.not_attempted()
        return item

    def _step(self, cell: Cell, secret: bool) -> Step | None:
        slot, job, number = self.slot(cell), self.job, self.cells.index(cell) + 1
        if cell.kind != "code":
            return None
        if slot and slot.scored:
            return Step(Call(slot.scored, _encoded_cases(job.part(slot.scored), secret)), job.function_seconds)
        if slot and slot.role == "test":
            source = without_leading_blanks(slot.source if secret else slot.released)
            recording = frozenset(() if secret else (n for i in slot.answers for n in self.template.slots[i].names))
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
        if outcomes := _outcomes(reply, len(part.hidden)):
            item, verdict = self.items[cell], judge(part, outcomes)
            self._verdicts[cell] = verdict
            item.points, item.behaviour = points_for(verdict.share, item.max_points), verdict.behaviour
            item.status = "correct" if verdict.share == 1 else "partial" if verdict.share else "wrong"
            item.groups = verdict.groups if part.spec.kind == "function" and verdict.share < 1 else {}

    def _kind_of_failure(self, cell: Cell, slot: Slot) -> Status:
        answers, reply = self._answers(slot), self.steps[cell].reply
        reasons = [step.stopped for each in (cell, *answers) if (step := self.steps.get(each)) and step.stopped]
        if reasons:
            return "timed_out" if reasons[0] == "time" else "crashed"
        if verdict := self._verdicts.get(cell):
            unwritten = not verdict.attempted
        else:
            unwritten = bool(reply and reply.failure and reply.failure.type in ("NotImplementedError", "NameError"))
        return "not_attempted" if unwritten and any(each.blank for each in answers) else "wrong"

    def _needs_public_run(self, cell: Cell, slot: Slot) -> bool:
        reply = self.steps[cell].reply
        if self.items[cell].status not in ("wrong", "partial") or not reply:
            return False
        if slot.scored:
            return cell not in self._verdicts or self.items[cell].kind != "choice"
        return bool(self._failed_cell(cell, slot, self.steps)) or explaining.failed_in_the_open(slot, reply)

    def _failed_cell(self, test: Cell, slot: Slot, steps: dict[Cell, Step]) -> Step | None:
        """The cell that raised before this test could use what it should have defined."""
        reply = steps[test].reply if test in steps else None
        undefined = reply and reply.failure and reply.failure.type == "NameError"
        earlier = [cell for cell in self.cells[: self.cells.index(test)] if cell not in self.items and not cell.blank]
        for cell in self._answers(slot) + (earlier[::-1] if undefined and not slot.scored else []):
            if (step := steps.get(cell)) and (step.stopped or (step.reply and step.reply.failure)):
                return step
        return None

    def _with_right_helpers(self, cell: Cell, step: Step) -> Step | None:
        """The same calls again, with the judge standing in for the student's wrong earlier functions."""
        reply = self.steps[cell].reply
        if not (isinstance(step.request, Call) and reply and self.items[cell].kind == "function"):
            return None
        earlier = (self.items[each] for each in self.cells[: self.cells.index(cell)] if each in self.items)
        wrong = [i.part for i in earlier if i.kind == "function" and i.status != "correct" and i.part in reply.uses]

        def oracle(name: str, arguments: list[Any]) -> Any:
            return answer_for(self.job.part(name), arguments) if name in wrong else None

        return Step(Call(step.request.name, step.request.cases, wrong), step.seconds, oracle) if wrong else None

    def _finding(self, cell: Cell, slot: Slot, public: dict[Cell, Step], repeat: Step | None) -> Finding:
        item, secret = self.items[cell], self.steps[cell]
        if item.status == "not_attempted":
            return explaining.not_attempted()
        if item.status in ("timed_out", "crashed"):
            step = (
                secret
                if secret.stopped
                else next(s for c in self._answers(slot) if (s := self.steps.get(c)) and s.stopped)
            )
            return explaining.stopped(step, self.job.policy.limits)
        sources = {s.request.label: s.request.source for s in self.steps.values() if isinstance(s.request, RunCell)}
        shown = public[cell].reply if cell in public else None
        if slot.scored and (verdict := self._verdicts.get(cell)):
            part = self.job.part(slot.scored)
            count = len(part.showable) if part.spec.kind == "function" else 1
            finding = explain(part, verdict, _outcomes(shown, count))
            helped = _outcomes(repeat.reply, count) if repeat else None
            if repeat and finding.call and helped and all(map(part.spec.passes, part.showable, helped)):
                assert isinstance(repeat.request, Call)
                explaining.blame_helpers(finding, repeat.request.stand_ins)
            return finding
        if failed := self._failed_cell(cell, slot, public):
            return explaining.cell_failed(failed, sources, self.job.policy.limits)
        if slot.scored:
            return explaining.no_answer(slot.scored, secret.reply)
        if shown and shown.failure:
            return explaining.visible_test_failed(slot, shown, sources)
        names = {name for index in slot.answers for name in self.template.slots[index].names}
        return explaining.hidden_test_failed(slot, item, secret.reply, sources, names)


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


def _outcomes(reply: Reply | None, count: int) -> list[Outcome] | None:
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
