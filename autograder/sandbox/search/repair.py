"""Look for the smallest change that makes a program pass, within a budget of steps."""

import heapq
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from autograder.sandbox.search.edits import MOST_LINES, STAGES, Editor, unread
from autograder.sandbox.search.running import FAILURES, Bench, GivenUp, file_of
from autograder.student.lines import Block, Code, apply, changes, size_of, tidy
from autograder.student.stepping import TooManySteps

Program = tuple[Block, ...]
PASSES, DIFFERS, RAISES, UNDEFINED = 0, 2, 3, 4  # the loss on one check

_PER_CHARACTER, _PER_RUN = 1, 30  # compiling and calling, in steps of about the same cost as a line
_FIRST_LIMIT, _LEAST_LIMIT = 300_000, 600
_MOST_SECONDS = 6  # several times what the budget takes, unless the work is inside compiled libraries
_PATIENCE = 120  # versions tried after a better one is found, before going on from that one


@dataclass(eq=False)
class Check:
    function: str  # the last-defined function that it tries
    passes: Callable[[], bool]  # raises if the program does
    required: bool  # whether the score depends on it
    limit: int = _LEAST_LIMIT  # steps


class Version(NamedTuple):
    program: Program
    slips: tuple[str, ...] = ()  # the beginners' errors that were corrected on the way here


@dataclass(order=True)
class _Lead:
    """A version that fails less than the one that it came from, and the changes to it that are still untried."""

    loss: int
    size: int
    number: int
    version: Version = field(compare=False)
    edits: Iterator[Version] | None = field(default=None, compare=False)
    failing: list[Check] = field(default_factory=list, compare=False)
    losses: dict[Check, int] = field(default_factory=dict, compare=False)


