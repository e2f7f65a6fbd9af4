"""Work out whose each file in a Canvas or Moodle bulk download is, from its name."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from autograder.integrations.lms.roster import Participants
from autograder.integrations.lms.sheets import System
from autograder.integrations.lms.table import letters

_MOODLE = re.compile(r"(?:^|/)([^/]*?)_(\d+)_assignsubmission_[a-z]+(?:_?/|_)(.+)", re.DOTALL)
_CANVAS_ID = re.compile(r"(?=(_LATE)?_(\d+)_(?:\d+_(.+)|((?:text|link)\.html))$)", re.DOTALL)

CanvasUsers = Mapping[str, list[tuple[str, str]]]  # by Canvas ID: each student who has it, and their sortable name


class Upload(NamedTuple):
    student: str
    name: str  # as the student gave it
    system: System
    late: bool = False


class UnknownOwnerError(Exception):
    pass


@dataclass
class Owners:
    canvas: CanvasUsers
    moodle: Participants

    def upload(self, entry: str) -> Upload:
        if found := _MOODLE.search(entry):
            return self._from_moodle(*found.groups())
        if readings := list(_canvas_readings(entry.rpartition("/")[2])):
            return self._from_canvas(readings)
        raise UnknownOwnerError("its name carries no Canvas ID or Moodle participant number.")

    def _from_moodle(self, shown: str, number: str, name: str) -> Upload:
        if number not in self.moodle:
            raise UnknownOwnerError("the participant is not known. Give this assignment's worksheet with --sheet.")
        student, names = self.moodle[number]
        # A group's folder has the group's number in the same place. Some sites put a prefix before the name.
        if not any(_plain(each) and _plain(shown).endswith(_plain(each)) for each in names):
            raise UnknownOwnerError(f"participant {number} is {student!r}, whose name on the worksheet is different.")
        return Upload(student, name, "Moodle")

    def _from_canvas(self, readings: list[tuple[str, str, str, bool]]) -> Upload:
        """Digits in a person's or a file's name allow several readings. Then the name has to agree with the ID."""
        uploads = [
            Upload(student, name, "Canvas", late)
            for shown, number, name, late in readings
            for student, sortable in self.canvas.get(number, [])
            if len(readings) == 1 or _plain(shown) == _plain(sortable)
        ]
        if len(uploads) == 1:
            return uploads[0]
        if uploads:
            raise UnknownOwnerError(f"it could belong to {' or '.join(repr(each.student) for each in uploads)}.")
        who = "that Canvas ID" if len(readings) == 1 else "that name and Canvas ID"
        raise UnknownOwnerError(f"no student has {who}. Run `autograder roster` on a fresh export from Canvas.")


def _canvas_readings(file: str) -> Iterator[tuple[str, str, str, bool]]:
    for found in _CANVAS_ID.finditer(file):
        shown = file[: found.start()]
        anonymous = shown in ("anon", "LATE_anon")
        if not (anonymous or shown.endswith("_LATE")):  # the latter was read one step earlier
            yield shown, found[2], found[3] or found[4], bool(found[1])


def _plain(name: str) -> str:
    """Both systems drop punctuation from names, and a Mac stores accents apart from their letters."""
    return letters(unicodedata.normalize("NFKD", name))
