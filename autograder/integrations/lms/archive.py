"""Open a whole class's download, within stated limits."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from autograder.course.errors import CourseError
from autograder.submissions.zips import members

MAX_ENTRIES = 100_000
MAX_RATIO = 100
ALWAYS_ALLOWED_MB = 1024


def open_archive(path: Path) -> ZipFile:
    try:
        return ZipFile(path, metadata_encoding="utf-8")
    except (BadZipFile, IsADirectoryError, NotImplementedError):
        raise CourseError(f"{path} is not a whole zip file. Give the download as it came.") from None
    except UnicodeDecodeError:
        raise CourseError(f"The file names in {path} are not UTF-8. Give the download as it came.") from None


def list_entries(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    if (count := len(archive.infolist())) > MAX_ENTRIES:
        raise CourseError(f"{archive.filename} has {count:,} entries, and the limit is {MAX_ENTRIES:,}.")
    return members(archive)


def check_total(path: Path, size: int) -> None:
    if size > max(ALWAYS_ALLOWED_MB * 2**20, MAX_RATIO * path.stat().st_size):
        raise CourseError(
            f"{path} unpacks to {size / 2**20:,.0f} MB. "
            f"The limit is {ALWAYS_ALLOWED_MB:,} MB or {MAX_RATIO} times the zip's size, whichever is more."
        )
