"""Score an answer on its hidden cases, and explain it from cases that may be shown."""

import builtins
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.judge.exercise import Part
from autograder.student.calls import Outcome, call_each
from autograder.student.compare import MismatchError, conform, equal, mismatch
from autograder.student.diagnosis import Finding, diagnose, not_attempted
from autograder.student.patterns import find_pattern
from autograder.student.spec import Mistake, chosen_letter
from autograder.student.values import Table
from autograder.student.wording import describe

# Any other name was chosen by the student's code, and could spell out a hidden input.
KNOWN_ERRORS = {
    name for name, each in vars(builtins).items() if isinstance(each, type) and issubclass(each, BaseException)
}


@dataclass
class Verdict:
    """Holds nothing that the student's code wrote, since hidden inputs passed through that code."""

    share: float
    attempted: bool = True
    groups: dict[str, bool] = field(default_factory=dict)
    mistake: Mistake | None = None
    raised: str | None = None  # a built-in exception that a hidden case met
    behaviour: str = ""  # the same for wrong answers that behave alike


def outcomes_of(part: Part, answer: Any) -> list[Outcome]:
    """Run an answer in this process. That is for staff code only; students' code runs in the sandbox."""
    function = answer if part.spec.kind == "function" else lambda: answer
    return call_each(function, (case.arguments for case in part.hidden))


def judge(part: Part, outcomes: Sequence[Outcome]) -> Verdict:
    spec = part.spec
    if not_attempted(outcomes) or (spec.kind != "function" and _is_empty(outcomes[0].value)):
        return Verdict(0.0, attempted=False)
    if spec.kind == "choice":
        outcomes = [Outcome(chosen_letter(outcomes[0].value))]
    groups: dict[str, bool] = {}
    for case, outcome in zip(part.hidden, outcomes, strict=True):
        groups[case.group] = groups.get(case.group, True) and spec.passes(case, outcome)
    if all(groups.values()):
        return Verdict(1.0, groups=groups)
    earned = sum(group.weight for group in part.groups if groups.get(group.label))
    share = earned / sum(group.weight for group in part.groups) if earned else 0.0
    mistake = spec.matching_mistake(part.hidden, outcomes)
    if mistake:
        share = max(share, mistake.credit)
    if spec.kind == "function" and all(equal(outcome.value, outcomes[0].value) for outcome in outcomes):
        share = 0.0  # a stopped clock is right about some groups
    raised = next((outcome.error for outcome in outcomes if outcome.error in KNOWN_ERRORS), None)
    return Verdict(share, True, groups, mistake, raised, _behaviour(part, outcomes))


def points_for(share: float, max_points: float) -> float:
    return max_points if share == 1 else round(share * max_points, 4)


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _behaviour(part: Part, outcomes: Sequence[Outcome]) -> str:
    digest = hashlib.sha256()

    def add(value: Any) -> None:
        if isinstance(value, Table | dict | list):
            items = value.data if isinstance(value, Table) else value.values() if isinstance(value, dict) else value
            for item in items:
                add(item)
        elif isinstance(value, int | float | np.ndarray):
            with np.errstate(all="ignore"):
                rounded = np.nan_to_num(np.round(np.asarray(value, dtype=float), 9), nan=-7.7) + 0.0
                digest.update(rounded.astype(np.float32).tobytes())
        else:
            digest.update(repr(value).encode())

    for case, outcome in zip(part.hidden, outcomes, strict=True):
        try:
            add(outcome.error or conform(outcome.value, case.expected))
        except MismatchError as wrong:
            add(wrong.kind)
    return digest.hexdigest()[:16]


def explain(part: Part, verdict: Verdict, shown: Sequence[Outcome] | None) -> Finding:
    """Words for a wrong answer. `shown` comes from a run that never met a hidden case, or is None if that failed."""
    spec = part.spec
    finding = None
    if spec.kind == "function" and shown:
        finding = diagnose(spec, part.showable, shown)
    elif spec.kind == "value" and shown:
        finding = _wrong_value(part, shown[0])
    elif spec.kind == "choice" and verdict.mistake:
        finding = Finding(f"You chose ({part.misconceptions[verdict.mistake.name]()}), which is not right.")
    elif spec.kind == "choice":
        finding = Finding(
            "That is not one of the options.", try_next=f"Write one of {', '.join(spec.options)} in quotes."
        )
    if finding is None:
        failed = "; ".join(label for label, passed in verdict.groups.items() if not passed)
        finding = Finding(
            f"It fails hidden cases of this kind: {failed}.",
            cause=f"On at least one of them it raises {verdict.raised}." if verdict.raised else "",
            try_next="Build such an input yourself, and compare your result with the task's conventions.",
        )
    if verdict.mistake and (
        spec.kind != "function"
        or not shown
        or all(map(spec.passes, part.showable, shown))
        or spec.matching_mistake(part.showable, shown) == verdict.mistake
    ):
        finding.name_mistake(verdict.mistake)
        if verdict.share == verdict.mistake.credit > 0:
            finding.cause += f" This near miss keeps {verdict.share:.0%} of the points."
    return finding


def _wrong_value(part: Part, outcome: Outcome) -> Finding:
    """The expected value is the answer itself, so it is never shown."""
    wrong = mismatch(outcome.value, part.hidden[0].expected, part.spec.tolerance)
    advice = "Go through the task one step at a time, and display each intermediate result."
    if wrong and wrong.kind != "value":
        return Finding(f"It should be {describe(wrong.want)}, but is {describe(wrong.got)}.", try_next=advice)
    finding = Finding("It has the right form and the wrong value.", try_next=advice)
    if wrong and (pattern := find_pattern(part.spec, part.hidden, [outcome])):
        finding.pattern, finding.cause, finding.try_next = pattern
    return finding
