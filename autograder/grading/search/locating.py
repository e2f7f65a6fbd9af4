"""Turn what was found for a program into advice for one student who wrote it, in the lines of their own cells."""

from collections.abc import Sequence

from autograder.gradebook.advice import Advice, Fix, Place
from autograder.grading.search.finding import Found
from autograder.grading.search.kinds import describe, lesson_of
from autograder.grading.search.questions import WorkCell
from autograder.grading.search.slicing import Placed
from autograder.grading.search.splicing import insertion_point, spans, spliced

_MOST_PLACES = 6


def advice_from(found: Found, origins: Sequence[Placed], cells: Sequence[WorkCell], answers: Sequence[str]) -> Advice:
    """`origins` says where each block stands among the cells, and `answers` holds the ids of the answer's cells."""
    changed = [(each, new) for each, new in zip(origins, found.program, strict=False) if new != each.statement.block]
    if not changed:
        return Advice(found.counterexample)
    shown = sorted(
        {i for i, cell in enumerate(cells) if cell.grade_id in answers} | {each.cell or 0 for each, _ in changed}
    )
    places, described, before, after = [], [], list[str](), list[str]()
    for index in shown:
        source, lines = cells[index].source, cells[index].source.split("\n")
        offset = sum(text.count("\n") + 2 for text in before) - (len(source) - len(source.lstrip("\n")))
        for (statement, _, top), new in [pair for pair in changed if pair[0].cell == index][::-1]:
            own, block = statement.source, statement.block
            lines[top : top + own.count("\n") + 1] = [spliced(own, block, new)]
            for each in describe(block, new):
                start, end, added = each.change
                if end > start:
                    first, last = spans(own, block)[start][0], spans(own, block)[end - 1][1]
                else:
                    first = last = insertion_point(own, block, start, added)
                places.append(Place(offset + top + first + 1, offset + top + last, each.kind))
                described.append(each)
        before.append(source.strip("\n"))
        after.append("\n".join(lines).strip("\n"))
    fix = Fix("\n\n".join(after), lesson_of(described, found.slips)) if found.passes else None
    places.sort(key=lambda place: (place.first, place.last))
    return Advice(
        found.counterexample, "\n\n".join(before), places[:_MOST_PLACES], list(dict.fromkeys(found.slips)), fix
    )
