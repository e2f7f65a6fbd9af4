"""Sort the answers that lost points into groups that share one cause."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from autograder.reports.answers import Answer
from autograder.student.diagnosis import Finding
from autograder.student.patterns import TWO_MISTAKES

Kind = Literal["misconception", "fix", "unlisted", "stopped", "blank"]

_NOT_A_BELIEF: dict[Kind, str] = {
    "stopped": "Timed out or crashed",
    "blank": "Not attempted",
}


@dataclass(eq=False)
class Group:
    kind: Kind
    answers: list[Answer]

    @cached_property
    def example(self) -> Answer:
        """The shortest, which has the least around the mistake."""
        return min(self.answers, key=lambda answer: len(answer.item.answer))

    @property
    def finding(self) -> Finding:
        finding = self.example.item.finding
        assert finding
        return finding

    @property
    def letters(self) -> list[str]:
        """For a concept question, the options that everyone here chose."""
        chosen = set.intersection(*(set(answer.item.behaviour.split(",")) for answer in self.answers))
        return sorted(each for each in chosen if each.isalpha())

    @property
    def title(self) -> str:
        """Holds nothing that a student wrote."""
        if name := self.finding.misconception:
            words = name.replace("_", " ")
            return words[0].upper() + words[1:]
        if self.kind == "fix":
            return _lesson(self.example)
        if self.kind in _NOT_A_BELIEF:
            return _NOT_A_BELIEF[self.kind]
        if self.example.item.look.is_plain_test and self.example.item.behaviour:
            return "Fails at the same line of the test"
        pattern = self.finding.pattern
        return f"Unlisted mistake: {pattern.replace('-', ' ')}" if pattern else "Unlisted mistake"


def group_answers(answers: list[Answer]) -> list[Group]:
    """The answers to one part. Mistakes come first, the most common at the top."""
    alike: defaultdict[tuple[Kind, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.item.finding and answer.item.status not in ("correct", "manual"):
            alike[_cause(answer, answer.item.finding)].append(answer)
    groups = [Group(kind, members) for (kind, _), members in sorted(alike.items())]
    return sorted(groups, key=lambda group: (group.kind in _NOT_A_BELIEF, -len(group.answers)))


def _lesson(answer: Answer) -> str:
    pattern = (answer.item.finding and answer.item.finding.pattern) or ""
    if pattern.startswith(TWO_MISTAKES):
        return pattern.replace("_", " ").capitalize()
    return answer.advice.fix.lesson if answer.advice.fix else ""


def _cause(answer: Answer, finding: Finding) -> tuple[Kind, str]:
    if finding.misconception:
        return "misconception", finding.misconception
    if lesson := _lesson(answer):
        return "fix", lesson
    if answer.item.status == "not_attempted":
        return "blank", ""
    if answer.item.status in ("timed_out", "crashed"):
        return "stopped", ""
    return "unlisted", answer.item.behaviour or finding.summary
