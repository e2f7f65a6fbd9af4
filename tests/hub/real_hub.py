"""A real Hub, made by `autograder hub` and removed again whatever happens."""

import csv
import os
import pwd
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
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
        self.folder, self.root, self.home = folder, folder / tag, folder / "hub"
        self.course_id, self.instructor, self.ada, self.bob = tag, f"{tag}-prof", f"{tag}-ada", f"{tag}-bob"
        self.bobs_id = f"{tag.upper()} Bob@example.org"  # no Unix account can have this name
        self.local = f"{tag}-local"  # for an account that the machine has already
        self.inbound, self.log = folder / "exchange" / tag / "inbound", folder / "hub.log"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.course = create_course(self.root, [ASSIGNMENT])
        self.add_settings(f"exchange = {str(folder / 'exchange')!r}")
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
        return sorted(each.pw_name for each in pwd.getpwall() if self.course_id in each.pw_name)

    @contextmanager
    def running(self):
        options = ["--instructor", self.instructor, "--port", str(self.port), "--folder", self.home, "--yes"]
        with self.log.open("w") as file:
            command = [SCRIPTS / "autograder", "hub", *options]
            process = subprocess.Popen(command, cwd=self.root, env=ENVIRONMENT, stdout=file, stderr=file)
        try:
            wait_for(lambda: "JupyterHub is now running" in self.log.read_text() or process.poll() is not None, 300)
            assert process.poll() is None
            yield process
        finally:
            self._stop(process)
            lines = self.log.read_text().splitlines()
            print(*(line for line in lines if not re.search(r" (20\d|304) [A-Z]+ /", line)), sep="\n")  # for a failure
            if (self.home / "site.json").exists():
                self.command("remove", "--yes")

    def _stop(self, process):
        with suppress(psutil.NoSuchProcess):
            started = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            for each in (process, *started):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


def put(login, name, text):
    """A file in this account's home, as if they had saved it."""
    path = Path(pwd.getpwnam(login).pw_dir, name)
    path.write_text(text)
    shutil.chown(path, login, login)
    return path
