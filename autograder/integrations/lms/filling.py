"""The files to upload to Canvas or Moodle. They hold nothing that could undo a newer grade or comment there."""

import io
import re
from datetime import UTC, datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.integrations.lms.identity import match
from autograder.integrations.lms.moodle_times import read_time
from autograder.integrations.lms.outgoing import Outcome, Outgoing, scaled, two_places
from autograder.integrations.lms.sheets import GradeColumn, Person, Sheet, read_number
from autograder.integrations.lms.table import NUMBER
from autograder.integrations.lms.worksheet import is_locked

_IDENTITY = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_TIME_TO_UPLOAD = timedelta(days=1)


class Filler:
    def __init__(self, sheet: Sheet, column: GradeColumn, outgoing: Outgoing, outcome: Outcome) -> None:
        self._sheet, self._column, self._outgoing, self._outcome = sheet, column, outgoing, outcome
        self._mark = _decimal_mark(sheet, column)
        self._possible = read_number(column.possible) or 0.0
        self.scored: list[tuple[Person, str]] = []  # each row that gets a score, with the student's id
        self._cells: dict[int, dict[int, str]] = {}  # by line and column
        matches = match(sheet.people, outgoing.students, sheet.system)
        for person, reason in matches.unmatched:
            outcome.left[reason].append(str(person))
        for person, student in matches.found:
            self._fill(person, student)
        if missing := outgoing.graded.keys() - {student for _, student in matches.found}:
            outcome.left["graded, but matched to no row of the sheet"] += sorted(missing)
        outcome.warnings += outgoing.scaling_warnings("The sheet", self._possible)

    def canvas_sheet(self) -> bytes:
        """Canvas posts every cell that differs from its own, even a blank, so other columns and rows are left out."""
        table = self._sheet.table
        columns = {table.column(title) for title in (*_IDENTITY, "Section")} | {self._column.index}
        people = {row.line for row in table.body if row[table.column("ID")]} | {p.row.line for p in self._sheet.people}
        unscored = people - {person.row.line for person, _ in self.scored}
        return table.rewritten(self._cells, set(range(len(table.header.cells))) - columns, unscored)

    def moodle_sheet(self) -> bytes:
        """Moodle skips a row that was graded after the row's own time, or whose time it cannot read.

        So each row gets a later one. Its comment would then replace a newer comment, and is left out.
        """
        layout, table = self._sheet.layout, self._sheet.table
        assert layout
        if layout.graded is None:
            self._outcome.warnings.append(
                "The sheet does not say when each grade was last modified, which Moodle needs. Download it again."
            )
            return table.rewritten(self._cells)
        time = {layout.graded: f"{datetime.now(UTC) + _TIME_TO_UPLOAD:%Y-%m-%d %H:%M} UTC"}
        cells = {person.row.line: self._cells.get(person.row.line, {}) | time for person, _ in self.scored}
        if any(person.row[layout.comments] for person in self._sheet.people):
            self._outcome.warnings.append(
                f"{table.header[layout.comments]!r} is left out, so the comments in Moodle stay as they are. "
                f"If you wrote comments in {table.path}, upload that file first."
            )
        return table.rewritten(cells, {layout.comments} if layout.comments is not None else set())

    def moodle_feedback(self) -> bytes:
        """For "Upload multiple feedback files in a zip", which splits a folder's name at every underscore."""
        with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for person, student in self.scored:
                name = " ".join(re.findall(r"[^\W_]+", person.name))[:60] or "Participant"
                for file, page in self._outgoing.pages(student).items():
                    archive.writestr(f"{name}_{person.participant}_assignsubmission_file/{file}", page)
        return content.getvalue()

    def _fill(self, person: Person, student: str) -> None:
        old, handed_in = person.row[self._column.index], read_time(person.submitted)
        if reason := self._protected(person) or self._outgoing.withheld(student, handed_in, handed_in is not None):
            self._outcome.left[reason].append(f"{student} (still {old})" if NUMBER.fullmatch(old) else student)
            return
        new = two_places(self._score(student)).replace(".", self._mark)
        self.scored.append((person, student))
        if read_number(old) != read_number(new):
            self._cells[person.row.line] = {self._column.index: new}
            if old not in ("", "-"):
                self._outcome.warnings.append(f"The sheet had {old} for {student}, and now has {new}.")

    def _protected(self, person: Person) -> str | None:
        old, layout = person.row[self._column.index], self._sheet.layout
        if old not in ("", "-") and not NUMBER.fullmatch(old):
            return "excused" if old.upper() == "EX" else f"the sheet says {old!r}"
        if layout and not person.participant:
            return "the row has no participant number"
        return "locked in Moodle" if layout and is_locked(person.row, layout) else None

    def _score(self, student: str) -> float:
        possible, score = self._possible, scaled(self._outgoing.graded[student], self._possible)
        if self._sheet.system == "Moodle" and possible and score > possible + 1e-9:
            self._outcome.warnings.append(
                f"{student} has {two_places(score)}, written as {possible:g}: Moodle skips a higher grade."
            )
            return possible
        return score


def _decimal_mark(sheet: Sheet, column: GradeColumn) -> str:
    """The sheet's own. A spreadsheet may have saved only whole numbers, which leaves the separator to go by."""
    for text in (column.possible, *(person.row[column.index] for person in sheet.people)):
        if found := re.search(r"\d([.,])\d+([eE]|$)", text):
            return found[1]
    return "," if sheet.table.separator == ";" else "."
