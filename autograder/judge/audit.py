"""Find what is unsound in a function's cases, before a student does."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from autograder.student.calls import Outcome
from autograder.student.compare import equal
from autograder.student.spec import Case, Spec
from autograder.student.values import to_data
from autograder.student.values.types import Raised


def audit_cases(spec: Spec, public: Sequence[Case], hidden: Sequence[Case]) -> Iterator[str]:
    if not public:
        yield f"it has no public cases: call {spec.name}.examples(...)"
        return
    for mistake in spec.mistakes:
        if spec.matching_mistake(public, [case.mistaken[mistake.name] for case in public]) != mistake:
            yield f"no public case singles out misconception {mistake.name}, so `check` cannot name it"
    for label, group in groupby(hidden, key=lambda case: case.group):
        cases = list(group)
        if all(any(_same_arguments(case, shown) for shown in public) for case in cases):
            yield f"every case in {label!r} is also a public one, so the release gives the group away"
        # Raising is the same on every case, and a sample or a script's results cannot be guessed.
        guessable = not isinstance(cases[0].expected, Raised) and (len(cases) > 1 or spec.trial.probe is None)
        guess = Outcome(cases[0].expected)
        if guessable and not spec.comparer.is_random and all(spec.passes(case, guess) for case in cases):
            yield f"every case in {label!r} has the same answer, so a guess would pass the group"


def _same_arguments(one: Case, other: Case) -> bool:
    return equal(one.arguments, other.arguments) or to_data(one.arguments) == to_data(other.arguments)
