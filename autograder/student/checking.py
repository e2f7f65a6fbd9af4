"""`check` and `progress`: the public cases, run in the student's own notebook."""

from functools import cache
from types import CodeType
from typing import Any

from .calls import call_each
from .cards import Card, Overview
from .compare import mismatch
from .datasets import read_kit_file
from .diagnosis import Finding, diagnose, not_attempted
from .notebook import answer_name, callers_namespace, nbgrader_step
from .spec import Spec, chosen_letter, load_specs
from .values import plain
from .wording import describe


class CheckFailedError(AssertionError):
    """Makes nbgrader's Validate fail, with the explanation in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@cache
def _specs() -> dict[str, Spec]:
    return load_specs(read_kit_file("cases.json"))


def check(answer: Any, hints: int = 0) -> None:
    """Try a function, or the answer with this name, on the public cases. `hints` prints that many hints."""
    if nbgrader_step() == "autograde":
        return
    namespace = callers_namespace()
    spec = _specs()[answer_name(answer, namespace, _specs())]
    card = examine(spec, namespace)
    if nbgrader_step() == "validate" and not card.ok:
        raise CheckFailedError(repr(card))
    _display(card)
    for number, hint in enumerate(spec.hints[:hints], 1):
        print(f"Hint {number}: {hint}")


def progress() -> None:
    """Show every answer of the assignment at a glance."""
    if nbgrader_step() is None:
        namespace = callers_namespace()
        _display(Overview([(spec.title, examine(spec, namespace)) for spec in _specs().values()]))


def _display(card: Card | Overview) -> None:
    from IPython.display import display

    display(card)


def examine(spec: Spec, namespace: dict[str, Any]) -> Card:
    answer = namespace.get(spec.name)
    if answer is None or (isinstance(answer, str) and not answer.strip()):
        return Card(spec.name, "not attempted", "Put your answer in its cell and run that cell.", hints=spec.hints)
    if spec.kind != "function":
        return _examine_form(spec, plain(answer))
    outcomes = call_each(answer, (case.arguments for case in spec.examples))
    helper = _failing_helper(spec, namespace)
    if not_attempted(outcomes) and not helper:
        note = "Replace `raise NotImplementedError()` with your code, run that cell, then check again."
        return Card(spec.name, "not attempted", note, hints=spec.hints)
    finding = diagnose(spec, spec.examples, outcomes)
    if finding is None:
        note = f"All {len(outcomes)} public cases agree. Hidden cases remain, and they reach the whole stated domain."
        if any(outcome.changed_input for outcome in outcomes):
            note += " It changes an array that it was given: that costs no points, but will surprise its callers."
        return Card(spec.name, "passed", note)
    if mistake := spec.matching_mistake(spec.examples, outcomes):
        finding.name_mistake(mistake)
    if helper:
        finding.cause, finding.misconception = f"It calls your `{helper}`, which does not pass its own check.", None
        finding.try_next = f"Fix `{helper}` first, then check this one again."
    return Card(spec.name, "not yet right", finding=finding, hints=spec.hints)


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


def names_used(function: Any, namespace: dict[str, Any]) -> set[str]:
    """The names that a function refers to, directly or through the notebook's other functions."""
    names: set[str] = set()
    pending = [getattr(function, "__code__", None)]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            pending += code.co_consts
            pending += [getattr(namespace.get(name), "__code__", None) for name in set(code.co_names) - names]
            names.update(code.co_names)
    return names
