"""Turn a function's outcomes into words: the earliest failure, one counterexample, a cause and a next step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .calls import Outcome
from .compare import MismatchError, close, mismatch
from .patterns import find_pattern
from .spec import Case, Mistake, Spec
from .values import count_values
from .wording import describe, show_apart, show_call

_STAGES = ("crashed", "type", "shape", "value")
_PLOTTED = range(3, 61)


@dataclass
class Finding:
    """Why an answer is not right. In the sentences, `backticks` mark code."""

    summary: str
    call: str = ""
    yours: str = ""
    expected: str = ""
    cause: str = ""
    try_next: str = ""
    misconception: str | None = None
    pattern: str | None = None
    series: list[list[float | None]] = field(default_factory=list)  # theirs and the expected, where a picture helps

    def name_mistake(self, mistake: Mistake) -> None:
        self.misconception, self.pattern = mistake.name, None
        self.cause, self.try_next = mistake.explanation, mistake.try_next or self.try_next

    def as_text(self) -> str:
        rows = {"Call": self.call, "Yours": self.yours, "Expected": self.expected}
        lines = [self.summary, *(f"  {label + ':':<10}{text}" for label, text in rows.items() if text), self.cause]
        return "\n".join(filter(None, [*lines, self.try_next and f"Try this: {self.try_next}"]))


def not_attempted(outcomes: Sequence[Outcome]) -> bool:
    return all(outcome.error == "NotImplementedError" for outcome in outcomes)


def earliest_failure(
    spec: Spec, cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> tuple[Case, Outcome, MismatchError | None] | None:
    """The earliest kind of failure, on its smallest case."""
    failures = []
    for case, outcome in zip(cases, outcomes, strict=True):
        wrong = None if outcome.error else mismatch(outcome.value, case.expected, spec.tolerance)
        if outcome.error or wrong:
            stage = _STAGES.index(wrong.kind if wrong else "crashed")
            # Among cases short enough to read, the author's order decides.
            failures.append(((stage, max(count_values(case.arguments), 16)), case, outcome, wrong))
    return min(failures, key=lambda failure: failure[0])[1:] if failures else None


def diagnose(spec: Spec, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Finding | None:
    """Explain the earliest failure. Every case given may be shown to the student."""
    if not (failure := earliest_failure(spec, cases, outcomes)):
        return None
    case, outcome, wrong = failure
    finding = _wrong_result(spec, wrong) if wrong else _crash(outcome)
    finding.call = show_call(spec.name, spec.parameters, case.arguments)
    if pattern := find_pattern(spec, cases, outcomes):
        finding.pattern, finding.cause, finding.try_next = pattern
    return finding


def _crash(outcome: Outcome) -> Finding:
    where = f" at `{outcome.line}`" if outcome.line else ""
    return Finding(
        f"It raises {outcome.error}{where}.",
        yours=f"{outcome.error}: {outcome.message}".removesuffix(": "),
        try_next="Make this call in a new cell and read the traceback from the bottom up.",
    )


def _wrong_result(spec: Spec, wrong: MismatchError) -> Finding:
    several = len(spec.returns) > 1
    label = f"result for `{spec.returns[wrong.position]}`" if several and wrong.position is not None else "result"
    yours, expected = show_apart(wrong.got, wrong.want)
    if wrong.kind != "value":
        names = f" ({', '.join(spec.returns)})" if several and wrong.position is None else ""
        summary = f"Your {label} should be {describe(wrong.want)}{names}, but is {describe(wrong.got)}."
        return Finding(summary, "", yours, expected, try_next="Compare your `return` line with what the task asks for.")
    finding = Finding(f"Your {label} has the wrong value.", "", yours, expected)
    finding.try_next = "Work this case by hand, and print each step of your code to see where the two part."
    if isinstance(wrong.want, np.ndarray):
        index = tuple(int(i) for i in np.argwhere(~close(wrong.got, wrong.want.astype(float), spec.tolerance))[0])
        got, want = show_apart(wrong.got[index], wrong.want[index])
        finding.summary = f"Your {label} first differs at index {list(index)}: {got}, where {want} is expected."
        if wrong.want.ndim == 1 and len(wrong.want) in _PLOTTED:
            finding.series = [_points(wrong.got), _points(wrong.want)]
    return finding


def _points(array: Any) -> list[float | None]:
    return [float(value) if np.isfinite(value) else None for value in array]
