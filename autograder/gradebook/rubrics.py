"""A question's rubric, and what a marker's choice from it comes to in points and in words."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, select

from autograder.gradebook.marking_tables import RUBRIC


class RubricItem(Struct, frozen=True):
    id: str
    text: str  # one line of Markdown
    points: float  # below zero for a deduction
    removed: bool = False  # marks keep it, so that it can be put back


class Choice(Struct, frozen=True):
    items: tuple[str, ...] = ()
    full: bool = False  # starts from full marks, whatever the items that add points are worth
    adjustment: float = 0.0


class Rubric(Struct, frozen=True):
    items: tuple[RubricItem, ...] = ()
    edited: bool = False

    def _chosen(self, choice: Choice) -> list[RubricItem]:
        return [item for item in self.items if item.id in choice.items and not item.removed]

    def score(self, choice: Choice, worth: float) -> float:
        points = [item.points for item in self._chosen(choice)]
        earned = worth if choice.full else min(sum(each for each in points if each > 0), worth)
        by_items = max(earned + sum(each for each in points if each < 0), 0.0)
        score = min(max(by_items + choice.adjustment, 0.0), worth)
        return worth if worth - score < 1e-6 else round(score, 6)

    def lines(self, choice: Choice) -> dict[str, str]:
        """What the student reads, by item."""
        lines = {
            item.id: _line(0 if choice.full and item.points > 0 else item.points, item.text)
            for item in self._chosen(choice)
        }
        if lines and choice.adjustment:
            lines["adjustment"] = _line(choice.adjustment, "Adjusted by your marker.")
        return lines


def _line(points: float, text: str) -> str:
    return f"- **{'+' if points > 0 else '−'}{round(abs(points), 3):g}** {text}" if points else f"- {text}"


def with_lines(lines: Mapping[str, str], note: str) -> str:
    return "\n\n".join(filter(None, ["\n".join(lines.values()), note]))


def reworded(words: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Bring our lines in a comment up to date. One that a person has changed or deleted stays as they left it."""
    lines: list[str | None] = [*words.split("\n")]
    for key, line in old.items():
        if line in lines:
            lines[lines.index(line)] = new.get(key)
    rest = "\n".join(line for line in lines if line is not None).strip("\n")
    added = {key: line for key, line in new.items() if key not in old}
    return "\n".join([*added.values(), rest]) if rest.startswith("- ") else with_lines(added, rest)


def read_rubric(connection: Connection, notebook: str, cell: str) -> Rubric:
    stored = connection.scalar(select(RUBRIC.c.rubric).filter_by(notebook=notebook, cell=cell))
    return msgspec.json.decode(stored, type=Rubric) if stored else Rubric()


def store_rubric(connection: Connection, notebook: str, cell: str, rubric: Rubric) -> None:
    connection.execute(delete(RUBRIC).filter_by(notebook=notebook, cell=cell))
    connection.execute(RUBRIC.insert().values(notebook=notebook, cell=cell, rubric=msgspec.json.encode(rubric)))
