"""Read a submission's folder, with any zipped folder in it that holds the work. Nothing there is changed."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.errors import HeldError
from autograder.course.files import list_files
from autograder.sandbox.wire import as_text
from autograder.submissions.finding import count_worked
from autograder.submissions.handout import Handout
from autograder.submissions.limits import Limit, RefusedError
from autograder.submissions.zips import is_zip

Listing = Mapping[str, os.stat_result]


def list_work(folder: Path, ignore: list[str], handout: Handout) -> Listing:
    """The student's own files."""
    listing = list_files(folder, ignore)
    unused = handout.unused({name: info.st_size for name, info in listing.items()})
    return {name: info for name, info in listing.items() if name not in unused}


def read_files(folder: Path, listing: Listing, assignment: Assignment, handout: Handout) -> dict[str, bytes]:
    sizes = _sizes(folder, listing)
    _check({name: size for name, size in sizes.items() if not is_zip(name)}, handout.limit)
    _check(sizes, handout.gross_limit)  # a zip may hold the assignment's files
    try:
        files = {as_text(name): (folder / name).read_bytes() for name in sizes}
    except PermissionError as error:
        raise HeldError(f"{error.filename} cannot be read: permission denied.") from None
    if any(map(is_zip, files)):
        files = _with_zipped_work(files, assignment, handout)
        _check({name: len(content) for name, content in files.items()}, handout.limit)
    return files


def _sizes(folder: Path, listing: Listing) -> dict[str, int]:
    """Of the ordinary files, and of links to them."""
    sizes = {}
    for name, info in listing.items():
        if stat.S_ISLNK(info.st_mode):
            if not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve()):
                raise HeldError(f"{name} is a link that points out of the submission.")
            info = (folder / name).stat() if (folder / name).is_file() else info
        if stat.S_ISREG(info.st_mode):
            sizes[name] = info.st_size
    return sizes


def _check(sizes: Mapping[str, int], limit: Limit) -> None:
    try:
        limit.check(sizes.items())
    except RefusedError as error:
        raise HeldError(f"It is too large: {error}") from None


def _with_zipped_work(files: dict[str, bytes], assignment: Assignment, handout: Handout) -> dict[str, bytes]:
    """A zip becomes a folder of the same name only if that finds more work. Otherwise it is a backup, or data."""
    loose = count_worked(assignment, files)
    if loose == len(assignment.notebooks):
        return files
    opened = dict(files)
    for name in filter(is_zip, files):
        try:
            inside = handout.unzipped(files[name])
        except RefusedError as error:
            raise HeldError(f"{name} cannot be unpacked: {error}") from None
        if inside:
            del opened[name]
            opened |= {f"{name}/{member}": content for member, content in inside.items()}
            unread = {each: len(content) for each, content in opened.items() if not (each in files and is_zip(each))}
            _check(unread, handout.limit)
    return files if loose is not None and count_worked(assignment, opened) == loose else opened