class Search:
    def __init__(
        self, bench: Bench, right: Mapping[str, Sequence[tuple[Block, Block]]], locked: Collection[int], budget: int
    ) -> None:
        """`right` holds each function's right versions, with their outlines. `locked` blocks are the instructor's."""
        self._bench, self._right, self._locked, self._budget = bench, right, locked, budget
        self._deadline = time.process_time() + _MOST_SECONDS
        self._settled: set[str] = set()
        self.helpful: Version | None = None  # short of a fix: the best that correcting beginners' errors achieves

    def fix(self, program: Program, checks: Sequence[Check]) -> Version | None:
        """Each function is put right in turn, so that a mistake in each of three is three small searches."""
        version: Version | None = Version(program)
        self._allow_for(program, checks)
        with suppress(GivenUp):
            for function in dict.fromkeys(check.function for check in checks):
                version = version and self._fix(version, [check for check in checks if check.function == function])
                self._settled.add(function)
            required = [check for check in checks if check.required]
            if version and version.program != program and self.passes(version.program, required):
                large = _size(program, version.program) > MOST_LINES  # then leave what cost no points
                return self._trimmed(Version(program), version, required) if large else version
        return None

    def passes(self, program: Program, checks: Sequence[Check]) -> bool:
        return self._load(program) and not any(map(self._loss, checks))

    def _allow_for(self, program: Program, checks: Sequence[Check]) -> None:
        """A change may take a few times the steps that the student's own way of working does."""
        endless = 0
        for check in checks if self._load(program) else ():
            with suppress(Exception):
                try:
                    self._bench.run(check.limit + (_FIRST_LIMIT if not endless else 0), check.passes)
                except TooManySteps:
                    endless += 1
                    continue
            check.limit += 3 * self._bench.meter.steps

    def _load(self, program: Program) -> bool:
        try:
            self._bench.load(program)
        except FAILURES:
            return False
        return True

    def _loss(self, check: Check) -> int:
        try:
            return PASSES if self._bench.run(check.limit, check.passes) else DIFFERS
        except AssertionError:
            return DIFFERS
        except NameError:
            return UNDEFINED
        except FAILURES:
            return RAISES
        finally:
            if time.process_time() > self._deadline:
                self._budget = 0
            self._budget -= _PER_RUN + self._bench.meter.steps + self._bench.meter.library_calls

    def _fix(self, start: Version, checks: list[Check]) -> Version | None:
        """Best first: try changes to the version that fails least, and come back to the others if it leads nowhere."""
        leads, tried = [_Lead(RAISES * len(checks), 0, 0, start)], {start.program}
        fallback = None  # passes every test, but still differs from the solution somewhere
        large = None  # a whole fix, kept in case there is no small one
        while leads and self._budget > 0:
            lead = heapq.heappop(leads)
            if lead.edits is None:
                self._open(lead, checks, MOST_LINES - lead.size)
                if not lead.failing:
                    return lead.version
                if not any(check.required for check in lead.failing):
                    fallback = fallback or lead.version
            patience = None
            for version in lead.edits or ():
                if version.program in tried:
                    continue
                tried.add(version.program)
                loss = self._improvement(version.program, lead, checks)
                if loss is not None and (found := self._lead(start, version, loss, len(tried))):
                    if not loss:
                        found = self._lead(start, self._trimmed(start, found.version, checks), 0, 0) or found
                        if found.size <= MOST_LINES:
                            return found.version
                        large = min(large or found, found)
                        continue
                    if len(version.slips) > len(lead.version.slips) and not lead.size and not self.helpful:
                        self.helpful = found.version if self._spoils_nothing(found.version, lead) else None
                    heapq.heappush(leads, found)
                    patience = patience or len(tried) + _PATIENCE
                if self._budget <= 0 or (patience and len(tried) > patience):
                    heapq.heappush(leads, lead)
                    break
        return large.version if large else fallback

    def _spoils_nothing(self, version: Version, lead: _Lead) -> bool:
        return self._load(version.program) and all(self._loss(check) <= loss for check, loss in lead.losses.items())

    def _lead(self, start: Version, version: Version, loss: int, number: int) -> _Lead | None:
        program = tuple(
            old if old == new else tidy(new) for old, new in zip(start.program, version.program, strict=True)
        )
        # Pasting in a right line can make their own work idle, which is as large a change as deleting it.
        idle = sum(
            len(unread(new) - unread(old)) for old, new in zip(start.program, program, strict=True) if old != new
        )
        size = _size(start.program, program) + idle * MOST_LINES * (not loss)
        if size > MOST_LINES and loss:
            return None
        return _Lead(loss, size, number, Version(program, version.slips))

    def _open(self, lead: _Lead, checks: list[Check], room: int) -> None:
        """Find what fails, and which lines run when it does. Only a change to those can help."""
        meter, visited = self._bench.meter, set()
        loaded = self._load(lead.version.program)
        for check in checks:
            meter.visited = set()
            lead.losses[check] = self._loss(check) if loaded else RAISES
            visited |= meter.visited if lead.losses[check] else set()
        meter.visited = None
        lead.failing = [check for check in checks if lead.losses[check]]
        lead.loss = sum(lead.losses.values())
        lead.edits = self._edits(lead.version, visited, room)

    def _improvement(self, program: Program, lead: _Lead, checks: list[Check]) -> int | None:
        """The program's loss, if it is less than the lead's. Most are ruled out by one or two small calls."""
        self._budget -= _PER_CHARACTER * sum(
            len(line) for a, b in zip(program, lead.version.program, strict=True) if a != b for line in a
        )
        if not self._load(program):
            return None
        for first in dict.fromkeys([lead.failing[0], lead.failing[len(lead.failing) // 2]]):
            if (loss := self._loss(first)) < lead.losses[first]:
                break
        else:
            return None
        broken = 0
        for check in list(checks):
            if check is not first and (more := self._loss(check)):
                loss += more
                if more > lead.losses[check]:
                    broken += 1
                    checks.insert(0, checks.pop(checks.index(check)))  # it is likely to rule out the next one too
                if loss >= lead.loss or broken > 2:
                    return None
        return loss

    def _edits(self, version: Version, visited: set[tuple[str, int]], room: int) -> Iterator[Version]:
        known = [*self._bench.names, *filter(None, map(name_of, version.program))]
        editors = {}
        for index, block in reversed(list(enumerate(version.program))):
            lines = {line for file, line in visited if file == file_of(index)}
            if not block[0].startswith(("def ", "class ", "@", "import ", "from ")):
                lines = set(range(1, len(block) + 1))
            if lines and index not in self._locked and name_of(block) not in self._settled:
                editors[index] = Editor(Code(block), lines | {1}, known, self._right.get(name_of(block), ()), room)
        for stage, (index, editor) in product(STAGES, editors.items()):
            for slip, block in editor.edits(stage):
                program = (*version.program[:index], block, *version.program[index + 1 :])
                yield Version(program, (*version.slips, slip) if slip else version.slips)

    def _trimmed(self, start: Version, found: Version, checks: list[Check]) -> Version:
        """Without the changes that turn out not to be needed."""
        for index, old in enumerate(start.program):
            edits = changes(old, found.program[index])
            for edit in list(edits) if _size(start.program, found.program) > 1 else ():
                fewer = [each for each in edits if each != edit]
                program = (*found.program[:index], apply(old, fewer), *found.program[index + 1 :])
                if self.passes(program, checks):
                    edits, found = fewer, Version(program, found.slips)
        return found


def _size(before: Program, after: Program) -> int:
    return sum(size_of(changes(old, new)) for old, new in zip(before, after, strict=True) if old != new)


def name_of(block: Block) -> str:
    found = re.search(r"^(?:def|class) (\w+)", "\n".join(block), re.MULTILINE)
    return found[1] if found else ""
