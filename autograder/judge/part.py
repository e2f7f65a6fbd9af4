"""One graded answer. Each kind of answer is a subclass, in `kinds/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from autograder.judge.errors import Place
from autograder.judge.verdict import Verdict
from autograder.student.calls import Outcome
from autograder.student.diagnosis import Finding
from autograder.student.spec import Case, Spec
from autograder.student.trials import Trial, request_data

Function = Callable[..., Any]


@dataclass(frozen=True)
class Look:
    """How the reports treat a graded cell of some kind."""

    is_plain_test: bool = False  # an instructor's own test cell, so a finding's call is a line of it
    is_function: bool = False  # a finding's call is one call of it
    is_prose: bool = False
    is_task: bool = False  # it has no answer cell of its own
    quotes_answer: bool = False  # a finding's summary repeats the answer, so that need not be shown


@dataclass(frozen=True)
class Batch:
    """Cases for one request to the sandbox, with a time limit of their own."""

    trial: Trial
    cases: Sequence[Case]
    patience: float = 1  # times the usual limit

    def data(self) -> Any:
        return request_data(self.trial, [case.arguments for case in self.cases])


class Part(ABC):
    spec_class: ClassVar[type[Spec]]  # its other half, in the kit
    look: ClassVar[Look] = Look()
    is_text = False  # in a variable, and read in the same way to score it and to explain it
    is_secret = True  # so that it is never shipped as something that a probe or a comparer uses
    hidden: list[Case]
    public: Sequence[Case] = ()
    showable: Sequence[Case] = ()

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.place = Place.of_caller()
        self.misconceptions: dict[str, Function] = {}

    @abstractmethod
    def batches(self, secret: bool) -> list[Batch]:
        """What to ask of the sandbox, to score or else to explain. Losing a batch after the first costs only itself."""

    @abstractmethod
    def judge(self, outcomes: Sequence[Outcome], sources: Sequence[str] = ()) -> Verdict:
        """From the outcomes of the secret batches, in order, and the notebook's code."""

    @abstractmethod
    def explain(self, verdict: Verdict, shown: Sequence[Outcome] | None) -> Finding:
        """Words for lost points. `shown` comes from a run that met no hidden case, or is None if there was none."""

    @abstractmethod
    def public_spec(self) -> Spec:
        """What ships to students."""

    @property
    def can_stand_in(self) -> bool:
        """Whether the judge can answer for it, when a student's other functions call it."""
        return False

    def expected(self, arguments: Sequence[Any]) -> Any:
        """That answer, or None where it has none."""
        return None

    def audit(self) -> Iterator[str]:
        """What is unsound in it."""
        yield from ()

    def assurances(self) -> Iterator[str]:
        """What `verify` measures for the author, beyond soundness."""
        yield from ()

    def authors_functions(self) -> list[Function]:
        """Those whose source must not be in a release."""
        return []

    def on_other_streams(self, count: int) -> Self:
        """The same part, judged on this many fresh draws of its hidden cases, if it draws any."""
        return self

    def mistaken_code(self, name: str) -> str | None:
        """A statement that gives this misconception as the answer, if one statement can."""
        return None


class TextPart(Part):
    """An answer that is a text in a variable. Students are shipped none of its misconceptions."""

    is_text = True

    def batches(self, secret: bool) -> list[Batch]:
        return [Batch(self.spec.trial, self.hidden)]

    def public_spec(self) -> Spec:
        return replace(self.spec, mistakes=[])

    def mistaken_code(self, name: str) -> str | None:
        return f"{self.spec.name} = {self.misconceptions[name]()!r}"


def is_empty(outcome: Outcome) -> bool:
    value = outcome.value
    return not outcome.error and (value is None or (isinstance(value, str) and not value.strip()))
