"""A value held in a variable. It is the answer itself, so neither it nor its labels are ever shown."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from autograder.judge.computed import Computed, with_mistake
from autograder.judge.part import Batch, Function, is_empty
from autograder.judge.verdict import Verdict, behaviour_of
from autograder.student.calls import Outcome, call_each
from autograder.student.diagnosis import Finding
from autograder.student.differences import without_contents
from autograder.student.kinds.value import ValueSpec, form_of, unreadable
from autograder.student.patterns import find_pattern
from autograder.student.spec import Case, Spec
from autograder.student.values import plain
from autograder.student.values.as_code import as_code

_ADVICE = "Go through the task one step at a time, and display each intermediate result."


class ValuePart(Computed):
    spec_class = ValueSpec

    def __call__(self) -> Any:
        return self.reference()

    def outcome_of(self, function: Function, arguments: list[Any], role: str) -> Outcome:
        trial = self.trial_for(role)

        def observe() -> Any:
            return trial.attempt(function())()

        return call_each(observe, [[]], home=self.place.file)[0]

    @cached_property
    def hidden(self) -> list[Case]:  # type: ignore[override]
        case = self.case([], "the answer")
        if is_empty(Outcome(case.expected)):
            raise self.place.error(f"{self.spec.name} must return its value, and neither None nor blank text.")
        return [case]

    def batches(self, secret: bool) -> list[Batch]:
        return [Batch(self.shipped_trial("answer" if secret else "shown"), self.hidden)]

    def public_spec(self) -> Spec:
        """The comparer stays behind, so it may hold what it likes."""
        form = [Case([], form_of(self.hidden[0].expected))] if self.spec.comparer.keeps_form else []
        return replace(self.spec, mistakes=[], examples=form, compare=None, trial=self.shipped_trial("answer"))

    def judge(self, outcomes: Sequence[Outcome], sources: Sequence[str] = ()) -> Verdict:
        if is_empty(outcomes[0]):
            return Verdict(0.0, attempted=False)
        wrong = self.spec.mismatch(self.hidden[0], outcomes[0])
        if not wrong:
            return Verdict(1.0)
        if wrong.kind == "undecided":
            return Verdict(0.0, undecided=f"{wrong.reason} A person must mark it.")
        mistake = self.spec.matching_mistake(self.hidden, outcomes)
        return Verdict(
            mistake.credit if mistake else 0.0, mistake=mistake, behaviour=behaviour_of(self.hidden, outcomes)
        )

    def explain(self, verdict: Verdict, shown: Sequence[Outcome] | None) -> Finding:
        finding = Finding("It has the wrong value.", try_next=_ADVICE)
        if shown and shown[0].error:
            finding.summary = unreadable(shown[0])
        elif shown and (wrong := self.spec.mismatch(self.hidden[0], shown[0])):
            finding.summary = self.spec.comparer.discreetly(wrong) or without_contents(wrong)
            finding.picture = self.spec.comparer.picture(shown[0].value)
            if (
                wrong.kind == "value"
                and self.spec.is_plain
                and (pattern := find_pattern(self.spec, self.hidden, shown))
            ):
                finding.pattern, finding.cause, finding.try_next = pattern
        return with_mistake(finding, verdict)

    def mistaken_code(self, name: str) -> str | None:
        value = plain(self.misconceptions[name]())
        return f"{self.spec.name} = {as_code(value.tolist() if hasattr(value, 'tolist') else value)}"
