"""A function, called on groups of hidden cases."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from autograder.judge import speed
from autograder.judge.arguments import carried
from autograder.judge.audit import audit_cases
from autograder.judge.cases import Generator, Group, arguments_of, as_passed, what_changes
from autograder.judge.computed import Computed, with_mistake
from autograder.judge.errors import Place
from autograder.judge.lookalike import lookalike
from autograder.judge.part import Batch, Function, Look
from autograder.judge.power import power_of
from autograder.judge.verdict import KNOWN_ERRORS, Verdict, behaviour_of
from autograder.student.calls import Outcome, call_each
from autograder.student.compare import equal
from autograder.student.cost import TooSlowError
from autograder.student.diagnosis import Finding, diagnose, earliest_failure, not_attempted
from autograder.student.distributions import MOST_CASES
from autograder.student.kinds.function import FunctionSpec, too_slow
from autograder.student.spec import Case, Spec, Timed
from autograder.student.values import Table, count_values, to_data

_MOST_IN_A_REPLY = 2_500_000  # numbers
_LONGEST_CALL = 4000  # characters; a longer one is shown in short


class FunctionPart(Computed):
    """Calling it calls the reference."""

    spec: FunctionSpec
    spec_class = FunctionSpec
    look = Look(is_function=True)
    readable = 60  # the most values that a counterexample may hold

    def __init__(self, spec: FunctionSpec, reference: Function) -> None:
        super().__init__(spec, reference)
        self.groups: list[Group] = []
        self._examples: list[tuple[Place, Any]] = []
        self._own_signature = self.signature = inspect.signature(reference)
        if spec.trial.shown:  # the cases are the arguments of the author's probe, after the answer
            self.signature = inspect.Signature(list(inspect.signature(spec.trial.probe).parameters.values())[1:])
        spec.parameters = [name for name, each in self.signature.parameters.items() if each.kind != each.VAR_POSITIONAL]
        spec.compare = spec.compare and spec.compare.for_parameters(spec.parameters)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        positional, named = as_passed(self._own_signature, arguments, keywords)
        return self.reference(*positional, **named)

    def examples(self, *cases: Any) -> None:
        """Public cases, each a tuple of arguments. `check` runs them, and feedback may show them."""
        self._examples += [(Place.of_caller(), case) for case in cases]

    def cases(
        self, label: str, weight: float = 1, *, cost: float | None = None, growth: float | None = None
    ) -> Callable[[Generator], Generator]:
        """A group of hidden cases. It earns its weight only when all of them pass. Students see the label."""
        place = Place.of_caller()
        if not isinstance(label, str) or any(group.label == label for group in self.groups):
            raise place.error(f'Each group needs a label of its own, as in @{self.spec.name}.cases("short lists").')
        if not all(isinstance(each, int | float) and each > 0 for each in (weight, cost or 1, growth or 1)):
            raise place.error("A group's weight, cost and growth must be positive numbers.")

        def register(generate: Generator) -> Generator:
            self.groups.append(Group(label, weight, generate, place, cost, growth))
            return generate

        return register

    def arguments_of(self, given: Any) -> list[Any]:
        return arguments_of(self.spec.name, self.signature, given)

    def draw(self, stream: str) -> list[tuple[str, list[Any]]]:
        """The label and the arguments of each case that is not timed, from the random stream with this name."""
        groups, seed = (group for group in self.groups if not group.is_timed), f"{stream}/{self.spec.name}"
        return [(group.label, arguments) for group in groups for arguments in group.draw(seed, self.arguments_of)]

    @cached_property
    def _drawn(self) -> list[Case]:
        name = self.spec.name
        cases = [self.case(arguments, label) for label, arguments in self.draw("hidden")]
        if not cases:
            raise self.place.error(f"{name} has no hidden cases besides any for speed. Add @{name}.cases(label).")
        if self.spec.comparer.is_random and len(cases) > MOST_CASES:
            raise self.place.error(f"{name} is judged by distribution, so it may have at most {MOST_CASES} cases.")
        if sum(count_values(case.expected) for case in cases) > _MOST_IN_A_REPLY:
            raise self.place.error(f"The results of {name} hold more than {_MOST_IN_A_REPLY:,} values in all.")
        return cases

    @cached_property
    def _strict(self) -> tuple[str, ...]:
        return what_changes(self._drawn)

    def _finished(self, case: Case) -> Case:
        is_table = isinstance(case.expected, Table)
        return replace(case, expected=replace(case.expected, strict=self._strict)) if is_table else case

    @cached_property
    def hidden(self) -> list[Case]:  # type: ignore[override]
        """The same for the whole class and on every run."""
        return [self._finished(case) for case in self._drawn]

    @cached_property
    def timed(self) -> list[Timed]:
        return speed.timed_groups(self, "hidden")

    @cached_property
    def public(self) -> list[Case]:  # type: ignore[override]
        cases = []
        for place, given in self._examples:
            with place.blamed():
                cases.append(self.case(self.arguments_of(given)))
        return [self._finished(case) if self.groups else case for case in cases]

    @cached_property
    def showable(self) -> list[Case]:  # type: ignore[override]
        """Where counterexamples come from: the public cases, then small ones from a stream of their own."""
        if self.spec.comparer.is_costly:
            return self.public
        taken = {repr(to_data(case.arguments)) for case in self.hidden}
        small = (each for _, each in self.draw("shown") if count_values(each) <= self.readable)
        return self.public + [self._finished(self.case(each)) for each in small if repr(to_data(each)) not in taken]

    def on_other_streams(self, count: int) -> Self:
        other, streams = copy(self), range(1 if self.spec.comparer.is_costly else count)
        drawn = (each for number in streams for each in self.draw(f"other-{number}"))
        other.hidden = self.public + [self._finished(self.case(arguments, label)) for label, arguments in drawn]
        return other

    @property
    def can_stand_in(self) -> bool:
        return self.trial_for("answer").probe is None and not self.spec.trial.raises

    def expected(self, arguments: Sequence[Any]) -> Any:
        return self.canonical(call_each(self, [arguments])[0].value, list(arguments))

    def batches(self, secret: bool) -> list[Batch]:
        patience = self.spec.comparer.patience
        if not secret:
            return [Batch(self.shipped_trial("shown"), self.showable, patience)]
        timed = [Batch(each.trial, each.cases) for each in self.timed]
        return [Batch(self.shipped_trial("answer"), self.hidden, patience), *timed]

    def public_spec(self) -> Spec:
        with self.place.blamed():
            compare = carried(self.spec.compare)
        timed = speed.timed_groups(self, "shown")
        return replace(
            self.spec, examples=self.public, trial=self.shipped_trial("answer"), compare=compare, timed=timed
        )

    def judge(self, outcomes: Sequence[Outcome], sources: Sequence[str] = ()) -> Verdict:
        cases = [*self.hidden, *(case for each in self.timed for case in each.cases)]
        untimed = outcomes[: len(self.hidden)]
        if not_attempted(untimed):
            return Verdict(0.0, attempted=False)
        if forbidden := self.spec.forbidden_use(list(sources), list(untimed)):
            return Verdict(0.0, behaviour="forbidden", finding=forbidden)
        wrongs = [(case.group, self.spec.mismatch(case, got)) for case, got in zip(cases, outcomes, strict=True)]
        failed = {label for label, wrong in wrongs if wrong and wrong.kind != "undecided"}
        if doubt := next((wrong for label, wrong in wrongs if wrong and label not in failed), None):
            return Verdict(0.0, undecided=f"{doubt.reason} A person must mark it.")
        if not failed:
            return Verdict(1.0)
        groups = {group.label: group.label not in failed for group in self.groups}
        mistake = self.spec.matching_mistake(self.hidden, untimed)
        earned = sum(group.weight for group in self.groups if groups[group.label])
        share = 0.0 if "" in failed else earned / sum(group.weight for group in self.groups)
        share = max(share, mistake.credit if mistake else 0)
        right_if_small = failed <= {each.label for each in self.timed}
        if not right_if_small and all(equal(outcome.value, untimed[0].value) for outcome in untimed):
            share = 0.0  # it gives one result whatever the input, so any group that it passes is luck
        crashes = (wrong.got.name for _, wrong in wrongs if wrong and wrong.kind == "crashed")
        verdict = Verdict(share, True, groups, mistake, behaviour=behaviour_of(self.hidden, untimed))
        verdict.raised = next((name for name in crashes if name in KNOWN_ERRORS), None)
        slow = [case.group for case, got in zip(cases, outcomes, strict=True) if got.error == TooSlowError.__name__]
        if right_if_small and slow:
            verdict.finding = too_slow(slow[0])
        return verdict

    def explain(self, verdict: Verdict, shown: Sequence[Outcome] | None) -> Finding:
        if verdict.finding:
            return verdict.finding
        finding = diagnose(self.spec, self.showable, shown) if shown else None
        if finding and shown and (failure := earliest_failure(self.spec, self.showable, shown)):
            call = self.spec.pasteable(failure[0], failure[2], lookalike(self.spec.name, verdict.naming))
            finding.call = call if len(call) <= _LONGEST_CALL else finding.call
        matches = not (shown and finding) or self.spec.matching_mistake(self.showable, shown or ()) == verdict.mistake
        if finding is None:
            failed = "; ".join(label for label, passed in verdict.groups.items() if not passed)
            finding = Finding(
                f"It fails hidden cases of this kind: {failed}.",
                cause=f"On at least one of them it raises {verdict.raised}." if verdict.raised else "",
                try_next="Build such an input yourself, and compare your result with the task's conventions.",
            )
        return with_mistake(finding, verdict) if matches else finding

    def authors_functions(self) -> list[Function]:
        return [*super().authors_functions(), *(group.generate for group in self.groups)]

    def audit(self) -> Iterator[str]:
        yield from super().audit()
        yield from audit_cases(self.spec, self.public, self.hidden)
        yield from speed.audit(self)

    def assurances(self) -> Iterator[str]:
        yield from power_of(self.spec, self.hidden)
