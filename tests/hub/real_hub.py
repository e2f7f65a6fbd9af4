"""A real Hub, made by `autograder hub` and removed again whatever happens."""

import csv
import os
import pwd
import re
import secrets
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from autograder.course.errors import CourseError
from autograder.integrations.hub import system
from autograder.integrations.scaffold import create_course
from tests.browser import needs
from tests.courses import ENVIRONMENT, SCRIPTS, run
from tests.exchanges import wait_for

ASSIGNMENT = "time-series"
_STARTED = "JupyterHub is now running"


def needs_a_machine_to_change():
    needs(os.geteuid() == 0, "a Hub needs root, to add accounts")
    try:
        system.require_tools()
    except CourseError as error:
        needs(False, str(error))


@contextmanager
def open_folder():
    """pytest's own temporary folders are closed to other accounts."""
    with tempfile.TemporaryDirectory(prefix="hub-test-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


class Hub:
    def __init__(self, folder):
        tag = f"t{secrets.token_hex(3)}"
        self.tag, self.course_id = tag, tag.upper()  # with capitals, as in STAT101
        self.folder, self.root, self.home = folder, folder / tag, folder / "hub"
        self.instructor, self.ada, self.bob = f"{tag}-prof", f"{tag}-ada", f"{tag}-bob"
        self.bobs_id = f"{tag.upper()} Bob@example.org"  # no Unix account can have this name
        self.process, self._started = None, []
        self.local = f"{tag}-local"  # for an account that the machine has already
        self.inbound, self.log = folder / "exchange" / self.course_id / "inbound", folder / "hub.log"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.course = create_course(self.root, [ASSIGNMENT])
        self.add_settings(f"course_id = {self.course_id!r}\nexchange = {str(folder / 'exchange')!r}")
        self.enrol(self.ada, self.bobs_id)

    def add_settings(self, text):
        with open(self.root / "course_config.py", "a") as file:
            file.write(f"{text}\n")

    def enrol(self, *students):
        with Gradebook(self.course.db_url, self.course_id) as gradebook:
            for student in students:
                gradebook.add_student(student)

    def command(self, *arguments, **options):
        return run(self.root, "autograder", "hub", *arguments, "--folder", self.home, **options)

    def passwords(self):
        with open(self.home / "private/passwords.csv") as file:
            return {row["login"]: row["password"] for row in csv.DictReader(file)}

    def accounts(self):
        return sorted(each.pw_name for each in pwd.getpwall() if self.tag in each.pw_name)

    @contextmanager
    def running(self):
        options = ["--instructor", self.instructor, "--port", str(self.port), "--folder", self.home, "--yes"]
        try:
            yield self.start([SCRIPTS / "autograder", "hub", *options])
        finally:
            self._stop()
            lines = self.log.read_text().splitlines()
            print(*(line for line in lines if not re.search(r" (20\d|304) [A-Z]+ /", line)), sep="\n")  # for a failure
            if (self.home / "site.json").exists():
                self.command("remove", "--yes")

    def start(self, command, environment=ENVIRONMENT):
        """In a terminal, which `close_terminal` closes."""
        self._terminal, its_end = os.openpty()
        starts = self.log.read_text().count(_STARTED) if self.log.exists() else 0
        command = ["setsid", "--ctty", "env", "--default-signal=HUP", *command]
        self.process = subprocess.Popen(
            command, cwd=self.root, env=environment, stdin=its_end, stdout=its_end, stderr=its_end
        )
        os.close(its_end)
        self._closing = threading.Event()
        threading.Thread(target=self._keep_log, args=(self._terminal, self._closing), daemon=True).start()
        self.log.touch()
        wait_for(lambda: self.log.read_text().count(_STARTED) > starts or self.process.poll() is not None, 600)
        assert self.process.poll() is None
        return self.process

    def close_terminal(self):
        self._closing.set()

    def processes(self):
        """All that the Hub has started. They are remembered, so that none outlives the test."""
        with suppress(psutil.NoSuchProcess):
            found = psutil.Process(self.process.pid).children(recursive=True)
            self._started += found
            return found
        return []

    def _keep_log(self, terminal, closing):
        with self.log.open("ab", buffering=0) as file, suppress(OSError):
            while not closing.is_set():
                if select.select([terminal], [], [], 0.1)[0]:
                    file.write(os.read(terminal, 2**16))
        os.close(terminal)

    def _stop(self):
        if self.process.poll() is None:
            self.processes()
            self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        for each in (self.process, *self._started):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.wait()


def put(login, name, text):
    """A file in this account's home, as if they had saved it."""
    path = Path(pwd.getpwnam(login).pw_dir, name)
    path.write_text(text)
    shutil.chown(path, login, login)
    return path
