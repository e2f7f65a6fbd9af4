"""Read a bulk download from Canvas or Moodle: whose each file is, and when it was handed in."""

from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from zipfile import ZipInfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.course.files import list_files
from autograder.gradebook.book import reading
from autograder.integrations.lms import archive
from autograder.integrations.lms.arrivals import Claim
from autograder.integrations.lms.download import Owners, UnknownOwnerError, Upload
from autograder.integrations.lms.identity import Matches, match
from autograder.integrations.lms.moodle_times import read_time
from autograder.integrations.lms.roster import known_participants, participants_of
from autograder.integrations.lms.sheets import read_sheet
from autograder.integrations.lms.shelf import Delivery, filed_as, open_shelf, version_of
from autograder.submissions import zips
from autograder.submissions.handout import Handout
from autograder.submissions.limits import RefusedError


def import_download(
    course: Course,
    assignment: str,
    path: Path,
    sheet: Path | None = None,
    force: bool = False,
    timezone: str | None = None,
) -> Delivery:
    """`timezone` is the worksheet's, where it is not the course's."""
    assignment, delivery = course.require(assignment), Delivery()
    zone = _zone(timezone or course.settings.timezone)
    owners, matches = _owners(course, sheet, delivery)
    written = {student: person.submitted for person, student in matches.found if person.submitted not in ("", "-")}
    given = set(list_files(course.path("source", assignment)))
    limit = Handout(course, assignment).gross_limit
    with archive.open_archive(path) as download:
        entries = archive.list_entries(download)
        if not entries:
            raise CourseError(f"{path} holds no files.")
        accepted, claims = {}, {}
        for student, uploads in _by_student(entries, owners, delivery).items():
            names = {upload.name for upload, _ in uploads}
            files = [(filed_as(upload.name, names, given), info) for upload, info in uploads]
            try:
                zips.check_members(files, limit)
            except RefusedError as error:
                delivery.refused[student] = str(error)
                continue
            accepted[student] = dict(files)
            claims[student] = _claim([upload for upload, _ in uploads], written.get(student, ""), zone, path)
        sizes = (sum(info.file_size for info in files.values()) for files in accepted.values())
        archive.check_total(path, sum(max(size - limit.spare_bytes, 0) for size in sizes))
        with open_shelf(course, assignment, delivery, force) as shelf:
            for student, infos in accepted.items():
                version = version_of((name, info.file_size, info.CRC) for name, info in infos.items())
                try:
                    shelf.file(student, version, partial(zips.unpack, download, infos), claims[student])
                except RefusedError as error:
                    delivery.refused[student] = str(error)
    if delivery.timed:
        delivery.notes.append(
            f"The worksheet's times were read as {zone.key}. If Moodle shows another, use --timezone."
        )
    for student in delivery.untimed:
        if student in written:
            delivery.warnings.append(_why_untimed(student, written[student]))
    return delivery


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, OSError, ValueError):
        raise CourseError(f"{name!r} is not a time zone. Name a place, such as America/New_York.") from None


def _claim(uploads: list[Upload], written: str, zone: ZoneInfo, download: Path) -> Claim:
    if any(upload.system == "Moodle" for upload in uploads):  # its zip does not even say who is late
        return Claim(read_time(written), zone, may_be_late=True)
    downloaded = datetime.fromtimestamp(download.stat().st_mtime, UTC).replace(tzinfo=None)
    return Claim(may_be_late=any(upload.late for upload in uploads), by=downloaded)


def _why_untimed(student: str, written: str) -> str:
    if read_time(written) is None:
        return f"The time of {student}, {written!r}, cannot be read for certain. Download the worksheet in English."
    return (
        f"The work of {student} has changed and its time has not, so the worksheet may be older than the zip. "
        "Download it again, or add --force to use this time."
    )


def _owners(course: Course, path: Path | None, delivery: Delivery) -> tuple[Owners, Matches]:
    sheet, matches = path and read_sheet(path), Matches()
    with reading(course) as book:
        students, participants = book.students(), known_participants(book)
    canvas = defaultdict(list)
    if sheet:
        matches = match(sheet.people, students, sheet.system)
        delivery.warnings += [f"{path}, {person}: {reason}" for person, reason in matches.unmatched]
        participants = participants_of(matches)
        for number, student, name in {(p.canvas_id, key, p.last_name + p.first_name) for p, key in matches.found}:
            canvas[number].append((student, name))
    else:
        for each in students.values():
            canvas[each.canvas_id].append((each.id, f"{each.last_name or ''}{each.first_name or ''}"))
    return Owners(canvas, participants), matches


def _by_student(
    entries: list[tuple[str, ZipInfo]], owners: Owners, delivery: Delivery
) -> dict[str, list[tuple[Upload, ZipInfo]]]:
    uploads = defaultdict(list)
    for entry, info in entries:
        try:
            upload = owners.upload(entry)
        except UnknownOwnerError as error:
            delivery.refused[entry] = str(error)
        else:
            uploads[upload.student].append((upload, info))
    return uploads
