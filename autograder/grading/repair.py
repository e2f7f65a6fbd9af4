"""Rebuild a notebook from the instructor's cells and the student's work, and say what had to be repaired."""

import ast
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from autograder.grading.blueprint import Slot
from autograder.grading.cells import Cell
from autograder.grading.code import defined_names, definitions, statements
from autograder.grading.matching import is_blank, lacks_work, last_before_test, match, position_of_test


@dataclass
class Repaired:
    cells: list[Cell]  # every slot exactly once, among the student's own cells
    notes: list[str] = field(default_factory=list)
    recognised: float = 1.0  # the share of the instructor's cells that were found
    has_stray_text: bool = False  # a written answer may be somewhere that we could not place

    def work(self) -> list[str]:
        return [cell.source.strip() for cell in self.cells if cell.source.strip()]


def repair(slots: list[Slot], submitted: list[Cell]) -> Repaired:
    notes: list[str] = []
    cells = match(slots, [replace(cell) for cell in submitted], notes)
    by_slot = {cell.slot: cell for cell in cells}
    for index, slot in enumerate(slots):
        if slot.role == "answer" and (index not in by_slot or lacks_work(by_slot[index], slot)):
            _adopt_by_name(slots, index, cells, notes)
    for index, slot in enumerate(slots):
        if slot.role == "answer":
            _adopt_by_place(slots, index, cells, notes)
    recognised = sum(cell.slot is not None for cell in cells) / max(len(slots), 1)
    stray = any(_is_stray_text(slots, cell) for cell in cells)
    cells = _put_in_order(slots, _restore_text(slots, cells, notes), notes)
    for cell in cells:
        cell.blank = cell.slot is not None and slots[cell.slot].role == "answer" and is_blank(cell, slots[cell.slot])
    return Repaired(cells, notes, recognised, stray)


def _is_stray_text(slots: list[Slot], cell: Cell) -> bool:
    if cell.slot is None:
        return bool(cell.source.strip()) and (cell.kind != "code" or not statements(cell.source))
    slot = slots[cell.slot]
    return slot.kind == "markdown" and slot.role != "answer" and cell.source.strip() != slot.released.strip()


def _adopt_by_name(slots: list[Slot], index: int, cells: list[Cell], notes: list[str]) -> None:
    """An answer written in a new cell is known by what it defines."""
    slot = slots[index]
    reused = any(
        other is not slot and slot.names & defined_names(other.model) for other in slots if other.kind == "code"
    )
    searched = _gap(index, cells) if reused else cells
    found = [cell for cell in searched if cell.slot is None and cell.kind == "code" and slot.names]
    found = [cell for cell in found if not lacks_work(cell, slot)]
    if not found:
        return
    chosen = last_before_test(slots, index, found, cells)
    stub = next((cell for cell in cells if cell.slot == index), None)
    if stub and is_blank(stub, slot):
        # Whatever else the stub gives, such as imports, still runs, and before the answer.
        stub.source = definitions(stub.source, leaving_out=slot.names).strip()
    if stub:
        stub.slot = None
        if not stub.source.strip():
            cells.remove(stub)
        elif slot.names & defined_names(stub.source) and cells.index(stub) > cells.index(chosen):
            cells.remove(stub)
            cells.insert(cells.index(chosen), stub)
    late = cells.index(chosen) >= position_of_test(slots, index, cells)
    chosen.slot = index
    where = ", below its test," if late else ""
    notes.append(f"The answer to `{slot.grade_id}` was found in another cell{where} and graded from there.")


def _adopt_by_place(slots: list[Slot], index: int, cells: list[Cell], notes: list[str]) -> None:
    """Failing that, and for written answers, by standing where the answer should."""
    slot, stub = slots[index], next((cell for cell in cells if cell.slot == index), None)
    if stub and (not is_blank(stub, slot) or not slot.graded):
        return
    found = [cell for cell in _gap(index, cells) if cell.slot is None and cell.source.strip()]
    if slot.kind == "code":
        retyped = [cell for cell in found if slot.names & defined_names(cell.source)]
        found = retyped or [cell for cell in found if cell.kind == "code"]
    else:
        found = [cell for cell in found if cell.kind != "code" or not statements(cell.source)]
    if not found:
        return
    following = slots[index + 1] if index + 1 < len(slots) else None
    if following and following.role == "answer" and all(cell.slot != index + 1 for cell in cells):
        found = found[:1]  # the rest may be the next answer
    if slot.kind != "code":
        found[-1].source = "\n\n".join(cell.source for cell in found)
        found[-1].attachments = {
            k: v for c in found if isinstance(c.attachments, dict) for k, v in c.attachments.items()
        }
    for spare in [stub, *(found[:-1] if slot.kind != "code" else [])]:
        if spare:
            cells.remove(spare)
    found[-1].slot = index
    notes.append(f"The answer to `{slot.grade_id}` was taken from the cell that stands in its place.")


