"""Find the assignment's notebooks among a student's files, whatever they are called."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.course.errors import HeldError
from autograder.course.files import SECRET, TIMESTAMP, is_notebook
from autograder.submissions.cells import Cell, read_cells
from autograder.submissions.repair.rebuild import Repaired, repair

_RECOGNISED, _FOREIGN = 0.5, 0.6


@dataclass
class _Candidate:
    """A file, read as if it were one of the assignment's notebooks."""

    assignment: Assignment
    source: SourceNotebook
    file: str
    cells: list[Cell]

    @cached_property
    def repaired(self) -> Repaired:
        return repair(self.source.slots, self.cells)

    @property
    def has_work(self) -> bool:
        return _has_work(self.source, self.repaired)

    @cached_property
    def is_copy(self) -> bool:
        """Whether the file is more like this notebook than like any other. Its name counts for something."""
        recognised, foreign = self.repaired.recognised, self.repaired.foreign
        if self.file == self.source.file:
            return foreign < 1 and (recognised == 1 or (recognised > 0 and recognised >= self._best_rival()))
        return foreign < _FOREIGN and recognised >= _RECOGNISED and recognised > self._best_rival()

    def _best_rival(self) -> float:
        rivals = (each for each in self.assignment.notebooks if each is not self.source)
        return max((repair(each.slots, self.cells).recognised for each in rivals), default=0)


def find_notebooks(assignment: Assignment, files: Mapping[str, bytes]) -> dict[str, tuple[str, Repaired]]:
    """For each notebook that was handed in: its file and its repaired cells."""
    found = {}
    for source in assignment.notebooks:
        if chosen := _choose(assignment, source, files):
            notes = [] if chosen.file == source.file else [f"The work for {source.file} was found in {chosen.file}."]
            found[source.name] = chosen.file, chosen.repaired.noting(notes)
    if not found:
        expected = " or ".join(sorted(source.file for source in assignment.notebooks))
        handed_in = ", ".join([name for name in files if name not in (TIMESTAMP, SECRET)][:8])
        raise HeldError(f"No file is {expected} or a copy of it. It holds {handed_in or 'nothing'}.")
    return found


def count_worked(assignment: Assignment, files: Mapping[str, bytes]) -> int | None:
    """How many of the notebooks these files hold work for. None if they cannot be graded."""
    try:
        found = find_notebooks(assignment, files)
    except HeldError:
        return None
    return sum(_has_work(each, found[each.name][1]) for each in assignment.notebooks if each.name in found)


def _choose(assignment: Assignment, source: SourceNotebook, files: Mapping[str, bytes]) -> _Candidate | None:
    """The rightly named file if it holds work, then the one copy that does, then one that is blank."""
    name = source.file
    exact = _Candidate(assignment, source, name, read_cells(name, files[name])) if name in files else None
    if exact and exact.has_work and exact.is_copy:
        return exact
    copies, unreadable = _copies(assignment, source, files)
    if worked := [copy for copy in copies if copy.has_work]:
        return _only_version(worked)
    if unreadable:
        raise unreadable[0]
    if exact and not exact.is_copy:
        raise HeldError(f"{name} holds none of the cells of that notebook. It may belong to another assignment.")
    return exact or next(iter(copies), None)


def _copies(
    assignment: Assignment, source: SourceNotebook, files: Mapping[str, bytes]
) -> tuple[list[_Candidate], list[HeldError]]:
    """The copies under other names, and the errors of files that might have been one."""
    candidates, unreadable = [], []
    for name, content in files.items():
        if name != source.file and is_notebook(name) and content.strip():
            try:
                candidates.append(_Candidate(assignment, source, name, read_cells(name, content)))
            except HeldError as error:
                unreadable.append(error)
    return [each for each in candidates if each.is_copy], unreadable


def _only_version(copies: list[_Candidate]) -> _Candidate:
    if len({tuple(copy.repaired.work()) for copy in copies}) > 1:
        names, wanted = " and ".join(copy.file for copy in copies), copies[0].source.file
        raise HeldError(f"{names} each hold different work for {wanted}. Keep one, under that name.")
    return copies[0]


def _has_work(source: SourceNotebook, repaired: Repaired) -> bool:
    answers = [cell for cell in repaired.cells if cell.slot is not None and source.slots[cell.slot].role == "answer"]
    return not answers or not all(cell.blank for cell in answers)
