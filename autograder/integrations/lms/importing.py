"""File a bulk download under `submitted/`. Work that it replaces is kept."""

import hashlib
import json
import os
import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from filelock import FileLock

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.course.files import PARTIAL, TIMESTAMP, list_files, replace_folder, write_whole
from autograder.gradebook.book import reading
from autograder.integrations.lms import archive
from autograder.integrations.lms.archive import RefusedError
from autograder.integrations.lms.download import Owners, UnknownOwnerError
from autograder.integrations.lms.identity import match
from autograder.integrations.lms.roster import known_participants, participants_of
from autograder.integrations.lms.sheets import read_sheet


@dataclass
class Delivery:
    new: list[str] = field(default_factory=list)
    replaced: dict[str, Path] = field(default_factory=dict)  # with where the earlier work now is
    unchanged: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # by student or by entry, with the reason
    late: set[str] = field(default_factory=set)  # according to Canvas
    warnings: list[str] = field(default_factory=list)


def import_download(
    course: Course, assignment: str, path: Path, sheet: Path | None = None, force: bool = False
) -> Delivery:
    """`force` also brings back a version that a later import has replaced."""
    assignment, delivery = course.require(assignment), Delivery()
    with archive.open_archive(path) as download:
        entries = archive.list_entries(download)
        if not entries:
            raise CourseError(f"{path} holds no files.")
        uploads = _by_student(entries, _owners(course, sheet, delivery), delivery)
        given = set(list_files(course.path("source", assignment)))
        accepted = {}
        for student, files in uploads.items():
            names = {name for name, _ in files}
            files = [(_filed_as(name, names, given), info) for name, info in files]
            try:
                archive.check_submission(files, course.settings.submission_mb)
                accepted[student] = dict(files)
            except RefusedError as error:
                delivery.refused[student] = str(error)
        archive.check_total(path, sum(info.file_size for files in accepted.values() for info in files.values()))
        if accepted:
            _Shelf(course, assignment, delivery, force).file_all(download, accepted)
    return delivery


def _owners(course: Course, path: Path | None, delivery: Delivery) -> Owners:
    sheet = path and read_sheet(path)
    with reading(course) as book:
        students, participants = book.students(), known_participants(book)
    canvas = defaultdict(list)
    if sheet:
        matches = match(sheet, students)
        delivery.warnings += [f"{path}, {person}: {reason}" for person, reason in matches.unmatched]
        participants = participants_of(matches)
        for number, student, name in {(p.canvas_id, key, p.last_name + p.first_name) for p, key in matches.found}:
            canvas[number].append((student, name))
    else:
        for each in students.values():
            canvas[each.canvas_id].append((each.id, f"{each.last_name or ''}{each.first_name or ''}"))
    return Owners(canvas, participants)


def _by_student(
    entries: list[tuple[str, ZipInfo]], owners: Owners, delivery: Delivery
) -> dict[str, list[tuple[str, ZipInfo]]]:
    files = defaultdict(list)
    for entry, info in entries:
        try:
            upload = owners.upload(entry)
        except UnknownOwnerError as error:
            delivery.refused[entry] = str(error)
            continue
        files[upload.student].append((upload.name, info))
        if upload.late:
            delivery.late.add(upload.student)
    return files


def _filed_as(name: str, uploaded: set[str], given: set[str]) -> str:
    if name.casefold() in (TIMESTAMP, PARTIAL):  # a student does not get to say when the work came in
        return f"uploaded-{name}"
    original = re.sub(r"-\d+(\.\w+)$", r"\1", name)  # Canvas numbers a file that is uploaded again
    rivals = (each for each in uploaded - {name} if each.startswith(os.path.splitext(original)[0]))
    return original if original in given and name not in given and not any(rivals) else name


def _version(files: Iterable[tuple[str, int, int]]) -> str:
    """From each file's name, size and CRC, which a zip lists without being unpacked."""
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()[:20]


class _Shelf:
    """An assignment's folders in `submitted/`, and a note of the versions imported into each.

    The note is what lets a submission that an instructor has mended by hand count as unchanged.
    """

    def __init__(self, course: Course, assignment: str, delivery: Delivery, force: bool) -> None:
        self._course, self._assignment, self._delivery, self._force = course, assignment, delivery, force
        self._existing = course.submitted(assignment)
        self._root = course.path("submitted", ".").resolve()
        self._history = course.path("submitted", assignment, ".imports")
        self._versions: dict[str, list[str]] = {}

    def file_all(self, download: ZipFile, submissions: dict[str, dict[str, ZipInfo]]) -> None:
        self._history.mkdir(parents=True, exist_ok=True)
        note = self._history / ".versions.json"
        with FileLock(self._history / ".lock", mode=0o660):
            self._versions = json.loads(note.read_bytes()) if note.exists() else {}
            try:
                for student, files in submissions.items():
                    try:
                        self._file(download, student, files)
                    except RefusedError as error:
                        self._delivery.refused[student] = str(error)
            finally:
                write_whole(note, json.dumps(self._versions).encode())

    def _file(self, download: ZipFile, student: str, files: dict[str, ZipInfo]) -> None:
        folder = self._folder(student)
        version = _version((name, info.file_size, info.CRC) for name, info in files.items())
        versions = self._versions.get(student, [])
        if folder.exists() and version == (versions[-1] if versions else self._version_in(folder)):
            self._delivery.unchanged.append(student)
            return
        if folder.exists() and version in versions and not self._force:
            raise RefusedError(
                "a later import replaced this version, so the zip may be old. To go back to it, add --force."
            )
        incoming, shared = folder.with_name(f".{folder.name}.incoming"), self._course.directory.groupshared
        if incoming.exists():
            shutil.rmtree(incoming)
        replace_folder(incoming, archive.unpack(download, files), self._course.writable_mode, shared)
        if folder.exists():
            self._set_aside(student, folder)
        else:
            self._delivery.new.append(student)
        incoming.rename(folder)
        self._versions[student] = [*versions, version]

    def _folder(self, student: str) -> Path:
        if student.startswith(".") or "/" in student:
            raise RefusedError("this id cannot be a folder's name.")
        folder = self._existing.get(student) or self._course.path("submitted", self._assignment, student)
        if not folder.resolve().is_relative_to(self._root):
            raise RefusedError(f"{folder} leads out of {self._root}.")
        if student not in self._existing and folder.exists():
            raise RefusedError(f"{folder} is taken: the student is excluded, or this disk ignores the case of ids.")
        return folder

    def _version_in(self, folder: Path) -> str:
        names = list_files(folder, [".ipynb_checkpoints", TIMESTAMP])
        contents = ((name, (folder / name).read_bytes()) for name in names if (folder / name).is_file())
        return _version((name, len(content), zlib.crc32(content)) for name, content in contents)

    def _set_aside(self, student: str, folder: Path) -> None:
        kept = next(path for n in count(1) if not (path := self._history / student / str(n)).exists())
        kept.parent.mkdir(exist_ok=True)
        folder.rename(kept)
        self._delivery.replaced[student] = kept
        if (kept / TIMESTAMP).exists():
            self._delivery.warnings.append(
                f"Only the earlier work of {student} has a time. Write the new work's in {folder / TIMESTAMP}."
            )