def _gap(index: int, cells: list[Cell]) -> list[Cell]:
    """The cells between a slot's nearest neighbours, and those round the slot itself."""
    placed = {cell.slot: position for position, cell in enumerate(cells) if cell.slot is not None}
    start = placed.get(max((slot for slot in placed if slot < index), default=-1), -1)
    after = list(takewhile(lambda cell: cell.slot in (None, index), cells[start + 1 :]))
    if end := placed.get(min((slot for slot in placed if slot > index), default=-1)):
        after += list(takewhile(lambda cell: cell.slot in (None, index), reversed(cells[:end])))
    return [cell for cell in cells if cell in after]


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


def _put_in_order(slots: list[Slot], cells: list[Cell], notes: list[str]) -> list[Cell]:
    if [cell.slot for cell in cells if cell.slot is not None] == list(range(len(slots))):
        return cells
    by_slot = {cell.slot: cell for cell in cells if cell.slot is not None}
    settled = _longest_run_in_order(slots, list(by_slot))
    strays = {index for index in by_slot.keys() - settled if not _may_stay(slots, index, cells, settled)}
    ordered = [cell for cell in cells if cell.slot not in strays]
    for index, slot in enumerate(slots):
        if index in by_slot and index not in strays:
            continue
        cell = by_slot.get(index) or Cell(
            slot.kind, slot.released if slot.role == "answer" else slot.source, slot=index
        )
        if index not in by_slot and slot.role == "free" and slot.kind == "code":
            theirs = [each for each in _gap(index, cells) if each.slot is None and each.kind == "code"]
            cell.source = "" if theirs else cell.source  # one of those may be this cell, rewritten
        block = _with_helpers(cell, cells) if slot.role == "answer" and index in strays else [cell]
        if slot.role == "test":  # as late as it can go, after whatever the student added to the answer
            later = min((each for each in settled if each > index), default=None)
            position = len(ordered) if later is None else ordered.index(by_slot[later])
        else:
            earlier = max((each for each in settled if each < index), default=None)
            position = 0 if earlier is None else ordered.index(by_slot[earlier]) + 1
        ordered[position:position] = block
        if slot.grade_id and (slot.kind == "code" or slot.graded):
            done = "was out of place, and was moved back" if index in strays else "was missing, and was put in"
            notes.append(f"Cell `{slot.grade_id}` {done}.")
        by_slot[index] = cell
        settled.add(index)
    return ordered


def _longest_run_in_order(slots: list[Slot], order: list[int]) -> set[int]:
    """The cells to leave where they are. Answers weigh most, since the student's other cells depend on them."""
    best: dict[int, tuple[int, tuple[int, ...]]] = {}
    for index in order:
        weight, run = max((found for end, found in best.items() if end < index), default=(0, ()))
        best[index] = (weight + (3 if slots[index].role == "answer" else 2), (*run, index))
    return set(max(best.values(), default=(0, ()))[1])


def _may_stay(slots: list[Slot], index: int, cells: list[Cell], settled: set[int]) -> bool:
    """An answer that was moved up may be needed there, so long as the code that it was given is still above it."""
    position = next(i for i, cell in enumerate(cells) if cell.slot == index)
    above = {cell.slot for cell in cells[:position]} & settled
    given = {i for i, slot in enumerate(slots[:index]) if slot.kind == "code" and slot.role in ("given", "free")}
    needed = {i for i in given if "skip-execution" not in slots[i].metadata.get("tags", ())}
    # What it uses from other answers must be above it too, and it must not overwrite what they define.
    words = set(re.findall(r"\w+", slots[index].model))
    needed |= {i for i, slot in enumerate(slots[:index]) if slot.names & words}
    return slots[index].role == "answer" and needed <= above and all(each < index for each in above if each is not None)


def _with_helpers(answer: Cell, cells: list[Cell]) -> list[Cell]:
    """An answer that moves takes along copies of the student's own code from just above and below it."""
    position = cells.index(answer)
    sides = (reversed(cells[:position]), cells[position + 1 :])
    above, below = ([c for c in takewhile(lambda c: c.slot is None, side) if c.kind == "code"] for side in sides)
    return [*map(replace, reversed(above)), answer, *map(replace, below)]
