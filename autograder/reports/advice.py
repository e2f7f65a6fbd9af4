"""The search's advice, made ready for a page: marked lines for the student, and a diff for staff."""

import difflib
from typing import NamedTuple

from autograder.gradebook.advice import KINDS, Advice, Place
from autograder.student.beginners import SLIPS
from autograder.student.beginners.rules import Slip


class Line(NamedTuple):
    number: int | None  # None for the gap where something is missing
    text: str
    marked: bool


def listing(advice: Advice) -> list[Line]:
    marked = {number for place in advice.places for number in range(place.first, place.last + 1)}
    gaps = {place.first for place in advice.places if place.last < place.first}
    lines = []
    for number, text in enumerate([*advice.code.split("\n"), None], 1):
        lines += [Line(None, "", True)] * (number in gaps)
        lines += [] if text is None else [Line(number, text, number in marked)]
    return lines


def where_to_look(advice: Advice) -> str:
    """Made of line numbers and fixed words alone."""
    end = advice.code.count("\n") + 1
    if advice.slips:  # their own words say what kind of change it is
        return ", and ".join(dict.fromkeys(_lines(place, end) for place in advice.places))
    return "; ".join(dict.fromkeys(KINDS[place.kind][0].format(_lines(place, end)) for place in advice.places))


def _lines(place: Place, end: int) -> str:
    if place.last < place.first:
        return f"before line {place.first}" if place.first <= end else f"after line {end}"
    return f"line {place.first}" if place.first == place.last else f"lines {place.first} to {place.last}"


def slips_in(advice: Advice) -> list[Slip]:
    return [SLIPS[name] for name in advice.slips if name in SLIPS]


def diff(advice: Advice) -> list[str]:
    """For staff only. Each line begins with a space, a minus or a plus."""
    before, after = advice.code.split("\n"), advice.fix.code.split("\n") if advice.fix else []
    lines = list(difflib.unified_diff(before, after, n=12, lineterm=""))[3:]
    return [" …" if line.startswith("@@") else line for line in lines]
