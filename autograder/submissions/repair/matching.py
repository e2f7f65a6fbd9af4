"""Find which of a student's cells stands for which of the instructor's, from the surest sign to the weakest."""

from collections import defaultdict
from itertools import takewhile

from rapidfuzz.distance import LCSseq

from autograder.course.assignment import Slot
from autograder.course.code import defined_names, same_code
from autograder.submissions.cells import Cell


def is_blank(cell: Cell, slot: Slot) -> bool:
    return cell.source.strip() in ("", slot.released.strip()) or ("NotImplemented" in cell.source and cell.unchanged)


def lacks_work(cell: Cell, slot: Slot) -> bool:
    """Blank, or code that is still the stub or no longer defines what it is there for."""
    if is_blank(cell, slot):
        return True
    if slot.kind != "code":
        return False
    if slot.names and not slot.names & defined_names(cell.source):
        return True
    return "NotImplemented" in cell.source and same_code(cell.source, slot.released)


def match(slots: list[Slot], cells: list[Cell], notes: list[str]) -> list[Cell]:
    """Set each cell's `slot`, at most one cell a slot. Returns the cells without copies that hold no work."""
    by_grade_id = {slot.grade_id: index for index, slot in enumerate(slots) if slot.grade_id}
    claims: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        if isinstance(cell.grade_id, str) and cell.grade_id in by_grade_id:
            claims[by_grade_id[cell.grade_id]].append(cell)
    tagged = set(claims)
    taken = {cell for claimed in claims.values() for cell in claimed}
    by_id = {slot.id: index for index, slot in enumerate(slots) if slot.id and index not in claims}
    for cell in cells:
        if cell.id in by_id and cell not in taken:
            claims[by_id[cell.id]].append(cell)
    for index, claimed in claims.items():
        claimed[0].slot = index
    for index, claimed in claims.items():
        if len(claimed) > 1:
            cells = _settle_copies(slots, index, claimed, cells, notes)
    if len(claims) < len(slots):
        _match_by_text(slots, cells)
    if any(cell.slot is not None and cell.slot not in tagged and slots[cell.slot].grade_id for cell in cells):
        notes.append("Some cells had lost their nbgrader tags, and were recognised by their id or their text.")
    # A stray copy of a stub would overwrite the real answer.
    stubs = {slot.released.strip() for slot in slots if slot.role == "answer"}
    return [cell for cell in cells if cell.slot is not None or cell.source.strip() not in stubs]


def _settle_copies(
    slots: list[Slot], index: int, copies: list[Cell], cells: list[Cell], notes: list[str]
) -> list[Cell]:
    slot = slots[index]
    copies[0].slot = None
    if slot.role == "answer":
        worked = [cell for cell in copies if not lacks_work(cell, slot)]
        chosen = last_before_test(slots, index, worked, cells) if worked else copies[-1]
        spare = [cell for cell in copies if is_blank(cell, slot) or same_code(cell.source, slot.released)]
        spare += [cell for cell in copies if cell.source == chosen.source]
        if slot.kind != "code" and worked:
            chosen.source, spare = "\n\n".join(dict.fromkeys(cell.source for cell in worked)), copies
    else:
        spare = [cell for cell in copies if cell.source.strip() == slot.released.strip()]
        before = {cell.slot: i for i, cell in enumerate(cells) if cell.slot is not None and cell.slot < index}
        start = before[max(before)] if before else -1
        chosen = next((cell for cell in spare or copies if cells.index(cell) > start), (spare or copies)[-1])
    chosen.slot = index
    if slot.grade_id:
        notes.append(f"Cell `{slot.grade_id}` was there {len(copies)} times; one copy was graded.")
    return [cell for cell in cells if cell is chosen or cell not in spare]


def last_before_test(slots: list[Slot], index: int, candidates: list[Cell], cells: list[Cell]) -> Cell:
    """The version that running the notebook from the top would test; failing that, the last one."""
    end = position_of_test(slots, index, cells)
    return ([cell for cell in candidates if cells.index(cell) < end] or candidates)[-1]


def position_of_test(slots: list[Slot], index: int, cells: list[Cell]) -> int:
    """Where the first test of an answer is or, if it is gone, where it would be put back."""
    test = next((i for i, slot in enumerate(slots) if slot.role == "test" and index in slot.answers), len(slots))
    later = [
        (cell.slot, position) for position, cell in enumerate(cells) if cell.slot is not None and cell.slot >= test
    ]
    return min(later)[1] if later else len(cells)


def _match_by_text(slots: list[Slot], cells: list[Cell]) -> None:
    found = {cell.slot for cell in cells}
    theirs = [cell.source.strip() if cell.slot is None else cell.slot for cell in cells]
    ours = [index if index in found else slot.released.strip() for index, slot in enumerate(slots)]
    codes: dict[object, int] = {}
    # The longest common subsequence, since stubs, and sometimes tests, read alike.
    for block in LCSseq.editops(_as_codes(ours, codes), _as_codes(theirs, codes)).as_matching_blocks():
        for step in range(block.size):
            cells[block.b + step].slot = block.a + step
    found = {cell.slot for cell in cells}
    moved = {text: index for index, text in enumerate(ours) if index not in found and text and ours.count(text) == 1}
    for cell in cells:
        if cell.slot is None:
            cell.slot = moved.pop(cell.source.strip(), None)


def _as_codes(keys: list[str | int], codes: dict[object, int]) -> list[int]:
    return [codes.setdefault(key, len(codes)) for key in keys]


def gap(index: int, cells: list[Cell]) -> list[Cell]:
    """The cells between a slot's nearest neighbours, and those round the slot itself."""
    placed = {cell.slot: position for position, cell in enumerate(cells) if cell.slot is not None}
    start = placed.get(max((slot for slot in placed if slot < index), default=-1), -1)
    after = list(takewhile(lambda cell: cell.slot in (None, index), cells[start + 1 :]))
    if end := placed.get(min((slot for slot in placed if slot > index), default=-1)):
        after += list(takewhile(lambda cell: cell.slot in (None, index), reversed(cells[:end])))
    return [cell for cell in cells if cell in after]
