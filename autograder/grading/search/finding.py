"""The search for one program: first a counterexample, then a fix."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from autograder.course.files import value_digest
from autograder.gradebook.advice import Counterexample
from autograder.grading.job import Job
from autograder.grading.once import Once
from autograder.grading.search.asking import Forks, NoAnswerError
from autograder.grading.search.condensing import condensed
from autograder.grading.search.counterexamples import Difference, Trial, differences, examples_for, trials_for
from autograder.grading.search.questions import Program, Question
from autograder.grading.search.slicing import placed
from autograder.judge.part import Part
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.search.borrowing import outline
from autograder.sandbox.search.examples import Example
from autograder.sandbox.search.repair import name_of
from autograder.student.beginners import SLIPS
from autograder.student.lines import Block
from autograder.student.spec import Case, dump_specs
from autograder.student.values import count_values

_BUDGET = 2_800_000  # steps
_BUDGET_IF_NAMED = 120_000  # a listed misconception already says what is wrong, so only an easy fix is worth finding
_EXAMPLES_CHECKED = 24  # for each function, beside the tests, so that a fix does not merely suit a few of them
_MOST_ADDED = 50  # lines
_CONDENSED = 10  # of the shortest right answers, beside the solution

_tried_solutions = Once[tuple[list[Example], list[Any]]](100)  # by question, for a server that grades one at a time


class Found(msgspec.Struct, omit_defaults=True):
    """What is stored for a program."""

    counterexample: Counterexample | None = None
    program: list[Block] = []  # with the change made
    slips: list[str] = []
    passes: bool = False  # whether that change is a whole fix
    cures: bool = False  # whether it removes the counterexample


@dataclass
class Brief:
    """What the searches for all of one question's programs share, as data that can be sent to another machine."""

    notebook: str
    trials: list[Trial]
    given: list[str]
    request: dict[str, Any]  # for a fix. Empty if none can be looked for


def prepare(job: Job, sandbox: Sandbox, question: Question, right: Mapping[Program, int], surroundings: str) -> Brief:
    """`surroundings` is a digest of all but the notebooks that a search depends on."""
    versions: dict[str, dict[Block, Block]] = {}
    for block in (block for program in (question.model, *right) for block in program.blocks):
        if block[0].startswith("def "):
            versions.setdefault(name_of(block), {}).setdefault(outline(block), block)
    for each in versions.values():
        for block in [*list(each.values())[:1], *sorted(each.values(), key=len)[:_CONDENSED]]:
            each.setdefault(outline(short := condensed(block)), short)
    lenders = {name: [(block, shape) for shape, block in each.items()] for name, each in versions.items()}
    notebook = question.notebook.name
    if question.scored and job.part(question.scored).spec.comparer.is_costly:  # such as one that draws each figure
        return Brief(notebook, [], [], {})
    given, tests = ([], []) if question.scored else question.checks
    given = [*question.model.given, *given]
    graded = {
        "model": question.model.blocks,
        "tests": tests,
        "spec": question.scored and _cases(job.part(question.scored)),
    }
    forks, key = Forks(job, sandbox, notebook), value_digest((surroundings, question.digest, graded))
    examples, costs = _tried_solutions.get(key, lambda: _try_solution(forks, question, given, graded))
    # Unless the solution passes these here, no fix could be checked as it is graded.
    can_fix = costs and all(costs if question.scored else costs[-1:])
    if not can_fix:  # it may only have run out of time
        _tried_solutions.forget(key)
    request = graded | {"right": lenders, "costs": costs} if can_fix else {}
    return Brief(notebook, trials_for(forks, question, examples, right), given, request)


def _try_solution(
    forks: Forks, question: Question, given: list[str], graded: dict[str, Any]
) -> tuple[list[Example], list[Any]]:
    """Calls with the solution's results, and what each test costs it."""
    examples, costs = [], []
    with suppress(NoAnswerError), forks.fork() as ask:  # the examples first, since the other request has hidden tests
        examples = [] if question.scored else examples_for(ask, question)
        costs = ask("solution_costs", given=given, **graded)
    return examples, costs


def _cases(part: Part) -> str:
    cases = sorted([*part.public, *part.hidden], key=lambda case: count_values(case.arguments))
    examples = [Case(case.arguments, case.expected) for case in cases]
    return dump_specs([replace(part.public_spec(), mistakes=[], timed=[], examples=examples)])


def search(job: Job, sandbox: Sandbox, brief: Brief, program: Program, stopped: bool, named: bool = False) -> Found:
    """`stopped` says that the scoring run had to stop the program, and `named` that it matches a misconception."""
    forks, wrong, found = Forks(job, sandbox, brief.notebook), None, Found()
    if brief.trials:
        with suppress(NoAnswerError), forks.fork() as ask:
            # In this order: the fork has heard nothing secret until it is asked for a fix.
            wrong = differences(ask, program, brief.trials, stopped)
            found = _fix(ask, brief, program, wrong, named)
    if wrong is None and brief.request:  # there are no trials, or the program broke its fork on one
        with suppress(NoAnswerError), forks.fork() as ask:
            found = _fix(ask, brief, program, [], named)
    difference = wrong[0] if wrong else None
    found.counterexample = difference.words if difference and (difference.certain or found.cures) else None
    return found


def _fix(ask: Callable[..., Any], brief: Brief, program: Program, wrong: Sequence[Difference], named: bool) -> Found:
    if not brief.request:
        return Found()
    answer = ask(
        "fix",
        **brief.request,
        given=list(dict.fromkeys([*brief.given, *program.given])),
        program=program.blocks,
        locked=program.locked,
        examples=_examples_to_pass(brief.trials, wrong),
        shown=wrong[0].trial.example if wrong else None,
        budget=_BUDGET_IF_NAMED if named else _BUDGET,
    )
    with suppress(msgspec.ValidationError):
        return _believed(msgspec.convert(answer, Found), program)
    return Found()


def _examples_to_pass(trials: Sequence[Trial], wrong: Sequence[Difference]) -> list[Example]:
    """For each function, a few that the program is known to fail, and then a spread of the others."""
    chosen = []
    for function in dict.fromkeys(trial.example.function for trial in trials):
        own = [trial.example for trial in trials if trial.vouched and trial.example.function == function]
        failed = [each.trial.example for each in wrong if each.certain and each.trial.example.function == function][:3]
        chosen += failed + [each for each in own[:: len(own) // _EXAMPLES_CHECKED + 1] if each not in failed]
    return chosen


def _believed(found: Found, program: Program) -> Found:
    """The student's code ran in that fork, and may have written its answer."""
    if len(found.program) != len(program.blocks) or not set(found.slips) <= SLIPS.keys():
        return Found()
    blocks = [tuple(line for each in placed("\n".join(new)) for line in each.statement.block) for new in found.program]
    for index, (old, new) in enumerate(zip(program.blocks, blocks, strict=True)):
        if old != new and (index in program.locked or not 0 < len(new) < len(old) + _MOST_ADDED):
            return Found()
    return Found(None, blocks, found.slips[:3], found.passes, found.cures)
