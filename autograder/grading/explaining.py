"""The run that supplies the words for lost points.

The scoring run meets the hidden tests, so no text or value from it may reach the student: their code could have
hidden the inputs in it. This one has nothing secret in it, and happens only where there is something to explain.
"""

import re
from contextlib import suppress
from typing import Any

from autograder.course.assignment import Slot
from autograder.course.code import defined_names
from autograder.course.errors import HeldError
from autograder.grading import messages
from autograder.grading.running import Run, Step
from autograder.grading.scoring import Sitting, outcomes_in
from autograder.judge.exercise import Part
from autograder.judge.oracle import answer_for
from autograder.judge.scoring import explain
from autograder.sandbox.wire import Call, Reply, RunCell
from autograder.student.diagnosis import Finding
from autograder.submissions.cells import Cell


class SecondRun:
    def __init__(self, sitting: Sitting) -> None:
        self._first = sitting
        self._steps: dict[Cell, Step] = {}
        self._helped: dict[Cell, tuple[Step, list[str]]] = {}  # the same calls, with these functions put right

    def explain(self, run: Run) -> None:
        first = self._first
        lost = [(cell, slot) for cell, slot in first.tests() if first.items[cell].status not in ("correct", "manual")]
        if wanted := [cell for cell, slot in lost if self._needs_words(cell, slot)]:
            with suppress(HeldError):  # the scores stand; only the words will be fewer
                run.perform(self._plan(wanted))
        for cell, slot in lost:
            first.items[cell].finding = self._finding(cell, slot)

    def _needs_words(self, cell: Cell, slot: Slot) -> bool:
        item, reply = self._first.items[cell], self._first.steps[cell].reply
        if item.status not in ("wrong", "partial") or not reply:
            return False
        if slot.scored:
            return cell not in self._first.verdicts or item.kind != "choice"
        return bool(self._failed_cell(cell, slot)) or messages.failed_in_the_open(slot, reply)

    def _plan(self, wanted: list[Cell]) -> list[Step]:
        first, steps = self._first, []
        for cell in first.cells[: first.cells.index(wanted[-1]) + 1]:
            slot = first.slot(cell)
            if (cell in wanted or not (slot and slot.scored)) and (step := first.step(cell, secret=False)):
                if reason := first.steps[cell].stopped:
                    step.stop(reason)
                self._steps[cell] = step
                steps.append(step)
                if isinstance(step.request, Call) and (helpers := self._wrong_helpers(cell)):
                    self._helped[cell] = self._with_stand_ins(step.request, step.seconds, helpers), helpers
                    steps.append(self._helped[cell][0])
        return steps

    def _wrong_helpers(self, cell: Cell) -> list[str]:
        first, reply = self._first, self._first.steps[cell].reply
        if not reply or first.items[cell].kind != "function":
            return []
        earlier = (first.items[each] for each in first.cells[: first.cells.index(cell)] if each in first.items)
        return [i.part for i in earlier if i.kind == "function" and i.status != "correct" and i.part in reply.uses]

    def _with_stand_ins(self, call: Call, seconds: float, helpers: list[str]) -> Step:
        def oracle(name: str, arguments: list[Any]) -> Any:
            return answer_for(self._first.job.part(name), arguments) if name in helpers else None

        return Step(Call(call.name, call.cases, helpers), seconds, oracle)

    def _failed_cell(self, test: Cell, slot: Slot) -> Cell | None:
        """The cell that raised before it could define what this test uses."""
        first, reply = self._first, self._first.steps[test].reply
        suspects = first.answers(slot)
        if reply and reply.failure and reply.failure.type == "NameError":
            missing = set(re.findall(r"'(\w+)'", reply.failure.message)[:1])
            earlier = [cell for cell in first.cells[: first.cells.index(test)] if cell in first.steps]
            suspects += [
                cell for cell in earlier[::-1] if missing & defined_names(cell.source) and not first.is_test(cell)
            ]
        steps = ((cell, first.steps[cell]) for cell in suspects if cell in first.steps)
        return next((cell for cell, step in steps if step.stopped or (step.reply and step.reply.failure)), None)

    def _same_failure(self, cell: Cell) -> Reply | None:
        """This run's reply, if it failed as the scoring run did. It may not: earlier notebooks' files are absent."""
        scored, shown = self._first.steps[cell].reply, self._steps[cell].reply if cell in self._steps else None
        if scored and scored.failure and shown and shown.failure and scored.failure.type == shown.failure.type:
            return shown
        return None

    def _finding(self, cell: Cell, slot: Slot) -> Finding:
        first = self._first
        item, scored, limits = first.items[cell], first.steps[cell].reply, first.job.policy.limits
        if item.status == "not_attempted":
            return messages.not_attempted()
        if slot.scored and cell in first.verdicts and item.status in ("wrong", "partial"):
            return self._judged(cell, first.job.part(slot.scored))
        failed = self._failed_cell(cell, slot)
        for each in (cell, *first.answers(slot), failed):
            if each in first.steps and each and first.steps[each].stopped:
                return messages.stopped(first.steps[each], limits)
        sources = {s.request.label: s.request.source for s in first.steps.values() if isinstance(s.request, RunCell)}
        if failed and (shown := self._same_failure(failed)) and shown.failure:
            return messages.cell_failed(shown.failure, sources)
        if slot.scored:
            return messages.no_answer(slot.scored, scored)
        if scored and messages.failed_in_the_open(slot, scored):
            return messages.visible_test_failed(slot, scored, self._same_failure(cell), sources)
        names = {name for index in slot.answers for name in first.source_notebook.slots[index].names}
        return messages.hidden_test_failed(slot, item, scored, sources, names)

    def _judged(self, cell: Cell, part: Part) -> Finding:
        count = len(part.showable) if part.spec.kind == "function" else 1
        shown = self._steps[cell].reply if cell in self._steps else None
        finding = explain(part, self._first.verdicts[cell], outcomes_in(shown, count))
        if finding.call and cell in self._helped:
            step, helpers = self._helped[cell]
            if (helped := outcomes_in(step.reply, count)) and all(map(part.spec.passes, part.showable, helped)):
                messages.blame_helpers(finding, helpers)
        return finding
