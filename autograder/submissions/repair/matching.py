"""Rules that find which of a student's cells stands for which of the instructor's, from the surest sign down."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio

from autograder.course.code import defined_names, same_code
from autograder.submissions.cells import Cell
from autograder.submissions.repair.alignment import Alignment
from autograder.submissions.repair.work import could_answer, is_blank, is_filled_in

_ALIKE_PERCENT = 80


def match_by_tag(sheet: Alignment) -> Alignment:
    """A cell that carries a slot's grade id stands for it."""
    wanted = {slot.grade_id: index for index, slot in enumerate(sheet.slots) if slot.grade_id}
    return _match(sheet, wanted, lambda cell: cell.grade_id)


def match_by_id(sheet: Alignment) -> Alignment:
    """Failing that, so does a cell with the slot's notebook id."""
    wanted = {slot.id: index for index, slot in enumerate(sheet.slots) if slot.id and index not in sheet.placed}
    tags = {slot.grade_id for slot in sheet.slots if slot.grade_id}
    return _match(sheet, wanted, lambda cell: None if cell.grade_id in tags else cell.id)


def _match(sheet: Alignment, wanted: Mapping[str, int], key: Callable[[Cell], str | None]) -> Alignment:
    """The first claimant takes the slot, until `settle_copies` has chosen among them."""
    claims = {wanted[name]: cell for cell in reversed(sheet.own_cells) if (name := key(cell)) and name in wanted}
    return sheet.placing(claims)


def settle_copies(sheet: Alignment) -> Alignment:
    """Of a cell that was pasted, one copy stands for it. Copies that hold nothing new are dropped."""
    for index, copies in _copies(sheet).items():
        slot = sheet.slots[index]
        settle = _settle_locked if slot.role != "answer" else _settle_code if slot.kind == "code" else _settle_text
        sheet = settle(sheet, index, copies)
        if slot.grade_id:
            sheet = sheet.noting(f"Cell `{slot.grade_id}` was there {len(copies)} times; one copy was graded.")
    return sheet


def _copies(sheet: Alignment) -> dict[int, list[Cell]]:
    if not sheet.own_cells:
        return {}
    tags = {slot.grade_id for slot in sheet.slots if slot.grade_id}
    alike: defaultdict[Hashable, list[Cell]] = defaultdict(list)
    for cell in sheet.cells:
        alike[(cell.grade_id,) if cell.grade_id in tags else cell.id or cell].append(cell)
    return {sheet.index_of[cells[0]]: cells for cells in alike.values() if cells[1:] and cells[0] in sheet.index_of}


def _settle_code(sheet: Alignment, index: int, copies: list[Cell]) -> Alignment:
    slot = sheet.slots[index]
    worked = [cell for cell in copies if could_answer(cell, slot)] or [c for c in copies if is_filled_in(c, slot)]
    chosen = sheet.last_tested(index, worked) if worked else copies[-1]
    spare = {c for c in copies if c.source == chosen.source or is_blank(c, slot) or same_code(c.source, slot.released)}
    return sheet.placing({index: chosen}).without(spare - {chosen})


def _settle_text(sheet: Alignment, index: int, copies: list[Cell]) -> Alignment:
    worked = [cell for cell in copies if not is_blank(cell, sheet.slots[index])]
    return join(sheet, index, worked or copies[-1:]).without(set(copies))


def _settle_locked(sheet: Alignment, index: int, copies: list[Cell]) -> Alignment:
    """An unedited copy is preferred, and of those the first that is below the slot before."""
    unedited = [cell for cell in copies if cell.source.strip() == sheet.slots[index].released.strip()]
    before = max((each for each in sheet.placed if each < index), default=None)
    start, choices = -1 if before is None else sheet.position(before), unedited or copies
    chosen = next((cell for cell in choices if sheet.position_of[cell] > start), choices[-1])
    return sheet.placing({index: chosen}).without(set(unedited) - {chosen})


def join(sheet: Alignment, index: int, parts: list[Cell]) -> Alignment:
    """Make one written answer of several cells, with the pictures of them all."""
    pictures = {name: data for cell in parts for name, data in cell.attachments.items()}
    whole = replace(parts[-1], source="\n\n".join(dict.fromkeys(cell.source for cell in parts)), attachments=pictures)
    return sheet.rewriting({parts[-1]: whole}).placing({index: whole}).without(parts)


def match_by_text(sheet: Alignment) -> Alignment:
    """Failing those, a cell that reads as the slot was released. Stubs and tests may read alike, so order counts."""
    if len(sheet.placed) == len(sheet.slots):
        return sheet
    ours = [index if index in sheet.placed else slot.released.strip() for index, slot in enumerate(sheet.slots)]
    theirs = [sheet.index_of.get(cell, cell.source.strip()) for cell in sheet.cells]
    codes = {key: number for number, key in enumerate([*ours, *theirs])}
    blocks = LCSseq.editops([codes[key] for key in ours], [codes[key] for key in theirs]).as_matching_blocks()
    return sheet.placing({each.a + step: sheet.cells[each.b + step] for each in blocks for step in range(each.size)})


def match_moved_text(sheet: Alignment) -> Alignment:
    """A cell that is out of order is still known by its text, if no other missing slot reads the same."""
    missing = {index: slot.released.strip() for index, slot in enumerate(sheet.slots) if index not in sheet.placed}
    counts = Counter(missing.values())
    wanted = {text: index for index, text in missing.items() if counts[text] == 1}
    return _match(sheet, wanted, lambda cell: cell.source.strip())


def match_edited(sheet: Alignment) -> Alignment:
    """Where ids are gone, an unlocked code cell that was edited is known by its place and its likeness.

    Where they are not, it would have kept its id. The slot was then deleted, or added since the release.
    """
    missing = [index for index in sheet.with_role("free") if index not in sheet.placed]
    if not missing or any(cell.id and cell.id == sheet.slots[index].id for index, cell in sheet.placed.items()):
        return sheet
    for index in (each for each in missing if sheet.slots[each].kind == "code"):
        if alike := [cell for cell in sheet.gap(index) if _is_like(cell, sheet.slots[index].released)]:
            sheet = sheet.placing({index: alike[0]})
    return sheet


def _is_like(cell: Cell, code: str) -> bool:
    same_names = defined_names(code) and defined_names(code) == defined_names(cell.source)
    return cell.kind == "code" and bool(same_names or ratio(cell.source, code, score_cutoff=_ALIKE_PERCENT))


def note_lost_tags(sheet: Alignment) -> Alignment:
    """Say so once, if any tagged cell had to be found in another way."""
    if all(sheet.slots[index].grade_id in ("", cell.grade_id) for index, cell in sheet.placed.items()):
        return sheet
    return sheet.noting("Some cells had lost their nbgrader tags, and were recognised by their id or their text.")


def drop_stray_stubs(sheet: Alignment) -> Alignment:
    """A spare copy of a stub would overwrite the real answer."""
    stubs = {slot.released.strip() for slot in sheet.slots if slot.role == "answer"}
    spare = {cell for cell in sheet.own_cells if cell.source.strip() in stubs}
    return sheet.without(spare) if spare else sheet
