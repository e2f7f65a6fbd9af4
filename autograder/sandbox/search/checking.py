"""Try versions of a program on checks, and count the work against a budget."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from autograder.sandbox.search.running import FAILURES, Bench
from autograder.student.lines import Block
from autograder.student.stepping import TooManySteps

Program = tuple[Block, ...]
PASSES, DIFFERS, RAISES, UNDEFINED = 0, 2, 3, 4  # the loss on one check

_PER_RUN = 30  # steps: what a call costs beside its lines
_FIRST_LIMIT, _LEAST_LIMIT, _SOLUTION_LIMIT = 300_000, 600, 3_000_000  # steps for one check
_MOST_SECONDS = 6  # several times what the budget takes, unless the work is inside compiled libraries


@dataclass(eq=False)
class Check:
    function: str  # the last-defined function that it tries
    passes: Callable[[], bool]  # raises if the program does
    required: bool  # whether the score depends on it
    limit: int = _LEAST_LIMIT
    most_calls: int = 50_000  # into libraries: a change may build a list that holds itself, which has no end to compare


class Checker:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.spent = 0  # steps
        self._deadline = time.process_time() + _MOST_SECONDS

    def within(self, budget: int) -> bool:
        return self.spent < budget and time.process_time() < self._deadline

    def load(self, program: Program) -> bool:
        try:
            self.bench.load(program)
        except FAILURES:
            return False
        return True

    def loss(self, check: Check, limit: int = 0) -> int:
        """Of the program that was loaded last."""
        self.bench.meter.most_library_calls = inf if limit else check.most_calls
        try:
            return PASSES if self.bench.run(limit or check.limit, check.passes) else DIFFERS
        except AssertionError:
            return DIFFERS
        except NameError:
            return UNDEFINED
        except FAILURES:
            return RAISES
        finally:
            self.bench.meter.most_library_calls = inf
            self.spent += _PER_RUN + self.bench.meter.steps + self.bench.meter.library_calls

    def passes(self, program: Program, checks: Iterable[Check]) -> bool:
        return self.load(program) and not any(map(self.loss, checks))

    def passed_by_solution(self, model: Program, checks: Sequence[Check]) -> list[Check]:
        """A part of a test may not work apart from the rest. The steps that each takes raise its limit."""
        passed = []
        for check in checks if self.load(model) else ():
            passed += [] if self.loss(check, _SOLUTION_LIMIT) else [check]
            check.limit += 10 * self.bench.meter.steps
            check.most_calls += 10 * self.bench.meter.library_calls
        return passed

    def allow_for(self, program: Program, checks: Sequence[Check]) -> None:
        """A change may take a few times the steps that the student's own way of working does."""
        extra = _FIRST_LIMIT
        for check in checks if self.load(program) else ():
            with suppress(Exception):
                try:
                    self.bench.run(check.limit + extra, check.passes)
                except TooManySteps:
                    extra = 0  # an endless loop need only be waited for once
                    continue
            check.limit += 3 * self.bench.meter.steps
            check.most_calls += 3 * self.bench.meter.library_calls
