"""Faults that a person must fix. Each message names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class CourseError(Exception):
    """Something is wrong with the course or the command. Nothing was graded wrongly because of it."""


class HeldError(Exception):
    """No score can be known for one submission. The rest of the class goes on."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    by_lower_case = {each.lower(): each for each in known}
    nearest = get_close_matches(name.lower(), by_lower_case, 1, 0.2)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
