"""Add a sheet's students to the gradebook. Nobody is ever removed."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.course import Course
from autograder.gradebook.book import Reader, writing
from autograder.gradebook.students import Student
from autograder.integrations.lms.access import grant_access
from autograder.integrations.lms.identity import Matches, grouped, match
from autograder.integrations.lms.sheets import Person, System, read_sheet
from autograder.integrations.lms.table import letters

_PARTICIPANTS = "moodle/participants"

Participants = dict[str, tuple[str, list[str]]]  # by Moodle's number: the student, and what a zip may call them


@dataclass
class Enrolment:
    matches: Matches
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # each row with the reason
    without_access: dict[str, str] = field(default_factory=dict)  # in the gradebook, but not in the Hub's group
    warnings: list[str] = field(default_factory=list)


def load_roster(course: Course, path: Path) -> Enrolment:
    sheet = read_sheet(path)
    outcome = enrol(course, sheet.people, sheet.system)
    if sheet.table.encoding == "windows-1252":
        outcome.warnings.insert(0, f"{path} was read as Windows-1252. If names look wrong, save it as CSV UTF-8.")
    return outcome


def enrol(course: Course, people: list[Person], system: System) -> Enrolment:
    with writing(course) as book:
        before = book.students()
        matches = match(people, before, system, enrol=True)
        outcome = Enrolment(matches)
        after = {key: _merged(system, person, before.get(key, Student(key))) for person, key in matches.found}
        for key, student in after.items():
            kind = outcome.unchanged if student == before.get(key) else outcome.updated
            (kind if key in before else outcome.added).append(key)
        book.save_students(after[key] for key in outcome.added + outcome.updated)
        if system == "Moodle":
            book.remember(_PARTICIPANTS, known_participants(book) | participants_of(matches))
    outcome.refused = [f"{person}: {reason}" for person, reason in matches.unmatched]
    outcome.warnings = _warnings(matches, before, after)
    outcome.without_access = grant_access(course, after)
    return outcome


def known_participants(book: Reader) -> Participants:
    """From every worksheet read so far. A Moodle site never uses a number in two assignments."""
    return book.recall(_PARTICIPANTS) or {}


def participants_of(matches: Matches) -> Participants:
    return {
        person.participant: (student, [person.last_name + person.first_name, person.row[0].rstrip("0123456789")])
        for person, student in matches.found
        if person.participant
    }


def _merged(system: System, person: Person, old: Student) -> Student:
    """A blank cell erases nothing, and an undivided name does not replace the same name in two parts."""
    first, last = " ".join(person.first_name.split()), " ".join(person.last_name.split())
    same_letters = sorted(letters(last)) == sorted(letters(f"{old.first_name or ''}{old.last_name or ''}"))
    if not person.name or (same_letters and not first):
        first, last = old.first_name or "", old.last_name or ""
    ids = (person.canvas_id, old.lms_user_id) if system == "plain" else (old.lms_user_id, person.canvas_id)
    email = person.email or (person.login if "@" in person.login else old.email)
    return Student(old.id, first or None, last or None, email, ids[0] or ids[1] or None)


def _warnings(matches: Matches, before: dict[str, Student], after: dict[str, Student]) -> list[str]:
    warnings = []
    linked = [
        address
        for person, key in matches.found
        if key in before and not before[key].email and person.login != key
        if (address := after[key].email or "").startswith(f"{key}@")
    ]
    if linked:
        warnings.append(f"Joined by the part before the @ to students who had no address: {', '.join(linked)}.")
    for twins in grouped((key.lower(), key) for key in before | after).values():
        if len(twins) > 1 and not twins <= before.keys():
            names = " and ".join(map(repr, sorted(twins)))
            warnings.append(f"{names} are separate students here, but JupyterHub and a Mac's disk ignore case.")
    return warnings
