"""Groups of large cases that limit what an answer may cost. `student/cost.py` does the counting."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from autograder.judge.cases import Group
from autograder.student.calls import call_each
from autograder.student.cost import MOST_STEPS, UNCOUNTED_SECONDS
from autograder.student.spec import Case, Timed
from autograder.student.values import count_values

if TYPE_CHECKING:
    from autograder.judge.kinds.function import FunctionPart

_ALLOWANCE = 200  # steps for checks and setting up, which a vectorised reference does not have
_LOGARITHMS = 3  # room for a factor of log n, and for luck in the smallest case
_LEAST_RANGE = 10


def timed_groups(part: "FunctionPart", stream: str) -> list[Timed]:
    return [_timed(part, group, stream) for group in part.groups if group.is_timed]


def _size(arguments: list[Any]) -> int:
    """How many values the arguments hold or, if they hold few, the largest whole number, as in `primes(n)`."""
    held = count_values(arguments)
    return held if held > 2 * len(arguments) else max(1, held, *(each for each in arguments if isinstance(each, int)))


def _timed(part: "FunctionPart", group: Group, stream: str) -> Timed:
    drawn = sorted(group.draw(f"{stream}/{part.spec.name}", part.arguments_of), key=_size)
    sizes = [_size(arguments) for arguments in drawn]
    growth = [] if group.growth is None else [_LOGARITHMS * (size / sizes[0]) ** group.growth for size in sizes]
    if growth and sizes[-1] < _LEAST_RANGE * sizes[0]:
        raise group.place.error(f"To measure growth, the largest case must be {_LEAST_RANGE} times the smallest.")
    steps = [MOST_STEPS] * len(drawn)
    attempt: Any = replace(part.trial_for("reference"), steps=steps, growth=growth).attempt(part.reference)
    attempt.meter.seconds = float("inf")  # the load on this machine must not stop the grading
    cases = [Case(arguments, None, group=group.label) for arguments in drawn]
    for case, outcome in zip(cases, call_each(attempt, drawn), strict=True):
        case.expected = part.expected_from(outcome, case)
    if group.cost is not None:
        steps = [min(int(group.cost * count) + _ALLOWANCE, MOST_STEPS) for count in attempt.meter.counts]
    return Timed(group.label, replace(part.shipped_trial("answer"), forbidden=[], steps=steps, growth=growth), cases)


def audit(part: "FunctionPart") -> Iterator[str]:
    for timed in part.timed:
        started = time.thread_time()
        part.outcome_of(part.reference, timed.cases[-1].arguments, "reference")
        if time.thread_time() - started > UNCOUNTED_SECONDS / 4:
            yield f"its reference needs too long on {timed.label!r} to leave a safe margin: use smaller cases"
