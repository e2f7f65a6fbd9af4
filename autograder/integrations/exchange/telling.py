"""Tell a student at once that their work is held, through the exchange's feedback. The page gives no score."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nbgrader.utils import notebook_hash

from autograder.course.course import Course
from autograder.course.files import SECRET, write_whole
from autograder.gradebook.read import Record
from autograder.reports.feedback import FeedbackWriter
from autograder.reports.labels import read_labels

_NOTICE = b"<!doctype html><!-- held -->\n"


def tell_held(course: Course, assignment: str, record: Record, secret: bytes, notebooks: Collection[str]) -> None:
    """`secret` and `notebooks` are the submission's own, by which the student's nbgrader looks for feedback."""
    page = _NOTICE + next(iter(FeedbackWriter(course, assignment).pages(record).values()))
    if not (folder := _outbound(course)).exists():
        folder.mkdir(exist_ok=True)
        folder.chmod(0o2771 if course.directory.groupshared else 0o711)  # as nbgrader makes it: nobody can list it
    for path in _pages(course, secret, notebooks):
        if not path.exists() or path.read_bytes() != page:
            write_whole(path, page)


def update_notice(course: Course, assignment: str, record: Record) -> None:
    """For work in submitted/ that has just been graded or held. It does nothing unless the exchange brought it."""
    submitted = course.path("submitted", assignment, record.student)
    if not (course.id and _outbound(course).parent.is_dir() and (secret := read_labels(submitted).get(SECRET))):
        return
    notebooks = [path.stem for path in submitted.glob("*.ipynb")]
    if record.result and record.result.held:
        tell_held(course, assignment, record, secret, notebooks)
        return
    for path in _pages(course, secret, notebooks):
        with suppress(FileNotFoundError):
            if path.read_bytes().startswith(_NOTICE):
                path.unlink()


def _outbound(course: Course) -> Path:
    return course.exchange / course.id / "feedback"


def _pages(course: Course, secret: bytes, notebooks: Collection[str]) -> list[Path]:
    hashes = (notebook_hash(secret=secret.decode(errors="replace"), notebook_id=name) for name in notebooks)
    return [_outbound(course) / f"{each}.html" for each in hashes]
