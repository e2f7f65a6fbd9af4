"""Put cells back in an order that runs, moving as few as possible."""

import re
from dataclasses import replace
from itertools import takewhile

from autograder.course.assignment import Slot
from autograder.submissions.cells import Cell
from autograder.submissions.repair.matching import gap


def put_in_order(slots: list[Slot], cells: list[Cell], notes: list[str], literal: bool) -> list[Cell]:
    """If `literal`, nothing is moved, and of the missing cells only the instructor's locked ones run."""
    if [cell.slot for cell in cells if cell.slot is not None] == list(range(len(slots))):
        return cells
    by_slot = {cell.slot: cell for cell in cells if cell.slot is not None}
    settled = _longest_run_in_order(slots, list(by_slot))
    strays = {index for index in by_slot.keys() - settled if not (literal or _may_stay(slots, index, cells, settled))}
    ordered = [cell for cell in cells if cell.slot not in strays]
    for index, slot in enumerate(slots):
        if index in by_slot and index not in strays:
            continue
        cell = by_slot.get(index) or Cell(
            slot.kind, slot.released if slot.role == "answer" else slot.source, slot=index
        )
        if index not in by_slot and slot.role in ("free", "answer") and slot.kind == "code":
            # A cell of the student's own in its place may be this one, rewritten.
            rewritten = any(each.slot is None and each.kind == "code" for each in gap(index, cells))
            if literal or (rewritten and slot.role == "free"):
                cell.source = ""
            elif slot.role == "free" and slot.source.strip():
                notes.append(
                    f"The cell that begins `{slot.source.strip().splitlines()[0][:40]}` was missing, and was put in."
                )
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
