"""What is known about one graded answer, as data. The public cases ship to students in this form."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from .calls import Outcome
from .compare import Tolerance, equal
from .values import from_data, to_data

Kind = Literal["function", "value", "choice"]


@dataclass(frozen=True)
class Mistake:
    """A listed misconception."""

    name: str
    explanation: str
    try_next: str = ""
    credit: float = 0.0


@dataclass
class Case:
    arguments: list[Any]
    expected: Any
    mistaken: dict[str, Outcome] = field(default_factory=dict)  # what each misconception gives
    group: str = ""


@dataclass
class Spec:
    name: str
    kind: Kind
    exercise: str
    title: str
    parameters: list[str] = field(default_factory=list)
    returns: list[str] = field(default_factory=list)
    tolerance: Tolerance = field(default_factory=Tolerance)
    hints: list[str] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    examples: list[Case] = field(default_factory=list)
    options: list[str] = field(default_factory=list)

    def passes(self, case: Case, outcome: Outcome) -> bool:
        return outcome.error is None and equal(outcome.value, case.expected, self.tolerance)

    def matching_mistake(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Mistake | None:
        """The misconception that gives these outcomes on every case. A right answer has none."""
        pairs = list(zip(cases, outcomes, strict=True))
        if all(self.passes(*pair) for pair in pairs) or all(outcome.error for outcome in outcomes):
            return None
        for mistake in self.mistakes:
            if all(self._alike(outcome, case.mistaken[mistake.name]) for case, outcome in pairs):
                return mistake
        return None

    def _alike(self, theirs: Outcome, listed: Outcome) -> bool:
        # One slip raises with `math` and gives NaN or an infinity with NumPy.
        if theirs.error or listed.error:
            return _breaks_down(theirs) and _breaks_down(listed)
        return equal(theirs.value, listed.value, self.tolerance)

    def to_data(self) -> dict[str, Any]:
        examples = [
            [to_data(case.arguments), to_data(case.expected)]
            + [[to_data(outcome.value), outcome.error] for outcome in case.mistaken.values()]
            for case in self.examples
        ]
        return vars(self) | {"mistakes": [asdict(mistake) for mistake in self.mistakes], "examples": examples}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Spec":
        spec = cls(**data)
        spec.tolerance = Tolerance(*data["tolerance"])
        spec.mistakes = [Mistake(**mistake) for mistake in data["mistakes"]]
        spec.examples = []
        for arguments, expected, *listed in data["examples"]:
            outcomes = (Outcome(from_data(value), error) for value, error in listed)
            mistaken = dict(zip((mistake.name for mistake in spec.mistakes), outcomes, strict=True))
            spec.examples.append(Case(from_data(arguments), from_data(expected), mistaken))
        return spec


def dump_specs(specs: Sequence[Spec]) -> str:
    return json.dumps([spec.to_data() for spec in specs])


def load_specs(text: str) -> dict[str, Spec]:
    return {data["name"]: Spec.from_data(data) for data in json.loads(text)}


def chosen_letter(value: Any) -> str:
    """'b', 'B', '(b)' and 'b.' are one answer."""
    return value.strip(" ().\t\n").lower() if isinstance(value, str) else ""


def _breaks_down(outcome: Outcome) -> bool:
    def undefined(value: Any) -> bool:
        if isinstance(value, list):
            return any(map(undefined, value))
        return isinstance(value, float | np.ndarray) and not np.isfinite(value).all()

    return outcome.error is not None or undefined(outcome.value)
