"""A real exchange, used through nbgrader's own classes as a student would, for the tests and the benchmark."""

import json
import logging
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import capture_log
from traitlets.config import Config

from autograder.course.course import Course
from tests.courses import ENVIRONMENT, PLAIN, PLUGIN, SCRIPTS, make_course, solved, wrong

ONE_ACCOUNT = "c.ExchangeCollect.check_owner = False"  # so that this account can play every student
_QUIET = logging.getLogger("tests.exchange")
_QUIET.addHandler(logging.NullHandler())
_QUIET.propagate = False


class Exchange:
    """A course in `folder`/course with one assignment released, and the students' homes beside it."""

    def __init__(self, folder, assignment="hw"):
        self.folder, self.root, self.assignment = folder, folder / "course", assignment
        self.course_id = Course.open(self.root).id
        self.inbound = folder / "exchange" / self.course_id / "inbound"
        self._staff("ReleaseAssignment").start()

    @classmethod
    def plain(cls, folder, config=ONE_ACCOUNT, settings=""):
        config = f"c.Exchange.root = {str(folder / 'exchange')!r}\n{PLUGIN}\n{config}"
        make_course(folder / "course", config=config, settings=settings)
        return cls(folder)

    def settings(self, text):
        (self.root / "course_config.py").write_text(text)

    def work(self, mistakes=0):
        """A notebook of the plain course worth 8 points, less 2 for each mistake."""
        return solved(self.root, **{name: wrong(name) for name in list(PLAIN)[:mistakes]})

    def submit(self, student, notebook=None, name=None):
        """Returns the new folder in the exchange."""
        home = self.folder / "homes" / student / self.assignment
        if not home.exists():
            home.parent.mkdir(parents=True)
            self._student(student, "FetchAssignment").start()
        next(home.glob("*.ipynb")).write_text(json.dumps(notebook or self.work()))
        if name:
            next(home.glob("*.ipynb")).rename(home / name)
        submit = self._student(student, "Submit")
        submit.start()
        return self.inbound / submit.assignment_filename

    def fetch_feedback(self, student):
        """The pages that the student gets, oldest submission first."""
        if (self.inbound.parent / "feedback").exists():
            self._student(student, "FetchFeedback").start()
        pages = (self.folder / "homes" / student / self.assignment).glob("feedback/*/*.html")
        return [page.read_text() for page in sorted(pages)]

    def listed_with_feedback(self, student):
        """For each of the student's submissions, whether the Assignment List offers feedback."""
        lister = self._student(student, "List")
        lister.cached = True
        return [each["has_exchange_feedback"] for each in lister.start()[0]["submissions"]]

    def collect(self, **options):
        """As formgrader's button does. Returns the log."""
        collector = self._staff("Collect")
        for name, value in ({"update": True} | options).items():
            setattr(collector, name, value)
        collector.log = logging.Logger("collect")
        outcome = capture_log(collector)
        assert outcome["success"], outcome
        return outcome["log"]

    def release_feedback(self):
        self._staff("ReleaseFeedback").start()

    def submitted(self, student):
        return self.root / "submitted" / student / self.assignment

    @contextmanager
    def watching(self):
        """A real `autograder watch`, once it is ready."""
        log = self.folder / f"watch-{time.monotonic_ns()}.log"
        with log.open("w") as file:
            command = [SCRIPTS / "autograder", "watch"]
            process = subprocess.Popen(command, cwd=self.root, env=ENVIRONMENT, stdout=file, stderr=file)
        try:
            wait_for(lambda: "Watching" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process
        finally:
            process.terminate()
            process.wait()

    def _staff(self, action):
        course = Course.open(self.root)
        course.directory.assignment_id = self.assignment
        return _make(action, course.directory, course.config)

    def _student(self, student, action):
        home = self.folder / "homes" / student
        places = {"root": self.folder / "exchange", "cache": home / ".cache", "assignment_dir": home}
        config = Config({"Exchange": {name: str(path) for name, path in places.items()}})
        directory = CourseDirectory(course_id=self.course_id, assignment_id=self.assignment, student_id=student)
        return _make(action, directory, config)


def _make(action, directory, config):
    factory = ExchangeFactory(config=config, log=_QUIET)
    return getattr(factory, action)(coursedir=directory, authenticator=Authenticator(), log=_QUIET)


def wait_for(condition, seconds=90, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(pause)
    return found


def notebook_in(folder: Path):
    return json.loads(next(folder.glob("*.ipynb")).read_text())
