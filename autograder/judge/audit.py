"""Find what is unsound in an exercise file, before a student does."""

from collections.abc import Iterator
from itertools import groupby

from autograder.judge.exercise import Part
from autograder.judge.scoring import judge
from autograder.student.calls import Outcome
from autograder.student.compare import equal


def audit(part: Part) -> Iterator[str]:
    spec = part.spec
    if judge(part, [Outcome(case.expected) for case in part.hidden]).share != 1:
        yield "its reference returns None or something that is not data"
    for mistake in spec.mistakes:
        verdict = judge(part, [case.mistaken[mistake.name] for case in part.hidden])
        if verdict.share == 1:
            yield f"misconception {mistake.name} passes every hidden case"
        elif verdict.mistake is None:
            yield f"misconception {mistake.name} raises on every hidden case"
        elif verdict.mistake != mistake:
            yield f"the hidden cases cannot tell {mistake.name} from {verdict.mistake.name}"
    if spec.kind == "function":
        yield from _audit_cases(part)


def _audit_cases(part: Part) -> Iterator[str]:
    spec = part.spec
    if not part.public:
        yield f"it has no public cases: call {spec.name}.examples(...)"
        return
    for mistake in spec.mistakes:
        if spec.matching_mistake(part.public, [case.mistaken[mistake.name] for case in part.public]) != mistake:
            yield f"no public case singles out misconception {mistake.name}, so `check` cannot name it"
    found = {label: list(cases) for label, cases in groupby(part.hidden, key=lambda case: case.group)}
    if len(found) != len(part.groups) or any(group.weight <= 0 for group in part.groups):
        yield "each group needs its own label, a positive weight and at least one case"
    public = [case.arguments for case in part.public]
    for label, cases in found.items():
        if all(any(equal(case.arguments, shown) for shown in public) for case in cases):
            yield f"every case in {label!r} is also a public one, so the release gives the group away"
        if all(equal(cases[0].expected, case.expected, spec.tolerance) for case in cases):
            yield f"every case in {label!r} has the same answer, so a guess would pass the group"
