"""Release an assignment to the exchange with its kit."""

import shutil
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeReleaseAssignment

from autograder.course.files import KIT_FOLDER


class ReleaseWithKit(ExchangeReleaseAssignment):  # type: ignore[misc]
    """nbgrader's `include`, `ignore` and `max_file_size` are for the course's files. The notebooks need all the kit."""

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        super().do_copy(src, dest, log)
        if (kit := Path(src, KIT_FOLDER)).is_dir():
            shutil.copytree(
                kit, Path(dest, KIT_FOLDER), ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
            )
