"""A question answered by one letter: `check` confirms only that it is an option."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..cards import Card
from ..diagnosis import Finding
from ..spec import Spec
from ..values import plain
from .value import ANSWERED


@dataclass
class ChoiceSpec(Spec):
    kind = "choice"

    def chosen(self, value: Any) -> list[str] | None:
        """The options that a plain value picks, or None if it is not an answer to this question."""
        letter = as_letter(value)
        return [letter] if letter in self.options else None

    def how_to_write(self) -> str:
        return f'Write one letter in quotes, as in `{self.name} = "{self.options[0]}"`.'

    def examine(self, namespace: dict[str, Any], failing_helper: Callable[[], str | None]) -> Card:
        if self.chosen(plain(namespace[self.name])) is not None:
            return Card(self.name, "answered", ANSWERED)
        finding = Finding(f"The options are {', '.join(self.options)}.", try_next=self.how_to_write())
        return Card(self.name, "not yet right", finding=finding)


def as_letter(value: Any) -> str:
    """'b', 'B', '(b)' and 'b.' are one answer."""
    return value.strip(" ().\t\n").lower() if isinstance(value, str) else ""


SPEC = ChoiceSpec
