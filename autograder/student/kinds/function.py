"""A function: `check` runs it on the public cases."""

import linecache
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..calls import Outcome
from ..cards import Card
from ..conforming import MismatchError
from ..correcting import find_slip
from ..cost import TooSlowError
from ..diagnosis import Finding, diagnose, earliest_failure, not_attempted
from ..replay import pasteable_call, printed_by
from ..restrictions import ForbiddenError, breach, in_words
from ..spec import Case, Spec
from ..values import plain
from ..values.as_code import as_code
from ..wording import describe


@dataclass
class FunctionSpec(Spec):
    kind = "function"
    is_called = True
    noun = "a function"

    def examine(self, namespace: dict[str, Any], failing_helper: Callable[[], str | None]) -> Card:
        answer = namespace[self.name]
        if not callable(answer):
            advice = "Run the cell that defines it again, and give your own variable another name."
            return self._failed(
                Finding(f"It should be {self.noun}, but is now {describe(plain(answer))}.", try_next=advice)
            )
        if self.trial.forbidden and (finding := self.forbidden_use(cells_run(namespace, answer), [])):
            return self._failed(finding)
        outcomes = self.trial.run(answer, [case.arguments for case in self.examples])
        helper = failing_helper()
        if not_attempted(outcomes) and not helper:
            note = "Replace `raise NotImplementedError()` with your code, run that cell, then check again."
            return Card(self.name, "not attempted", note, hints=self.hints)
        if finding := self.forbidden_use([], outcomes):
            return self._failed(finding)
        failure = earliest_failure(self, self.examples, outcomes)
        if not failure or not (finding := diagnose(self, self.examples, outcomes)):
            return self._slow(answer) or self._passed(namespace, outcomes)
        case, _, wrong = failure
        finding.call = self.pasteable(case, wrong, namespace)
        if mistake := self.matching_mistake(self.examples, outcomes):
            finding.name_mistake(mistake)
        elif not helper and (slip := find_slip(self, answer, outcomes)):
            finding.pattern, finding.cause, finding.try_next = slip
        if helper:
            finding.cause, finding.misconception = f"It calls your `{helper}`, which does not pass its own check.", None
            finding.try_next = f"Fix `{helper}` first, then check this one again."
        return self._failed(finding, self._printed(answer, case))

    def pasteable(self, case: Case, wrong: MismatchError | None, namespace: dict[str, Any]) -> str:
        if self.trial.shown:
            return self.trial.probe_call(self.name, ", ".join(map(as_code, case.arguments)))
        return pasteable_call(self.name, case.arguments, namespace)

    def forbidden_use(self, sources: list[str], outcomes: list[Outcome]) -> Finding | None:
        """From the notebook's code, or else from what its calls were seen to do."""
        forbidden = self.trial.forbidden
        seen = [(each.message, "") for each in outcomes if each.error == ForbiddenError.__name__]
        if not forbidden or not (found := breach(forbidden, self.name, sources) or next(iter(seen), None)):
            return None
        restriction, line = found
        what = in_words(restriction) if restriction in forbidden else "something"
        return Finding(
            f"It uses {what}, which this exercise does not allow, so it earns no points as it stands.",
            cause=f"That is in the line `{line}`." if line else "",
            try_next=f"Write it and its helpers with none of these: {', '.join(map(in_words, forbidden))}.",
            pattern="forbidden",
        )

    def _failed(self, finding: Finding, printed: str = "") -> Card:
        return Card(self.name, "not yet right", finding=finding, hints=self.hints, printed=printed)

    def _printed(self, answer: Any, case: Case) -> str:
        return "" if self.comparer.is_costly else printed_by(self.trial.attempt(answer), case.arguments)

    def _passed(self, namespace: dict[str, Any], outcomes: list[Outcome]) -> Card:
        note = f"All {len(outcomes)} public cases agree. Hidden cases remain, and they reach the whole stated domain."
        if any(outcome.changed_input for outcome in outcomes):
            note += " It changes an array that it was given: that costs no points, but will surprise its callers."
        for case, outcome in zip(self.examples, outcomes, strict=True):
            if outcome.printed:
                call, printed = self.pasteable(case, None, namespace), self._printed(namespace[self.name], case)
                return Card(self.name, "passed", note, call=call, printed=printed)
        return Card(self.name, "passed", note)

    def _slow(self, answer: Any) -> Card | None:
        for timed in self.timed:
            outcomes = timed.trial.run(answer, [case.arguments for case in timed.cases])
            if slow := next((each for each in outcomes if each.error == TooSlowError.__name__), None):
                return self._failed(too_slow(timed.label, slow.message))
            if finding := diagnose(self, timed.cases, outcomes):
                return self._failed(finding)
        return None


def too_slow(label: str, how: str = "") -> Finding:
    return Finding(
        f"It is right on the small cases, but too slow on these: {label}.",
        cause=f"On one of them {how}. " * bool(how) + "Only the points for speed depend on this.",
        try_next="Count the work that it does for each item. Does any step go through all the items again?",
        pattern="slow",
    )


def cells_run(namespace: dict[str, Any], answer: Any) -> list[str]:
    """IPython keeps them. Elsewhere there is only the answer's own file."""
    if isinstance(cells := namespace.get("_ih"), list) and any(cells):
        return [cell for cell in cells if isinstance(cell, str)]
    return ["".join(linecache.getlines(getattr(getattr(answer, "__code__", None), "co_filename", "")))]


SPEC = FunctionSpec
