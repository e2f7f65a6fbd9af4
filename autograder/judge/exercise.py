"""How an author declares an exercise: references, cases and misconceptions."""

import inspect
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from autograder.student.calls import call_each
from autograder.student.compare import Tolerance
from autograder.student.spec import Case, Kind, Mistake, Spec
from autograder.student.values import Table, count_values, plain, to_data

Function = Callable[..., Any]
Rng = np.random.Generator
Cases = Iterable[tuple[Any, ...]]
Generator = Callable[[Rng], Cases]

_READABLE = 60  # the most numbers that a counterexample may hold
_DEFAULT = Tolerance()


class ExerciseError(Exception):
    """A fault in an exercise file: the author's, never a student's."""


@dataclass(frozen=True)
class Group:
    label: str
    weight: float
    generate: Generator


class Part:
    """One graded answer: a function, a value or a choice. Calling it calls the reference."""

    def __init__(self, spec: Spec, reference: Function) -> None:
        self.spec = spec
        self.reference = reference
        self.groups: list[Group] = []
        self.misconceptions: dict[str, Function] = {}
        self._examples: list[tuple[Any, ...]] = []

    def __call__(self, *arguments: Any) -> Any:
        return self.reference(*map(_as_argument, arguments))

    def examples(self, *cases: tuple[Any, ...]) -> None:
        """Public cases, each a tuple of arguments. `check` runs them, and feedback may show them."""
        self._examples += cases

    def cases(self, label: str, weight: float = 1) -> Callable[[Generator], Generator]:
        """A group of hidden cases. It earns its weight only when all of them pass. Students see the label."""

        def register(generate: Generator) -> Generator:
            self.groups.append(Group(label, weight, generate))
            return generate

        return register

    def misconception(self, try_next: str = "", credit: float = 0.0) -> Callable[[Function], Function]:
        """A wrong answer, explained by its docstring. Matching it earns at least `credit` of the points."""

        def register(function: Function) -> Function:
            name = function.__name__
            if not function.__doc__ or not 0 <= credit < 1 or name in self.misconceptions:
                raise ExerciseError(f"Misconception {name} needs its own name, a docstring and a credit below 1.")
            self.spec.mistakes.append(Mistake(name, " ".join(function.__doc__.split()), try_next, credit))
            self.misconceptions[name] = function
            return function

        return register

    @cached_property
    def hidden(self) -> list[Case]:
        """The same for the whole class and on every run."""
        if self.spec.kind != "function":
            return [self._case((), "the answer")]
        if not self.groups:
            raise ExerciseError(f"{self.spec.name} has no hidden cases. Add a function marked @{self.spec.name}.cases.")
        return [self._case(arguments, label) for label, arguments in self.draw("hidden")]

    @cached_property
    def public(self) -> list[Case]:
        return [self._case(arguments) for arguments in self._examples]

    @cached_property
    def showable(self) -> list[Case]:
        """Where counterexamples come from: the public cases, then small ones from a stream of their own."""
        taken = {repr(to_data(case.arguments)) for case in self.hidden}
        drawn = [plain(list(map(_as_argument, arguments))) for _, arguments in self.draw("shown")]
        small = [each for each in drawn if count_values(each) <= _READABLE and repr(to_data(each)) not in taken]
        return self.public + [self._case(arguments) for arguments in small]

    def draw(self, stream: str) -> list[tuple[str, tuple[Any, ...]]]:
        """Each group's label and arguments, from the random stream with this name."""
        drawn = []
        for group in self.groups:
            rng = np.random.default_rng(zlib.crc32(f"{stream}/{self.spec.name}/{group.label}".encode()))
            drawn += [(group.label, arguments) for arguments in group.generate(rng)]
        return drawn

    def on_other_streams(self, count: int) -> "Part":
        """The same part, judged on its public cases and on this many fresh draws of the hidden ones."""
        other = copy(self)
        drawn = [each for number in range(count) for each in self.draw(f"other-{number}")]
        if drawn:
            other.hidden = self.public + [self._case(arguments, label) for label, arguments in drawn]
        return other

    def public_spec(self) -> Spec:
        """What ships to students. Of a value or a choice, that is only its form."""
        if self.spec.kind == "function":
            return replace(self.spec, examples=self.public)
        form = [Case([], _blank(self.hidden[0].expected))] if self.spec.kind == "value" else []
        return replace(self.spec, mistakes=[], examples=form)

    def _case(self, given: Sequence[Any], group: str = "") -> Case:
        if not isinstance(given, tuple | list) or len(given) != len(self.spec.parameters):
            raise ExerciseError(f"A case of {self.spec.name} must be a tuple of {self.spec.parameters}, not {given!r}.")
        arguments = [each if isinstance(each, Table) else plain(_as_argument(each)) for each in given]
        (right,) = call_each(self.reference, [arguments])
        if right.error:
            raise ExerciseError(f"The reference {self.spec.name} raises {right.error}: {right.message} on {given!r}.")
        mistaken = {name: call_each(wrong, [arguments])[0] for name, wrong in self.misconceptions.items()}
        for outcome in (right, *mistaken.values()):
            outcome.value = self._canonical(outcome.value)
        return Case(arguments, right.value, mistaken, group)

    def expected(self, arguments: Sequence[Any]) -> Any:
        """The reference's value, or None where it has none."""
        return self._canonical(call_each(self, [arguments])[0].value)

    def _canonical(self, value: Any) -> Any:
        if len(self.spec.returns) > 1 and isinstance(value, list | np.ndarray):
            return [plain(_as_argument(item)) for item in value]
        return _as_argument(value)


