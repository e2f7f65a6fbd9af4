"""Find answers that are not in the cells meant for them."""

import re
from itertools import takewhile

from autograder.course.assignment import Slot
from autograder.course.code import defined_names, statements
from autograder.submissions.cells import Cell
from autograder.submissions.repair.matching import gap, is_blank, lacks_work, last_before_test, position_of_test


def adopt_by_name(slots: list[Slot], cells: list[Cell], notes: list[str], only_marked_by_hand: bool) -> None:
    """An answer written in a new cell is known by what it defines."""
    for search in (_where_it_would_run, _where_it_was_left):
        for index, slot in enumerate(slots):
            wanted = slot.names and (slot.graded or not only_marked_by_hand)
            if wanted and all(lacks_work(cell, slot) for cell in cells if cell.slot == index):
                found = [
                    cell for cell in search(slots, index, cells) if cell.slot is None and not lacks_work(cell, slot)
                ]
                if found:
                    _adopt(slots, index, last_before_test(slots, index, found, cells), cells, notes)


def _adopt(slots: list[Slot], index: int, chosen: Cell, cells: list[Cell], notes: list[str]) -> None:
    if stub := next((cell for cell in cells if cell.slot == index), None):
        # It may give imports or values, so it still runs: before the answer, which it would otherwise overwrite.
        near = gap(index, cells)
        overwrites = slots[index].names & defined_names(stub.source)
        if overwrites and (chosen not in near or cells.index(stub) > cells.index(chosen)):
            cells.remove(stub)
            cells.insert(cells.index(chosen), stub)
        stub.slot = None
    where = ", below its test," if cells.index(chosen) >= position_of_test(slots, index, cells) else ""
    chosen.slot = index
    notes.append(f"The answer to `{slots[index].grade_id}` was found in another cell{where} and graded from there.")


def _is_reused(slots: list[Slot], index: int) -> bool:
    """Whether other cells define the same name, as when every question asks for `answer`."""
    others = (other for other in slots if other.kind == "code" and other is not slots[index])
    return any(slots[index].names & defined_names(other.model) for other in others)


def _is_telling(slots: list[Slot], index: int) -> bool:
    """Whether defining the name anywhere is a sign of answering. A variable called `result` may be anything."""
    slot = slots[index]
    declared = slot.names & {*re.findall(r"(?:def|class) +(\w+)", slot.model), *(each.scored for each in slots)}
    return bool(declared) and not _is_reused(slots, index)


def _where_it_would_run(slots: list[Slot], index: int, cells: list[Cell]) -> list[Cell]:
    return [cell for cell in (cells if _is_telling(slots, index) else gap(index, cells)) if cell.kind == "code"]


def _where_it_was_left(slots: list[Slot], index: int, cells: list[Cell]) -> list[Cell]:
    """Cells that no test would see: of the wrong type, just below this answer's test, or beyond all the tests."""
    if _is_telling(slots, index):
        return [cell for cell in cells if cell.slot is None and statements(cell.source)]
    below = takewhile(lambda cell: cell.slot is None, cells[position_of_test(slots, index, cells) + 1 :])
    near = [cell for cell in (*gap(index, cells), *below) if cell.slot is None and statements(cell.source)]
    if any(not lacks_work(cell, slots[index]) for cell in near) or any(cell.slot == index for cell in cells):
        return near
    return _beyond_the_tests(cells)


def _beyond_the_tests(cells: list[Cell]) -> list[Cell]:
    ends = (takewhile(lambda cell: cell.slot is None, side) for side in (cells, reversed(cells)))
    return [cell for end in ends for cell in end if statements(cell.source)]


def adopt_by_place(slots: list[Slot], index: int, cells: list[Cell], notes: list[str]) -> None:
    """Failing that, and for written answers, by standing where the answer should."""
    slot, stub = slots[index], next((cell for cell in cells if cell.slot == index), None)
    if stub and (not is_blank(stub, slot) or not slot.graded):
        return
    found = [cell for cell in gap(index, cells) if cell.slot is None and cell.source.strip()]
    if slot.kind == "code":
        found = [cell for cell in found if cell.kind == "code"]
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


def in_doubt(slots: list[Slot], cells: list[Cell]) -> set[int]:
    """Where questions share a name, answers are told apart by position, and that needs everything in its place."""
    placed = {cell.slot: cell for cell in cells}
    certain = {c.slot for c in cells if c.slot is not None and (c.grade_id or (c.id and c.id == slots[c.slot].id))}
    unsure = (i for i, slot in enumerate(slots) if slot.names and (i not in certain or is_blank(placed[i], slot)))
    shared = {index for index in unsure if _is_reused(slots, index)}
    guessed = shared - certain
    order = [cell.slot for cell in cells if cell.slot is not None]
    tests = {index for index, slot in enumerate(slots) if slot.role == "test"}
    spare = any(cell.slot is None and not lacks_work(cell, slots[index]) for cell in cells for index in guessed)
    disturbed = spare or order != sorted(order) or not (guessed | tests) <= placed.keys()
    adrift = {i for i in shared if any(not lacks_work(cell, slots[i]) for cell in _beyond_the_tests(cells))}
    return (guessed if disturbed else set()) | adrift
