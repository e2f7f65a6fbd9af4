"""Rebuild a notebook from the instructor's cells and the student's work, and say what had to be repaired."""

import ast
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Slot
from autograder.course.code import definitions, statements
from autograder.submissions.cells import Cell
from autograder.submissions.repair.answers import adopt_by_name, adopt_by_place, in_doubt
from autograder.submissions.repair.matching import is_blank, match
from autograder.submissions.repair.ordering import put_in_order


@dataclass
class Repaired:
    cells: list[Cell]  # every slot exactly once, among the student's own cells
    notes: list[str] = field(default_factory=list)
    recognised: float = 1.0  # the share of the instructor's cells that were found
    foreign: float = 0.0  # the share of its tests and prose that belong to some other notebook
    has_stray_text: bool = False  # a written answer may be somewhere that we could not place
    literal: "Repaired | None" = None  # with the code as the student left it, if that is different

    def add_notes(self, notes: list[str]) -> None:
        for version in filter(None, (self, self.literal)):
            version.notes[:0] = notes

    def work(self) -> list[str]:
        return [cell.source.strip() for cell in self.cells if cell.source.strip()]


def repair(slots: list[Slot], submitted: list[Cell]) -> Repaired:
    repaired = _rebuild(slots, submitted, literal=False)
    if repaired.notes and (literal := _rebuild(slots, submitted, literal=True)).work() != repaired.work():
        repaired.literal = literal
    return repaired


def _rebuild(slots: list[Slot], submitted: list[Cell], literal: bool) -> Repaired:
    notes: list[str] = []
    cells = match(slots, [replace(cell) for cell in submitted], notes)
    adopt_by_name(slots, cells, notes, only_marked_by_hand=literal)
    answers = [index for index, slot in enumerate(slots) if slot.role == "answer"]
    found = {cell.slot for cell in cells} - {None}
    recognised = max(len(found) / max(len(slots), 1), len(found.intersection(answers)) / (len(answers) + 1))
    for index in answers:
        adopt_by_place(slots, index, cells, notes)
    foreign, stray = _foreign(slots, cells), any(_is_stray_text(slots, cell) for cell in cells)
    doubtful = in_doubt(slots, cells)
    cells = put_in_order(slots, _restore_text(slots, cells, notes), notes, literal)
    for cell in cells:
        cell.blank = cell.slot is not None and slots[cell.slot].role == "answer" and is_blank(cell, slots[cell.slot])
        cell.in_doubt = cell.slot in doubtful
    return Repaired(cells, notes, recognised, foreign, stray)


def _foreign(slots: list[Slot], cells: list[Cell]) -> float:
    """Assignments often share grade ids. A test that is as released, yet is not our test, came from another release."""
    texts = {cell.source.strip() for cell in cells}
    tests = [(cell, slots[cell.slot]) for cell in cells if cell.slot is not None and slots[cell.slot].role == "test"]
    signs = [slot.released.strip() not in texts and cell.unchanged for cell, slot in tests]
    prose = [slot.released.strip() not in texts for slot in slots if slot.kind == "markdown" and slot.role != "answer"]
    return sum(signs + prose) / len(signs + prose) if any(signs) and prose else 0.0


def _is_stray_text(slots: list[Slot], cell: Cell) -> bool:
    if cell.slot is None:
        return bool(cell.source.strip()) and (cell.kind != "code" or not statements(cell.source))
    slot = slots[cell.slot]
    return slot.kind == "markdown" and slot.role != "answer" and cell.source.strip() != slot.released.strip()


def _restore_text(slots: list[Slot], cells: list[Cell], notes: list[str]) -> list[Cell]:
    restored = []
    for cell in cells:
        slot = slots[cell.slot] if cell.slot is not None else None
        if slot and slot.kind != cell.kind and slot.role != "free":
            notes.append(f"Cell `{slot.grade_id}` had become a {cell.kind} cell, and was made {slot.kind} again.")
            cell.kind = slot.kind
        restored.append(cell)
        if slot and slot.role in ("test", "given"):
            if cell.source.strip() != slot.released.strip() and not cell.unchanged:
                notes.append(f"Locked cell `{slot.grade_id}` had been edited; the instructor's version was used.")
                if added := _additions(cell, slot):
                    restored.insert(len(restored) - (slot.role == "test"), Cell(cell.kind, added))
            cell.source = slot.source
    return restored


def _additions(cell: Cell, slot: Slot) -> str:
    """Work that was typed into a locked cell is kept, in a cell of its own."""
    if cell.kind != "code":
        return "\n".join(line for line in cell.source.split("\n") if line not in slot.released.split("\n")).strip()
    theirs = {getattr(node, "name", None) or ast.unparse(node) for node in statements(slot.source) or []}
    return definitions(cell.source, leaving_out=theirs).strip()
