"""What is known about one graded answer, as data. The public cases ship to students in this form."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .calls import Outcome
from .compare import Tolerance
from .comparers import Comparer
from .conforming import MismatchError
from .trials import Trial
from .values import fresh, from_data, to_data
from .values.types import Raised
from .wording import show_call

if TYPE_CHECKING:
    from .cards import Card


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
class Timed:
    """Large cases, and the trial that limits what they may cost."""

    label: str
    trial: Trial
    cases: list[Case]


@dataclass
class Spec:
    """Each kind of answer has a subclass in `kinds/`, in a module of the kind's name."""

    kind: ClassVar[str]
    is_called: ClassVar[bool] = False  # on cases, some of which are public; any other answer is itself the secret

    name: str
    exercise: str
    title: str
    parameters: list[str] = field(default_factory=list)
    returns: list[str] = field(default_factory=list)
    tolerance: Tolerance = field(default_factory=Tolerance)
    hints: list[str] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    examples: list[Case] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    trial: Trial = field(default_factory=Trial)
    compare: Any = None  # a Comparer or, in the kit, the recipe for one
    timed: list[Timed] = field(default_factory=list)

    def examine(self, namespace: dict[str, Any], failing_helper: Callable[[], str | None]) -> "Card":
        """What `check` says of an answer that is there."""
        raise NotImplementedError

    @cached_property
    def comparer(self) -> Comparer:
        return fresh(self.compare) or Comparer()

    @cached_property
    def _probe(self) -> Any:
        return fresh(self.trial.probe)

    @property
    def advice(self) -> str:
        """What to try after a wrong value, if its comparer or its probe knows better than working by hand."""
        return self.comparer.advice or getattr(self._probe, "advice", "")

    @property
    def is_plain(self) -> bool:
        """Whether right means equal to what the reference returns, so that the numbers can be studied for a slip."""
        return self.compare is None and self.trial.probe is None

    def mismatch(self, case: Case, outcome: Outcome) -> MismatchError | None:
        if outcome.error or isinstance(case.expected, Raised):
            got = Raised(outcome.error) if outcome.error else outcome.value
            same = isinstance(case.expected, Raised) and isinstance(got, Raised) and got == case.expected
            return None if same else MismatchError("crashed" if outcome.error else "value", got, case.expected)
        return self.comparer.mismatch(outcome.value, case.expected, self.tolerance, case.arguments)

    def passes(self, case: Case, outcome: Outcome) -> bool:
        return self.mismatch(case, outcome) is None

    def call_text(self, case: Case, wrong: MismatchError | None = None) -> str:
        """The case, short enough to read."""
        if self.trial.shown:
            return self.trial.probe_call(self.name, show_call("", self.parameters, case.arguments)[1:-1])
        return show_call(self.name, self.parameters, case.arguments)

    def focus(self, case: Case, wrong: MismatchError) -> tuple[str, MismatchError]:
        """What to call the result that is wrong, and the difference as seen from that result."""
        if len(self.returns) < 2:
            return "The result" if self.trial.shown else getattr(self._probe, "subject", "Your result"), wrong
        if wrong.path and wrong.path[0][0] == "index" and wrong.path[0][1] < len(self.returns):
            return f"Your result for `{self.returns[wrong.path[0][1]]}`", wrong.at(wrong.path[0][1])
        return f"Your result ({', '.join(self.returns)})", wrong

    def matching_mistake(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Mistake | None:
        """The misconception that gives these outcomes on every case. A right answer has none."""
        pairs = list(zip(cases, outcomes, strict=True))
        if not self.mistakes or all(outcome.error for outcome in outcomes) or all(self.passes(*pair) for pair in pairs):
            return None
        for mistake in self.mistakes:
            if all(self._alike(outcome, case.mistaken[mistake.name], case) for case, outcome in pairs):
                return mistake
        return None

    def _alike(self, theirs: Outcome, listed: Outcome, case: Case) -> bool:
        if isinstance(case.expected, Raised) and self.passes(case, theirs) != self.passes(case, listed):
            return False
        # One slip raises with `math` and gives NaN or an infinity with NumPy.
        if theirs.error or listed.error:
            return _breaks_down(theirs) and _breaks_down(listed)
        return self.comparer.alike(theirs.value, listed.value, self.tolerance)

    def to_data(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__ if name in vars(self)}
        return fields | {
            "kind": self.kind,
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "examples": [_case_data(case) for case in self.examples],
            "trial": self.trial.to_data(),
            "compare": to_data(self.compare),
            "timed": [[each.label, each.trial.to_data(), list(map(_case_data, each.cases))] for each in self.timed],
        }


def _case_data(case: Case) -> list[Any]:
    listed = ([to_data(outcome.value), outcome.error] for outcome in case.mistaken.values())
    return [to_data(case.arguments), to_data(case.expected), *listed]


def _case_from(data: list[Any], mistakes: Sequence[Mistake]) -> Case:
    arguments, expected, *listed = data
    outcomes = (Outcome(from_data(value, trusted=True), error) for value, error in listed)
    mistaken = dict(zip((mistake.name for mistake in mistakes), outcomes, strict=False))
    return Case(from_data(arguments, trusted=True), from_data(expected, trusted=True), mistaken)


def _spec_from(data: dict[str, Any]) -> Spec:
    mistakes = [Mistake(**mistake) for mistake in data["mistakes"]]
    timed = data.get("timed", ())
    fields = data | {
        "tolerance": Tolerance(*data["tolerance"]),
        "mistakes": mistakes,
        "examples": [_case_from(case, mistakes) for case in data["examples"]],
        "trial": Trial.from_data(data.get("trial", {})),
        "compare": from_data(data.get("compare"), trusted=True),
        "timed": [
            Timed(label, Trial.from_data(how), [_case_from(c, ()) for c in cases]) for label, how, cases in timed
        ],
    }
    spec: Spec = import_module(f"{__package__}.kinds.{fields.pop('kind')}").SPEC(**fields)
    return spec


def dump_specs(specs: Sequence[Spec]) -> str:
    return json.dumps([spec.to_data() for spec in specs])


def load_specs(text: str) -> dict[str, Spec]:
    return {data["name"]: _spec_from(data) for data in json.loads(text)}


def _breaks_down(outcome: Outcome) -> bool:
    def undefined(value: Any) -> bool:
        if isinstance(value, list | tuple):
            return any(map(undefined, value))
        return isinstance(value, float | np.ndarray) and not np.isfinite(value).all()

    return outcome.error is not None or undefined(outcome.value)
