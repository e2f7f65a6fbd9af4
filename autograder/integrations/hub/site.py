"""The record of a Hub that we made: what was chosen, and what must be put back when it is removed."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
import psutil
from msgspec import Struct

from autograder.course.errors import CourseError
from autograder.course.files import write_whole

_FILE = "site.json"


class Ownership(Struct):
    uid: int
    gid: int
    mode: int

    @classmethod
    def of(cls, path: Path) -> Self:
        info = path.stat()
        return cls(info.st_uid, info.st_gid, info.st_mode & 0o7777)


class Site(Struct, kw_only=True):
    folder: str
    course: str
    course_id: str
    exchange: str

    staff: list[str] = []
    ip: str = "127.0.0.1"
    port: int = 8000
    watch: bool = True
    python: str = "/usr/bin/python3"
    packages: list[str] = []

    logins: dict[str, str] = {}  # each student account's id in the gradebook
    adopted: list[str] = []  # accounts that were here before us
    taken_over: dict[str, Ownership] = {}  # folders, as they were
    made: list[str] = []  # folders
    closed: dict[str, bool] = {}  # folders closed to the Hub's accounts, and whether each had an access list before

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        path = folder / _FILE
        return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None

    @classmethod
    def require(cls, folder: Path) -> Self:
        if (site := cls.load(folder)) is None:
            raise CourseError(f"There is no Hub in {folder}. Make one with `autograder hub`, or name its --folder.")
        return site

    def save(self) -> None:
        write_whole(Path(self.folder, _FILE), msgspec.json.format(msgspec.json.encode(self)), 0o600)

    @property
    def grader(self) -> str:
        """The account, and its group, that owns the course and runs formgrader and the watcher."""
        return f"grader-{self.course_id.lower()}"[:32]

    @property
    def group(self) -> str:
        """The group of everyone who may log in."""
        return f"hub-{self.course_id.lower()}"[:32]

    @property
    def course_exchange(self) -> Path:
        return Path(self.exchange, self.course_id)

    @property
    def student_python(self) -> Path:
        return Path(self.folder, "student/bin/python")

    @property
    def staff_python(self) -> Path:
        return Path(self.folder, "staff/bin/python")

    @property
    def private(self) -> Path:
        """For root alone: the Hub's database and secrets."""
        return Path(self.folder, "private")

    @property
    def config_file(self) -> Path:
        return self.private / "jupyterhub_config.py"

    @property
    def unit_file(self) -> Path:
        return Path(self.folder, f"autograder-hub-{self.course_id}.service")

    @property
    def pid_file(self) -> Path:
        return self.private / "jupyterhub.pid"

    @property
    def passwords_file(self) -> Path:
        return self.private / "passwords.csv"

    def running_pid(self) -> int | None:
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            pid = int(self.pid_file.read_text())
            return pid if str(self.config_file) in psutil.Process(pid).cmdline() else None
        return None