class Exercise:
    def __init__(self, id: str, title: str) -> None:
        self.id = id
        self.title = title
        self.parts: list[Part] = []

    def reference(
        self,
        *,
        returns: Sequence[str] = (),
        hints: Sequence[str] = (),
        rtol: float = _DEFAULT.relative,
        atol: float = _DEFAULT.absolute,
    ) -> Callable[[Function], Part]:
        """The right answer to a function. `returns` names its results when it has several."""
        return lambda function: self._add(
            function.__name__, "function", function, list(returns), Tolerance(rtol, atol), list(hints)
        )

    def value(
        self, *, hints: Sequence[str] = (), rtol: float = _DEFAULT.relative, atol: float = _DEFAULT.absolute
    ) -> Callable[[Function], Part]:
        """A function of no arguments that computes what the variable of the same name should hold."""
        return lambda function: self._add(function.__name__, "value", function, [], Tolerance(rtol, atol), list(hints))

    def choice(self, name: str, right: str, wrong: Mapping[str, tuple[str, str]]) -> Part:
        """A question answered by a letter. Each wrong letter has its misconception's name and an explanation."""
        part = self._add(name, "choice", lambda: right, [], _DEFAULT, [])
        part.spec.options = sorted([right, *wrong])
        if len(set(part.spec.options)) <= len(wrong) or not all(option.islower() for option in part.spec.options):
            raise ExerciseError(f"The options of {name} must be distinct lower-case letters.")
        for letter, (misconception, explanation) in wrong.items():
            part.spec.mistakes.append(Mistake(misconception, explanation))
            part.misconceptions[misconception] = letter.lower
        return part

    def _add(
        self, name: str, kind: Kind, reference: Function, returns: list[str], tolerance: Tolerance, hints: list[str]
    ) -> Part:
        parameters = list(inspect.signature(reference).parameters)
        self.parts.append(Part(Spec(name, kind, self.id, self.title, parameters, returns, tolerance, hints), reference))
        return self.parts[-1]


def _as_argument(value: Any) -> Any:
    """Sequences of numbers become arrays; everything else stays as it is."""
    if isinstance(value, list | tuple | range):
        try:
            array = np.array(value)
        except ValueError:  # rows of unequal length
            return value
        return array if array.dtype.kind in "biuf" else value
    return value


def _blank(value: Any) -> Any:
    """The same form with the contents gone."""
    if isinstance(value, Table):
        return Table(value.index, value.columns, _blank(value.data))
    if isinstance(value, dict):
        return {key: _blank(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_blank(item) for item in value]
    return np.zeros_like(value) if isinstance(value, np.ndarray) else type(value)()
