"""`check` and `progress`: the public cases, run in the student's own notebook."""

from functools import cache
from numbers import Integral
from typing import Any

from .calls import call_each
from .cards import Card, Notice, Overview
from .compare import mismatch
from .datasets import read_kit_file
from .diagnosis import Finding, diagnose, earliest_failure, not_attempted
from .notebook import UsageError, answer_name, callers_names, callers_namespace, names_used, nbgrader_step
from .replay import pasteable_call, printed_by
from .spec import Spec, chosen_letter, load_specs
from .values import plain
from .wording import describe

_NOTHING = object()


class CheckFailedError(AssertionError):
    """Makes nbgrader's Validate fail, with the explanation in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@cache
def _specs() -> dict[str, Spec]:
    try:
        return load_specs(read_kit_file("cases.json"))
    except FileNotFoundError as error:
        raise UsageError(str(error)) from None


def check(answer: Any = _NOTHING, hints: int = 0, *extra: Any, **unknown: Any) -> None:
    """Try an answer on the public cases. Give the answer itself, or its name. `hints` prints that many hints."""
    if nbgrader_step() == "autograde":
        return
    namespace = callers_namespace()
    try:
        if answer is _NOTHING:
            raise UsageError("Say which answer to check, as in `check(name)`. `progress()` lists them all.")
        spec = _specs()[answer_name(answer, namespace, _specs(), callers_names())]
        if extra or unknown or not isinstance(hints, Integral) or hints < 0:
            usage = f"`check({spec.name})`, or `check({spec.name}, hints=1)` for a hint"
            raise UsageError(f"`check` takes one answer at a time, and brings its own cases. Write {usage}.")
    except UsageError as error:
        _report(Notice(str(error)))
        return
    _report(examine(spec, namespace))
    for number, hint in enumerate(spec.hints[:hints], 1):
        print(f"Hint {number}: {hint}")


def progress() -> None:
    """Show every answer of the assignment at a glance."""
    if nbgrader_step() is None:
        namespace = callers_namespace()
        try:
            _display(Overview([(spec.title, examine(spec, namespace)) for spec in _specs().values()]))
        except UsageError as error:
            _display(Notice(str(error)))


def fails_check(name: str, namespace: dict[str, Any]) -> bool:
    """False too for a name that has no public cases."""
    try:
        return name in _specs() and not examine(_specs()[name], namespace).ok
    except UsageError:
        return False


def _report(card: Card | Notice) -> None:
    if nbgrader_step() == "validate" and not card.ok:
        raise CheckFailedError(repr(card))
    _display(card)


def _display(card: Card | Notice | Overview) -> None:
    from IPython.display import display

    display(card)


def examine(spec: Spec, namespace: dict[str, Any]) -> Card:
    answer = namespace.get(spec.name)
    if answer is None or (isinstance(answer, str) and not answer.strip()):
        return Card(spec.name, "not attempted", "Put your answer in its cell and run that cell.", hints=spec.hints)
    if spec.kind != "function":
        return _examine_form(spec, plain(answer))
    if not callable(answer):
        advice = "Run the cell that defines it again, and give your own variable another name."
        finding = Finding(f"It should be a function, but is now {describe(plain(answer))}.", try_next=advice)
        return Card(spec.name, "not yet right", finding=finding)
    return _examine_function(spec, namespace)


def _examine_function(spec: Spec, namespace: dict[str, Any]) -> Card:
    answer = namespace[spec.name]
    outcomes = call_each(answer, (case.arguments for case in spec.examples))
    helper = _failing_helper(spec, namespace)
    if not_attempted(outcomes) and not helper:
        note = "Replace `raise NotImplementedError()` with your code, run that cell, then check again."
        return Card(spec.name, "not attempted", note, hints=spec.hints)
    finding = diagnose(spec, spec.examples, outcomes)
    failure = earliest_failure(spec, spec.examples, outcomes)
    # A card shows one case: the counterexample, or else the first that printed anything.
    talkative = (case for case, outcome in zip(spec.examples, outcomes, strict=True) if outcome.printed)
    case = failure[0] if failure else next(talkative, None)
    call = pasteable_call(spec.name, case.arguments, namespace) if case else ""
    printed = printed_by(answer, case.arguments) if case else ""
    if finding is None:
        note = f"All {len(outcomes)} public cases agree. Hidden cases remain, and they reach the whole stated domain."
        if any(outcome.changed_input for outcome in outcomes):
            note += " It changes an array that it was given: that costs no points, but will surprise its callers."
        return Card(spec.name, "passed", note, call=call, printed=printed)
    finding.call = call
    if mistake := spec.matching_mistake(spec.examples, outcomes):
        finding.name_mistake(mistake)
    if helper:
        finding.cause, finding.misconception = f"It calls your `{helper}`, which does not pass its own check.", None
        finding.try_next = f"Fix `{helper}` first, then check this one again."
    return Card(spec.name, "not yet right", finding=finding, hints=spec.hints, printed=printed)


def _examine_form(spec: Spec, value: Any) -> Card:
    """Only the form of a choice or a value is checked here: anything more would give it away."""
    if spec.kind == "choice" and chosen_letter(value) not in spec.options:
        advice = f'Write one letter in quotes, as in `{spec.name} = "{spec.options[0]}"`.'
        finding = Finding(f"The options are {', '.join(spec.options)}.", try_next=advice)
        return Card(spec.name, "not yet right", finding=finding)
    wrong = mismatch(value, spec.examples[0].expected, spec.tolerance) if spec.kind == "value" else None
    if wrong and wrong.kind != "value":
        summary = f"It should be {describe(wrong.want)}, but is {describe(wrong.got)}."
        finding = Finding(summary, try_next="Display it in a new cell, and compare it with what the task asks for.")
        return Card(spec.name, "not yet right", finding=finding, hints=spec.hints)
    return Card(spec.name, "answered", "It has the right form. Whether it is right is marked after you submit.")


def _failing_helper(spec: Spec, namespace: dict[str, Any]) -> str | None:
    used = names_used(namespace[spec.name], namespace)
    for name, earlier in _specs().items():
        if name == spec.name:
            break
        if name in used and earlier.kind == "function" and not examine(earlier, namespace).ok:
            return name
    return None
