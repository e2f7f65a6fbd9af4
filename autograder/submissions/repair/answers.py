"""Rules that find answers outside the cells meant for them. None replaces a cell that holds the work."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from autograder.course.code import defined_names, statements
from autograder.submissions.cells import Cell
from autograder.submissions.repair.alignment import Alignment
from autograder.submissions.repair.matching import join
from autograder.submissions.repair.work import could_answer, holds_work, is_blank, is_filled_in, is_reused, is_telling

_Search = Callable[[Alignment, int], list[Cell]]


def adopt_where_it_runs(sheet: Alignment) -> Alignment:
    """A new cell that defines what was asked is the answer, where its place or its name shows that it is meant."""
    return _adopt_by_name(sheet, _where_it_runs, sheet.with_role("answer"))


def adopt_where_it_was_left(sheet: Alignment) -> Alignment:
    """So is one that no test would see: of the wrong type, just below the test, or beyond all our cells."""
    return _adopt_by_name(sheet, _where_it_was_left, sheet.with_role("answer"))


def adopt_for_the_marker(sheet: Alignment) -> Alignment:
    """The two rules above, only for answers that a person marks."""
    marked = [index for index in sheet.with_role("answer") if sheet.slots[index].graded]
    return _adopt_by_name(_adopt_by_name(sheet, _where_it_runs, marked), _where_it_was_left, marked)


def _adopt_by_name(sheet: Alignment, search: _Search, answers: list[int]) -> Alignment:
    for index in answers:
        slot = sheet.slots[index]
        has_versions = slot.names and _versions(sheet, index, sheet.own_cells)
        if has_versions and not holds_work(sheet.placed.get(index), slot) and (found := search(sheet, index)):
            sheet = _adopt(sheet, index, sheet.last_tested(index, found))
    return sheet


def _where_it_runs(sheet: Alignment, index: int) -> list[Cell]:
    if is_telling(sheet.slots, index):
        cells = sheet.own_cells
    elif sheet.tests_of(index) and not (is_reused(sheet.slots, index) or _is_filled_in(sheet, index)):
        cells = [*sheet.own(sheet.cells[: sheet.test_position(index)]), *sheet.gap(index)]
    else:
        cells = sheet.gap(index)
    return [cell for cell in _versions(sheet, index, cells) if cell.kind == "code"]


def _where_it_was_left(sheet: Alignment, index: int) -> list[Cell]:
    if is_telling(sheet.slots, index):
        return _versions(sheet, index, sheet.own_cells)
    if _is_filled_in(sheet, index):
        return []
    below = sheet.own_run(sheet.cells[sheet.test_position(index) + 1 :])
    near = _versions(sheet, index, [*sheet.gap(index), *below])
    if near or index in sheet.placed:
        return near
    return _versions(sheet, index, [*sheet.own_run(sheet.cells), *reversed(sheet.own_run(reversed(sheet.cells)))])


def _is_filled_in(sheet: Alignment, index: int) -> bool:
    return index in sheet.placed and is_filled_in(sheet.placed[index], sheet.slots[index])


def _versions(sheet: Alignment, index: int, cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if could_answer(cell, sheet.slots[index])]


def _adopt(sheet: Alignment, index: int, answer: Cell) -> Alignment:
    slot, stub = sheet.slots[index], sheet.placed.get(index)
    where = ", below its test," if sheet.position_of[answer] >= sheet.test_position(index) else ""
    if stub and slot.names & defined_names(stub.source):
        sheet = replace(sheet.without({stub}), stubs={**sheet.stubs, index: stub})
    note = f"The answer to `{slot.grade_id}` was found in another cell{where} and graded from there."
    return sheet.placing({index: answer}).noting(note)


def drop_repeats(sheet: Alignment) -> Alignment:
    """An untagged copy that stands beside an answer is dropped, since `x += 1` must not run twice."""
    answers = [index for index in sheet.with_role("answer") if sheet.own_cells and index in sheet.placed]
    for index in answers:
        answer, beside = sheet.placed[index], chain(*sheet.beside(index))
        if copies := {cell for cell in beside if cell.source == answer.source and is_code(cell)}:
            note = f"Cell `{sheet.slots[index].grade_id}` was there {len(copies) + 1} times; one copy was graded."
            sheet = sheet.without(copies).noting(note)
    return sheet


def adopt_by_place(sheet: Alignment) -> Alignment:
    """Failing a name, what stands in an answer's place is taken for it, if its cell is gone or a person marks it."""
    for index in sheet.with_role("answer"):
        if not (found := _standing_in(sheet, index)):
            continue
        slot = sheet.slots[index]
        if slot.kind == "code":
            sheet = sheet.placing({index: max(reversed(found), key=lambda cell: len(cell.source))})
        else:
            sheet = join(sheet.without({sheet.placed[index]} if index in sheet.placed else ()), index, found)
        sheet = sheet.noting(f"The answer to `{slot.grade_id}` was taken from the cell that stands in its place.")
    return sheet


def _standing_in(sheet: Alignment, index: int) -> list[Cell]:
    slot, stub = sheet.slots[index], sheet.placed.get(index)
    if stub and not (slot.graded and is_blank(stub, slot)):
        return []
    fits = is_code if slot.kind == "code" else is_text
    found = [cell for cell in sheet.gap(index) if fits(cell)]
    next_is_missing = index + 1 in sheet.with_role("answer") and index + 1 not in sheet.placed
    return found[:1] if next_is_missing else found  # the rest may be the next answer


def is_code(cell: Cell) -> bool:
    return cell.kind == "code" and bool(cell.source.strip())


def is_text(cell: Cell) -> bool:
    """Prose may be typed into a code cell too, as it is or as comments."""
    return bool(cell.source.strip()) and (cell.kind != "code" or not statements(cell.source))
