"""Rules that find answers whose tests may run on the wrong cell. A person marks those, whether they pass or fail.

A name like `answer` or `total` does not say which question a cell belongs to. Without a tag only its place does.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, product

from autograder.course.code import defined_names, needed_names
from autograder.submissions.cells import Cell
from autograder.submissions.repair.alignment import Alignment
from autograder.submissions.repair.work import could_answer, holds_work, is_blank, rivals_of


def unsure_answers(sheet: Alignment) -> set[int]:
    """Judged once the answers are found, and before any cell is moved."""
    asked = sheet.with_role("answer")
    if all(_is_marked(sheet, index) for index in asked) and not _has_loose_cells(sheet, asked):
        return set()
    tested = {index for test in sheet.with_role("test") for index in sheet.slots[test].answers}
    unsure: set[int] = set()
    for rivals in {tuple(rivals_of(sheet.slots, index)) for index in tested} - {()}:
        unsure |= _unsure_among(sheet, rivals)
    return unsure & tested | {index for index in set(asked) - tested if _may_be_elsewhere(sheet, index)}


def _may_be_elsewhere(sheet: Alignment, index: int) -> bool:
    """An answer that only a person marks is not a 0 for being empty while another cell could be it."""
    slot = sheet.slots[index]
    return slot.graded and not holds_work(sheet.placed.get(index), slot) and _has_loose_cells(sheet, [index])


def _unsure_among(sheet: Alignment, rivals: tuple[int, ...]) -> set[int]:
    """Places tell rivals apart only while each is in its own. One that has strayed puts all the untagged in doubt."""
    empty = {index for index in rivals if not holds_work(sheet.placed.get(index), sheet.slots[index])}
    guessed = {index for index in rivals if index not in empty and not _is_marked(sheet, index)}
    may_be_loose = bool(empty) and _has_loose_cells(sheet, rivals)
    if not rivals[1:]:
        return empty if may_be_loose else set()
    strayed = may_be_loose or not _are_framed(sheet, guessed, rivals) or _may_be_taken(sheet, guessed, empty)
    return empty | guessed if strayed else set()


def _is_marked(sheet: Alignment, index: int) -> bool:
    """Whether the cell says for itself that it stands for this slot."""
    slot, cell = sheet.slots[index], sheet.placed.get(index)
    return cell is not None and (cell.grade_id == slot.grade_id or (cell.id is not None and cell.id == slot.id))


def _is_stub(sheet: Alignment, index: int) -> bool:
    return _is_marked(sheet, index) or (index in sheet.placed and is_blank(sheet.placed[index], sheet.slots[index]))


def _has_loose_cells(sheet: Alignment, rivals: Sequence[int]) -> bool:
    """Whether any of the student's own cells could be one of these answers."""
    return any(could_answer(cell, sheet.slots[index]) for cell in sheet.own_cells for index in rivals)


def _are_framed(sheet: Alignment, guessed: set[int], rivals: tuple[int, ...]) -> bool:
    landmarks = _landmarks(sheet)
    return all(_is_framed(sheet, index, rivals, landmarks) for index in guessed)


def _landmarks(sheet: Alignment) -> set[int]:
    """The slots that cannot be mistaken for others, and that have not been moved."""
    texts = Counter(slot.released.strip() for slot in sheet.slots)
    unique = {i for i, cell in sheet.placed.items() if texts[cell.source.strip()] == 1 and not sheet.slots[i].names}
    return sheet.in_order(unique | {index for index in sheet.placed if _is_marked(sheet, index)})


def _is_framed(sheet: Alignment, index: int, rivals: tuple[int, ...], landmarks: set[int]) -> bool:
    """Whether the nearest landmarks leave room for this answer and for none of its rivals."""
    position = sheet.position(index)
    above = max((each for each in landmarks if sheet.position(each) < position), default=-1)
    below = min((each for each in landmarks if sheet.position(each) > position), default=len(sheet.slots))
    between = {each for each in rivals if above < each < below}
    is_just_below_its_test = not between and index == max((each for each in rivals if each <= above), default=None)
    return between == {index} or is_just_below_its_test


