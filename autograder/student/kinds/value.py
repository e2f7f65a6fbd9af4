"""A value held in a variable: `check` confirms only its form, since anything more would give it away."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..calls import Outcome, UnreadableError
from ..cards import Card
from ..compare import Tolerance, mismatch
from ..conforming import NUMBER, SETS, MismatchError, as_rows
from ..diagnosis import Finding
from ..differences import without_contents
from ..spec import Spec
from ..values.types import SEQUENCES, Cells, Labels, Moment, Table
from ..wording import describe

_COLLECTIONS = (*SEQUENCES, *SETS, dict, Table)
ANSWERED = "It has the right form. Whether it is right is marked after you submit."


@dataclass
class ValueSpec(Spec):
    kind = "value"

    def examine(self, namespace: dict[str, Any], failing_helper: Callable[[], str | None]) -> Card:
        (outcome,) = self.trial.run(namespace[self.name], [[]])
        if outcome.error:
            summary = unreadable(outcome)
        elif not self.examples:
            return Card(self.name, "answered", "Whether it is right is marked after you submit.")
        elif wrong := _wrong_form(outcome.value, self.examples[0].expected):
            summary = without_contents(wrong)
        else:
            return Card(self.name, "answered", ANSWERED)
        finding = Finding(summary, try_next="Display it in a new cell, and compare it with what the task asks for.")
        return Card(self.name, "not yet right", finding=finding, hints=self.hints)


def unreadable(outcome: Outcome) -> str:
    if outcome.error == UnreadableError.__name__:
        return outcome.message
    return f"It cannot be read as the task asks: {outcome.error}: {outcome.message}"


def form_of(value: Any) -> Any:
    """The same type and size, with the contents gone. Keys, labels and the places of gaps are contents."""
    if isinstance(value, np.ndarray):
        return np.zeros(value.shape)
    if isinstance(value, Table):
        columns = None if value.columns is None else _numbered(len(value.columns))
        return Table(_numbered(len(value.index)), columns, [np.zeros(len(value.index), bool)] * len(value.data))
    if isinstance(value, (dict, *SETS)):
        return dict.fromkeys(range(len(value))) if isinstance(value, dict) else set(range(len(value)))
    if isinstance(value, list | tuple | Cells):
        items = as_rows(value, value, value)
        return (
            [form_of(item) for item in items]
            if all(isinstance(i, _COLLECTIONS) for i in items)
            else [None] * len(items)
        )
    if isinstance(value, NUMBER):
        return type(value)() if isinstance(value, bool | complex) else 0.0
    return "" if isinstance(value, str) else Moment(0, None, "date") if isinstance(value, Moment) else None


def _numbered(size: int) -> Labels:
    return Labels([np.arange(size)], [None])


def _wrong_form(got: Any, form: Any) -> MismatchError | None:
    if form is None:
        return None
    if isinstance(form, (dict, Table, *SETS)):
        return None if describe(got) == describe(form) else MismatchError("shape", got, form)
    if not isinstance(form, list):
        wrong = mismatch(got, form, Tolerance())
        return wrong if wrong and wrong.kind != "value" else None
    try:
        items = as_rows(got, got, form)
    except MismatchError as error:
        return error
    if len(items) != len(form):
        return MismatchError("shape", got, form)
    wrong = next(filter(None, map(_wrong_form, items, form)), None)
    return wrong and wrong.inside(got, form, ("index", 0))


SPEC = ValueSpec
