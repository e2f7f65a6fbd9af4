"""Who is on a Canvas gradebook, a Moodle grading worksheet or a plain roster, and where its grades go."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.course.errors import CourseError
from autograder.integrations.lms.table import Row, Table, letters, read_table
from autograder.integrations.lms.worksheet import PARTICIPANT, Layout, layout_of

System = Literal["Canvas", "Moodle", "plain"]

NO_ROW = Row(0, [], "")  # for someone who came from Canvas's API
_ADDRESS = re.compile(r"\S+@\S+")
_USERNAME = ("username", "Anmeldename", "nom d'utilisateur", "nombre de usuario")
_LOGIN = (*_USERNAME, "login", "login id", "netid", "id", "student id", "user id")
_EMAIL = ("email", "email address", "mail", "E-Mail-Adresse", "Adresse de courriel")


@dataclass
class Person:
    row: Row
    first_name: str = ""
    last_name: str = ""  # or the whole name, where the sheet does not say how it divides
    login: str = ""
    email: str = ""
    canvas_id: str = ""
    participant: str = ""  # Moodle's number for this person in this one assignment
    submitted: str = ""  # when their work last changed, as Moodle writes it

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def __str__(self) -> str:
        where = f"Canvas ID {self.canvas_id}" if self.row is NO_ROW else f"line {self.row.line}"
        return f"{where}, {self.name or self.login or self.email or 'no name'}"


@dataclass
class Sheet:
    table: Table
    system: System
    people: list[Person]
    layout: Layout | None  # of a Moodle worksheet


@dataclass
class GradeColumn:
    index: int
    possible: str  # as the sheet writes it


def read_sheet(path: Path) -> Sheet:
    table = read_table(path, lambda table: _system(table) is not None)
    system = table and _system(table)
    if not (table and system):
        raise CourseError(
            f"{path} is not a Canvas gradebook, a Moodle grading worksheet with its columns as downloaded, "
            "or a CSV file with a header that has a column called id, username or email."
        )
    people = list({"Canvas": _canvas_people, "Moodle": _moodle_people, "plain": _plain_people}[system](table))
    if not people:
        raise CourseError(f"{path} has a header but no students.")
    return Sheet(table, system, people, layout_of(table) if system == "Moodle" else None)


def _system(table: Table) -> System | None:
    titles = set(map(letters, table.header.cells))
    if "id" in titles and (titles & {"sisloginid", "sisuserid"} or titles >= {"student", "section"}):
        return "Canvas"
    if layout_of(table):
        return "Moodle"
    return "plain" if titles & set(map(letters, _LOGIN + _EMAIL)) else None


def split_name(name: str) -> tuple[str, str]:
    """First and last name from "Doe, Jan". Without the comma there is no telling which is which."""
    last, _, first = name.partition(",")
    return first.strip(), last.strip()


def _plain_people(table: Table) -> Iterator[Person]:
    login, email, canvas_id = table.column(*_LOGIN), table.column(*_EMAIL), table.column("lms user id", "canvas id")
    first, last = table.column("first name", "given name"), table.column("last name", "surname", "family name")
    whole = table.column("name", "full name", "student", "student name")
    for row in table.body:
        names = (row[first], row[last]) if row[first] or row[last] else split_name(row[whole])
        yield Person(row, *names, row[login], row[email], row[canvas_id])


def _canvas_people(table: Table) -> Iterator[Person]:
    key, login, number = table.column("ID"), table.column("SIS Login ID"), table.column("SIS User ID")
    whole, first, last = table.column("Student"), table.column("FirstName"), table.column("LastName")
    for row in table.body:
        names = (row[first], row[last]) if whole is None else split_name(row[whole])
        about_columns = not (row[key] or row[login]) and letters("".join(names)) in ("", "pointspossible")
        test_student = re.fullmatch(r"[0-9a-f]{40}", row[login]) or (names == ("Test", "Student") and not row[number])
        if not (about_columns or test_student):
            email = row[login] if "@" in row[login] else ""
            yield Person(row, *names, row[login] or row[number], email, row[key])


def _moodle_people(table: Table) -> Iterator[Person]:
    body, layout = table.body, layout_of(table)
    assert layout
    login, email = table.column(*_USERNAME), table.column(*_EMAIL)
    if email is None:
        addresses = (i for i in range(2, layout.grade or 0) if any(_ADDRESS.fullmatch(row[i]) for row in body))
        email = next(addresses, None)
    if login is None and email is None and (login := table.column("ID number")) is None:
        raise CourseError(
            f"{table.path} has no usernames or email addresses, and names alone identify nobody. "
            "If the submissions are anonymous, reveal the identities in Moodle and download it again."
        )
    for row in body:
        number = found[2] if (found := PARTICIPANT.fullmatch(row[layout.participant])) else ""
        yield Person(
            row, "", row[layout.name], row[login], row[email], participant=number, submitted=row[layout.submitted]
        )


def read_number(text: str) -> float | None:
    """With either decimal mark. A separator counts as one of thousands only when two decimals follow it."""
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,'\s]\d{3})+(?=[.,]\d\d$))(?:[.,](\d+))?([eE][+-]?\d\d?)?", text)
    return float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}{found[3] or ''}") if found else None


def grade_column(sheet: Sheet, assignment: str, title: str | None) -> GradeColumn:
    """`title` picks the Canvas column when it is not named after the assignment."""
    if sheet.system == "plain":
        raise CourseError(
            f"{sheet.table.path} is not a Canvas gradebook or a Moodle grading worksheet that is graded in points. "
            "Leave out --sheet for a plain CSV."
        )
    return _canvas_column(sheet.table, title or assignment) if sheet.system == "Canvas" else _moodle_column(sheet)


def _canvas_column(table: Table, wanted: str) -> GradeColumn:
    titles = {index: table.header[index] for index in range(len(table.header.cells))}
    assignments = {
        index: found for index, title in titles.items() if (found := re.fullmatch(r"(.*)[(（](\d+)[)）]", title))
    }
    matches = [index for index, found in assignments.items() if letters(wanted) in map(letters, found.group(0, 1, 2))]
    if len(matches) != 1:
        choices = ", ".join(repr(titles[index]) for index in matches or assignments)
        raise CourseError(
            f"{table.path} has {len(matches) or 'no'} columns for {wanted!r}. "
            + (f"Choose with --column from {choices}." if choices else "Create the assignment in Canvas first.")
        )
    for row in table.body:
        if any(letters(cell) == "pointspossible" for cell in row.cells):
            possible = row[matches[0]] or "0"
            if read_number(possible) is None or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", possible):  # 1.000: 1 or 1000?
                raise CourseError(
                    f"{table.path}, line {row.line} gives the points possible as {possible!r}. "
                    "Write a number with two decimals and no thousands separator."
                )
            return GradeColumn(matches[0], possible)
    raise CourseError(f"{table.path} has no Points Possible row. Export the gradebook from Canvas again.")


def _moodle_column(sheet: Sheet) -> GradeColumn:
    table, layout = sheet.table, sheet.layout
    assert layout
    grade, maximum = layout.grade, layout.maximum
    rows = [person.row for person in sheet.people if person.participant and person.row[maximum]]
    if grade is None or not rows:
        raise CourseError(f"{table.path} gives no maximum grade. Set the grade type to Point in Moodle.")
    for row in rows:
        if read_number(row[maximum]) is None or read_number(row[maximum]) != read_number(rows[0][maximum]):
            raise CourseError(
                f"{table.path}, line {row.line}: the maximum grade is {row[maximum]!r}, "
                "but it must be the same number in every row. Download the worksheet again."
            )
    return GradeColumn(grade, rows[0][maximum])