def _may_be_taken(sheet: Alignment, guessed: set[int], empty: set[int]) -> bool:
    """Whether an empty rival's answer may be the cell that was taken for another's."""
    if not (guessed and empty):
        return False
    is_gone = not all(_is_stub(sheet, index) for index in empty)
    is_astray = any(sheet.position(index) > sheet.test_position(index) for index in guessed)
    theirs = empty.union(*map(sheet.tests_of, empty))
    adjoining = {*product(theirs, guessed), *product(guessed, empty)}
    return is_gone or is_astray or not adjoining.isdisjoint(pairwise(sheet.order))


def unseen_answers(found: Alignment, as_left: Alignment) -> set[int]:
    """Left where it is, an answer may not reach its test, nor may one that needs it. A rival's value then does."""
    unseen = {index for index, cell in found.placed.items() if cell is not as_left.placed.get(index)}
    names = {name for index in unseen for name in found.slots[index].names}
    rivalled = {index: cell for index, cell in found.placed.items() if rivals_of(found.slots, index)[1:]}
    return {index for index, cell in rivalled.items() if index in unseen or names & needed_names(cell.source)}


def stranded_answers(as_left: Alignment) -> set[int]:
    """So is a rival's value where an answer stops short, for want of something that is now defined below it."""
    stranded, known = set(), set[str]()
    defined = [defined_names(cell.source) for cell in as_left.cells]
    everything = frozenset[str]().union(*defined)
    for cell, names in zip(as_left.cells, defined, strict=True):
        index = as_left.index_of.get(cell)
        known |= names
        if index is not None and rivals_of(as_left.slots, index)[1:] and needed_names(cell.source) & everything - known:
            stranded.add(index)
    return stranded


def crossed_answers(sheet: Alignment) -> set[int]:
    """Judged on the notebook that runs: a test that has other rivals above it than the instructor put there."""
    if sheet.order == sorted(sheet.order):
        return set()
    crossed = set()
    for test in sheet.with_role("test"):
        above = sheet.order[: sheet.order.index(test)]
        for index in sheet.slots[test].answers:
            rivals = rivals_of(sheet.slots, index)
            if rivals[1:] and [each for each in above if each in rivals] != [each for each in rivals if each < test]:
                crossed.add(index)
    return crossed


def overwritten_answers(sheet: Alignment, unsure: set[int]) -> set[int]:
    """Judged on the notebook that runs: a cell that may be an unsure answer lies between a rival and its test."""
    rivals = {rival for index in unsure for rival in rivals_of(sheet.slots, index)}
    return {i for i in rivals if any(could_answer(cell, sheet.slots[i]) for cell in _before_its_test(sheet, i))}


def pasted_over_answers(sheet: Alignment) -> set[int]:
    """Judged on the notebook that runs: a copy of another question's answer lies between an answer and its test."""
    texts = {cell.source for cell in sheet.own_cells}
    copied = [index for index in sheet.with_role("answer") if sheet.placed[index].source in texts]
    found = set()
    for index in copied:
        for rival in rivals_of(sheet.slots, index):
            between = {cell.source for cell in _before_its_test(sheet, rival)} - {sheet.placed[rival].source}
            if sheet.placed[index].source in between:
                found.add(rival)
    return found


def _before_its_test(sheet: Alignment, index: int) -> list[Cell]:
    end = max(map(sheet.position, sheet.tests_of(index)), default=0)
    return sheet.own(sheet.cells[sheet.position(index) : end])


def with_dependants(sheet: Alignment, doubtful: set[int]) -> set[int]:
    """Doubt passes to whatever is computed from a doubtful answer, or is tested on a value that one left behind."""
    if not doubtful:
        return doubtful
    found, unsure, unwritten = set(doubtful), set[str](), set[str]()
    for cell in (cell for cell in sheet.cells if cell.kind == "code"):
        index = sheet.index_of.get(cell)
        answers, asked = ([], ()) if index is None else (sheet.slots[index].answers, sheet.slots[index].names)
        needed, defined = needed_names(cell.source), defined_names(cell.source).union(asked)
        stops_short = "NotImplemented" in cell.source or bool(needed & unwritten)  # and leaves the old values
        unwritten = unwritten | defined if stops_short else unwritten - defined
        if index in doubtful or needed & unsure:
            found.update(answers)
            unsure |= defined
        elif not stops_short:
            unsure -= defined_names(cell.source)
    return found
