"""The cells of a student's notebook that answer one question."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Self

from autograder.course.errors import CourseError
from autograder.course.slots import Slot
from autograder.grading.old_model_answers import HEADING
from autograder.marking.notebooks import Cell, read_cells
from autograder.marking.questions import Question, opens_a_section

_Placed = tuple[Cell, Slot | None]  # with the instructor's cell that it came from, if it did


@dataclass(frozen=True)
class Work:
    folder: Path  # where its photos are
    notebook: list[Cell]
    cells: list[Cell]
    added: list[Cell]  # anywhere in the notebook, by the student
    problem: str = ""  # why there is nothing to show

    @classmethod
    def read(cls, question: Question, assignment: str, student: str) -> Self:
        folder = question.course.path("autograded", assignment, student)
        try:
            notebook = read_cells(folder / question.source.file)
        except CourseError as error:
            return cls(folder, [], [], [], str(error))
        placed = _placed(question, notebook)
        cells = _for_a_task(question, placed) if question.is_task else _for_answers(question, placed)
        return cls(folder, notebook, cells, [cell for cell, slot in placed if slot is None])

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells)

    @property
    def digest(self) -> str:
        """Leaves out the outputs, which may differ on each run."""
        return hashlib.sha256(ascii([(cell.source, cell.attachments) for cell in self.cells]).encode()).hexdigest()[:16]

    @property
    def is_empty(self) -> bool:
        """Whether there is certainly no answer, in its own cell or in one that the student added."""
        return bool(self.cells) and not self.added and not any(c.source.strip() or c.attachments for c in self.cells)


def _placed(question: Question, notebook: list[Cell]) -> list[_Placed]:
    tagged = {slot.grade_id: slot for slot in question.source.slots if slot.grade_id}
    free = {slot.released.strip(): slot for slot in question.source.slots if not slot.grade_id}
    # Earlier releases put the model answer under each student's, where it stays until the next grading run.
    cells = [cell for cell in notebook if not cell.source.startswith(HEADING)]
    cells = [cell for cell in cells if cell.source.strip() or cell.grade_id in tagged]
    return [(cell, tagged.get(cell.grade_id) or free.get(cell.source.strip())) for cell in cells]


def _for_answers(question: Question, placed: list[_Placed]) -> list[Cell]:
    """Each answer cell, with the cells that the student added next to it. A test comes too, for what it printed."""
    cells: dict[int, Cell] = {}
    for index, (_, slot) in enumerate(placed):
        if any(slot is each for each in (*question.answers, question.slot)):
            cells[index] = placed[index][0]
            for side in (range(index + 1, len(placed)), range(index - 1, -1, -1)):
                cells |= {i: placed[i][0] for i in takewhile(lambda i: placed[i][1] is None, side)}
    return [cells[index] for index in sorted(cells)]


def _for_a_task(question: Question, placed: list[_Placed]) -> list[Cell]:
    """What the student wrote below it in its section. With nothing there, it is a mark scheme for the work above."""
    index = next((i for i, (_, slot) in enumerate(placed) if slot is question.slot), None)
    if index is None:
        return []
    below = _theirs(placed[index + 1 :])
    return below or ([] if opens_a_section(question.slot) else _theirs(reversed(placed[:index]))[::-1])


def _theirs(placed: Iterable[_Placed]) -> list[Cell]:
    within = takewhile(lambda each: not (each[1] and (each[1].tag.get("task") or opens_a_section(each[1]))), placed)
    return [cell for cell, slot in within if slot is None or slot.role == "answer"]
