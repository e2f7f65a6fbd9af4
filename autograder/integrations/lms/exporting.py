"""Final scores into a downloaded sheet, or into a plain CSV. Work without a final score gets no number."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.course.files import write_whole
from autograder.gradebook.book import reading
from autograder.gradebook.lateness import unknown_extensions
from autograder.gradebook.read import Record
from autograder.gradebook.students import Student
from autograder.integrations.lms.identity import match
from autograder.integrations.lms.sheets import NUMBER, GradeColumn, Person, Sheet, grade_column, read_number, read_sheet
from autograder.integrations.lms.standing import Standing, read_standing
from autograder.reports.markup import spreadsheet_text


@dataclass
class Export:
    path: Path
    written: int = 0
    column: str = ""  # the title of the one that was filled in
    left: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # who, by reason
    warnings: list[str] = field(default_factory=list)


def export_grades(
    course: Course, assignment: str, sheet_path: Path | None = None, out: Path | None = None, title: str | None = None
) -> Export:
    assignment, sheet = course.require(assignment), sheet_path and read_sheet(sheet_path)
    if title and not (sheet and sheet.system == "Canvas"):
        raise CourseError("--column picks a column of a Canvas gradebook, which --sheet names.")
    if out and (not out.parent.is_dir() or (out.exists() and not out.is_file())):
        raise CourseError(f"--out must name a file in a folder that exists, and {out} does not.")
    column = sheet and grade_column(sheet, assignment, title)
    export = Export(out or course.root / "reports" / f"{assignment}-{sheet.system.lower() if sheet else 'grades'}.csv")
    standing = read_standing(course, assignment)
    with reading(course) as book:
        students = book.students()
    students = {key: Student(key) for key in standing.waiting} | students
    export.warnings += unknown_extensions(course.settings, assignment, students)
    if sheet and column:
        export.column = sheet.table.header[column.index]
        content = _Filler(sheet, column, export).fill(standing, students)
    else:
        content = _plain_csv(standing, students, export)
    export.path.parent.mkdir(exist_ok=True)
    write_whole(export.path.resolve(), content, 0o660 if course.directory.groupshared else 0o600)
    return export


def _two_places(value: float) -> str:
    """Halves round up, as a student would expect, whatever their binary form."""
    return str(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


class _Filler:
    def __init__(self, sheet: Sheet, column: GradeColumn, export: Export) -> None:
        self._sheet, self._column, self._export = sheet, column, export
        self._mark = _decimal_mark(sheet, column)
        self._possible = read_number(column.possible)
        self._unlocked = sheet.table.column("Grade can be changed")

    def fill(self, standing: Standing, students: dict[str, Student]) -> bytes:
        export, values = self._export, {}
        matches = match(self._sheet, students)
        for person, reason in matches.unmatched:
            export.left[reason].append(str(person))
        for person, student in matches.found:
            old = person.row[self._column.index]
            if reason := self._protected(person) or ("" if student in standing.final else standing.reason(student)):
                export.left[reason].append(f"{student} (still {old})" if NUMBER.fullmatch(old) else student)
                continue
            new = _two_places(self._score(standing.final[student])).replace(".", self._mark)
            export.written += 1
            if read_number(old) != read_number(new):
                values[person.row.line] = new
                if old not in ("", "-"):
                    export.warnings.append(f"The sheet had {old} for {student}, and now has {new}.")
        if missing := standing.final.keys() - {student for _, student in matches.found}:
            export.left["graded, but matched to no row of the sheet"] += sorted(missing)
        for ours in sorted({round(record.possible(), 6) for record in standing.final.values()} - {self._possible}):
            action = "scaled to it" if self._possible and ours else "written as they are"
            export.warnings.append(f"The sheet is out of {self._possible:g}, not {ours:g}, so scores are {action}.")
        return self._sheet.table.with_cells(self._column.index, values)

    def _protected(self, person: Person) -> str | None:
        old = person.row[self._column.index]
        if old not in ("", "-") and not NUMBER.fullmatch(old):
            return "excused" if old.upper() == "EX" else f"the sheet says {old!r}"
        return "locked in Moodle" if person.row[self._unlocked].lower() == "no" else None

    def _score(self, record: Record) -> float:
        possible = self._possible
        score = record.total * possible / record.possible() if possible and record.possible() else record.total
        if self._sheet.system == "Moodle" and possible and score > possible + 1e-9:
            self._export.warnings.append(
                f"{record.student} has {_two_places(score)}, written as {possible:g}: Moodle skips a higher grade."
            )
            return possible
        return score


def _decimal_mark(sheet: Sheet, column: GradeColumn) -> str:
    """The sheet's own. A spreadsheet may have saved only whole numbers, which leaves the separator to go by."""
    for text in (column.possible, *(person.row[column.index] for person in sheet.people)):
        if found := re.search(r"\d([.,])\d+([eE]|$)", text):
            return found[1]
    return "," if sheet.table.separator == ";" else "."


def _plain_csv(standing: Standing, students: dict[str, Student], export: Export) -> bytes:
    points = {student: _by_exercise(record) for student, record in standing.final.items()}
    exercises = list(dict.fromkeys(name for each in points.values() for name in each))
    totals = ["earned", "late_penalty", "total", "possible"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(spreadsheet_text, ["id", "last_name", "first_name", "email", *exercises, *totals, "note"]))
    for key, student in sorted(students.items()):
        scores: list[float | None] = [None] * (len(exercises) + len(totals))
        if record := standing.final.get(key):
            scores = [
                *map(points[key].get, exercises),
                record.earned(),
                record.penalty,
                record.total,
                record.possible(),
            ]
            export.written += 1
        else:
            export.left[standing.reason(key)].append(key)
        who = map(spreadsheet_text, (key, student.last_name, student.first_name, student.email))
        numbers = ("" if score is None else _two_places(score) for score in scores)
        writer.writerow([*who, *numbers, "" if record else standing.reason(key)])
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark to show accents


def _by_exercise(record: Record) -> dict[str, float]:
    points: defaultdict[str, float] = defaultdict(float)
    names = {(notebook, item.cell): item.exercise for notebook, item in record.result.items} if record.result else {}
    for key in dict.fromkeys([*names, *record.marks]):
        if key in record.marks:
            points[names.get(key, key[1])] += record.marks[key].points or 0
    return points
