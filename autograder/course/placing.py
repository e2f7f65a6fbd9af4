"""Which cells of a student's notebook answer a question that a person marks."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from autograder.course.slots import Slot

# For each cell of the student's notebook, the instructor's cell that it came from. None for one of their own.
Origins = Sequence[Slot | None]

_HEADING = re.compile(r"(?m)^ {0,3}#{1,6} ")


def opens_a_section(slot: Slot) -> bool:
    return slot.kind == "markdown" and slot.role != "answer" and bool(_HEADING.search(slot.released))


def around_answers(origins: Origins, answers: Sequence[Slot]) -> list[int]:
    """Each of these cells, with those that the student added next to it."""
    found: set[int] = set()
    for index, slot in enumerate(origins):
        if any(slot is each for each in answers):
            sides = range(index + 1, len(origins)), range(index - 1, -1, -1)
            found.update([index], *(takewhile(lambda i: origins[i] is None, side) for side in sides))
    return sorted(found)


def under_task(origins: Origins, task: Slot) -> list[int]:
    """What the student wrote below it in its section. With nothing there, it is a mark scheme for the work above."""
    index = next((i for i, slot in enumerate(origins) if slot is task), None)
    if index is None:
        return []
    below = _theirs(origins, range(index + 1, len(origins)))
    return below or ([] if opens_a_section(task) else _theirs(origins, range(index - 1, -1, -1))[::-1])


def _theirs(origins: Origins, indices: Iterable[int]) -> list[int]:
    def is_within(index: int) -> bool:
        return not ((slot := origins[index]) and (slot.tag.get("task") or opens_a_section(slot)))

    return [i for i in takewhile(is_within, indices) if (slot := origins[i]) is None or slot.role == "answer"]
