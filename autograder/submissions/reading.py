"""Read a submission's folder. Nothing there is changed."""

import os
import stat
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from autograder.course.errors import HeldError
from autograder.course.files import TIMESTAMP
from autograder.sandbox.wire import as_text
from autograder.submissions import timestamps
from autograder.submissions.limits import MAX_FILES


def read_files(folder: Path, listing: Mapping[str, os.stat_result], limit_mb: int) -> dict[str, bytes]:
    if len(listing) > MAX_FILES:
        raise HeldError(f"It holds {len(listing):,} files, and the limit is {MAX_FILES:,}.")
    sizes = {}
    for name, info in listing.items():
        if stat.S_ISLNK(info.st_mode):
            if not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve()):
                raise HeldError(f"{name} is a link that points out of the submission.")
            info = (folder / name).stat() if (folder / name).is_file() else info
        if stat.S_ISREG(info.st_mode):
            sizes[name] = info.st_size
    if (total := sum(sizes.values())) > limit_mb * 2**20:
        largest = max(sizes, key=sizes.__getitem__)
        raise HeldError(
            f"It is {total / 2**20:,.0f} MB, and the limit is {limit_mb} MB. The largest file is {largest}."
        )
    try:
        return {as_text(name): (folder / name).read_bytes() for name in sizes}
    except PermissionError as error:
        raise HeldError(f"{error.filename} cannot be read: permission denied.") from None


def read_timestamp(files: Mapping[str, bytes]) -> datetime | None:
    return timestamps.read_timestamp(files.get(TIMESTAMP, b""), ["UTC"])
