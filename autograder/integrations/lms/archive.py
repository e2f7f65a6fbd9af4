"""Read a zip that students had a hand in, within stated limits."""

import stat
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.course.errors import CourseError
from autograder.submissions.reading import MAX_FILES

MAX_ENTRIES = 100_000
MAX_RATIO = 100
ALWAYS_ALLOWED_MB = 1024
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db"}


class RefusedError(Exception):
    """One student's files cannot be unpacked. The rest of the class goes on."""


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
    named = ((info.filename.replace("\\", "/"), info) for info in archive.infolist())
    return [(name, info) for name, info in named if not name.endswith("/") and _CLUTTER.isdisjoint(name.split("/"))]


def check_submission(files: list[tuple[str, ZipInfo]], limit_mb: int) -> None:
    if len(files) > MAX_FILES:
        raise RefusedError(f"it holds {len(files):,} files, and the limit is {MAX_FILES:,}.")
    if (size := sum(info.file_size for _, info in files)) > limit_mb * 2**20:
        raise RefusedError(f"it unpacks to {size / 2**20:,.1f} MB, and submission_mb is {limit_mb}.")
    taken = {str(folder) for name, _ in files if "/" in name for folder in PurePosixPath(name.casefold()).parents}
    for name, info in files:
        parts = [*name.split("/"), *info.filename.replace("\\", "/").split("/")]
        if not {"", ".", ".."}.isdisjoint(parts):
            raise RefusedError(f"{info.filename} is not a path inside the submission.")
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
            raise RefusedError(f"{name} is a link or a device, not a file.")
        if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise RefusedError(f"{name} is encrypted, or packed by a method other than deflate.")
        if len(name.encode()) > 255:
            raise RefusedError(f"the name {name[:40]}… is longer than 255 bytes.")
        if name.casefold() in taken:
            raise RefusedError(f"it holds two things called {name}.")
        taken.add(name.casefold())


def check_total(path: Path, size: int) -> None:
    if size > max(ALWAYS_ALLOWED_MB * 2**20, MAX_RATIO * path.stat().st_size):
        raise CourseError(
            f"{path} unpacks to {size / 2**20:,.0f} MB. "
            f"The limit is {ALWAYS_ALLOWED_MB:,} MB or {MAX_RATIO} times the zip's size, whichever is more."
        )


def unpack(archive: ZipFile, files: Mapping[str, ZipInfo]) -> dict[str, bytes]:
    contents = {}
    for name, info in files.items():
        try:
            with archive.open(info) as file:
                contents[name] = file.read(info.file_size + 1)  # unbounded, it would inflate past a false size
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
            raise RefusedError(f"{name} is damaged in the zip. Download it again.") from None
    return contents
