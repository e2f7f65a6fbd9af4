"""The run stage: a notebook meets the hidden tests, and the judge rules on each answer that `score` asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.course.code import bound_names
from autograder.grading.drawing import Pictures, draw_one_offs
from autograder.grading.fit_to_show import fit_to_show
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.rulings import Judged, verdict_on
from autograder.grading.running import Run, StepResult, Workspace
from autograder.grading.steps import batches_of, call_step, steps_for
from autograder.submissions.cells import Cell


@dataclass(frozen=True)
class HiddenRun:
    """Code that has met a hidden test may have put it in any text here, so none of that text may reach a student."""

    notebook: Notebook
    results: Mapping[Cell, StepResult]
    judged: Mapping[Cell, Judged]
    files_found: Mapping[str, bytes]
    files_left: Mapping[str, bytes]
    pictures: Pictures
    fit_to_show: Mapping[Cell, StepResult]  # the exception: results that are known to hold nothing secret

    def failed_cell(self, test: Cell) -> Cell | None:
        """The cell that raised, or was stopped, before it could define what this test uses."""
        answers = (cell for cell in self.notebook.answers(self.notebook.tests[test]) if cell in self.results)
        cell = next((each for each in answers if self.results[each].stopped or self.results[each].failure), test)
        while earlier := self._left_undefined_by(cell):
            cell = earlier
        return None if cell is test else cell

    def _left_undefined_by(self, cell: Cell) -> Cell | None:
        """Where a cell ends in a NameError: the cell above it that should have defined that name, and failed."""
        error = self.results[cell].cause
        if not error or error.type != "NameError":
            return None
        missing = set(re.findall(r"'(\w+)'", error.message)[:1])
        failed = (each for each in self._run_above(cell) if self.results[each].stopped or self.results[each].cause)
        return next((each for each in failed if missing & bound_names(each.source)), None)

    def needed_by(self, test: Cell) -> list[Cell]:
        """Its answers, and the cells above that define a name which it or those cells use."""
        answers = self.notebook.answers(self.notebook.tests[test])
        words, needed = set(re.findall(r"\w+", test.source)), []
        for cell in self._run_above(test):
            if cell in answers or words & bound_names(cell.source):
                words.update(re.findall(r"\w+", cell.source))
                needed.append(cell)
        return needed[::-1]

    def _run_above(self, cell: Cell) -> list[Cell]:
        """Nearest first, and without the tests."""
        above = reversed(self.notebook.above(cell))
        return [each for each in above if each in self.results and each not in self.notebook.tests]


def run_hidden(job: Job, notebook: Notebook, workspace: Workspace) -> HiddenRun:
    with Run(workspace) as run:
        results = run.perform(steps_for(job, notebook, secret=True))
        judge = _Judge(job, run, notebook)
        judged = {
            cell: found
            for cell, slot in notebook.tests.items()
            if slot.scored and (found := judge.rule(cell, results[cell]))
        }
        # Stand-ins come last. Once the judge has answered for a function, the student's code could copy its results.
        judged |= _with_later_cells(judge, judged)
        judged |= _with_helpers_put_right(job, judge, notebook, judged)
        # What it is asked from here on says something about classmates, which must not reach a later notebook.
        fit = {} if workspace.keep_files else fit_to_show(job, run, notebook, results, judged)
        pictures = {} if workspace.keep_files else draw_one_offs(job, run, results.values())
    return HiddenRun(notebook, results, judged, workspace.files, run.files_left, pictures, fit)


class _Judge:
    def __init__(self, job: Job, run: Run, notebook: Notebook) -> None:
        self._job, self._run, self._notebook = job, run, notebook
        self._code: list[str] = []  # of every cell but the tests
        self._code_above: dict[Cell, int] = {}  # how much of it comes before each test
        for cell in notebook.cells:
            if cell in notebook.tests:
                self._code_above[cell] = len(self._code)
            elif cell.kind == "code":
                self._code.append(cell.source)

    def rule(self, test: Cell, result: StepResult, again: bool = False, stand_ins: Sequence[str] = ()) -> Judged | None:
        """From the answer's first batch. Any others, which are for speed, are run now."""
        name = str(self._notebook.tests[test].scored)
        if not result.reply or result.failure:
            return None
        batches = range(1, len(batches_of(self._job.part(name), True)))
        results = [result, *(self._call(name, stand_ins, number) for number in batches)]
        sources = self._code if again else self._code[: self._code_above[test]]
        verdict, grounds = verdict_on(self._job, name, results, sources)
        uses = frozenset(result.reply.uses)
        return Judged(name, verdict, grounds, sources, uses, again, stand_ins) if verdict else None

    def call_again(self, test: Cell, name: str, stand_ins: Sequence[str] = ()) -> Judged | None:
        return self.rule(test, self._call(name, stand_ins), True, stand_ins)

    def _call(self, name: str, stand_ins: Sequence[str], number: int = 0) -> StepResult:
        return self._run.perform({name: call_step(self._job, name, True, stand_ins, number)})[name]


def _with_later_cells(judge: _Judge, judged: Mapping[Cell, Judged]) -> dict[Cell, Judged]:
    """A function may call one that the notebook defines further down, as it can once every cell has been run."""
    early = {cell: first for cell, first in judged.items() if first.verdict.raised == "NameError"}
    again = {cell: judge.call_again(cell, first.name) for cell, first in early.items()}
    return {cell: new for cell, new in again.items() if new and new.verdict.share >= early[cell].verdict.share}


def _with_helpers_put_right(
    job: Job, judge: _Judge, notebook: Notebook, judged: Mapping[Cell, Judged]
) -> dict[Cell, Judged]:
    """One slip is charged once: a function is judged as if the wrong functions that it calls were right."""
    right = {each.name for each in judged.values() if each.verdict.share == 1}
    scored = (slot.scored for slot in notebook.tests.values() if slot.scored)
    wrong = {name for name in scored if name not in right and job.part(name).spec.is_called}
    callers = {cell: each for cell, each in judged.items() if each.name in wrong and each.uses & wrong - {each.name}}
    settled = wrong - {each.name for each in callers.values()}
    better = {}
    # Helpers before their callers, so that no function is judged again after the judge has answered for it.
    for cell, own in sorted(callers.items(), key=lambda pair: len(pair[1].uses & wrong)):
        helpers = sorted(name for name in own.uses & settled if job.part(name).can_stand_in)
        if helpers and (helped := judge.call_again(cell, own.name, helpers)) and _merit(helped) > _merit(own):
            better[cell] = helped
        settled.add(own.name)
    return better


def _merit(judged: Judged) -> tuple[float, bool]:
    """At equal points, the verdict that can name the mistake."""
    return judged.verdict.share, judged.verdict.mistake is not None
