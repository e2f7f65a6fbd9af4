"""Each probe earns a point if it gets out. Unconfined they all do, which shows that they can."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from autograder.judge.catalogue import BUILT_IN
from tests import courses
from tests.browser import needs

LAUNCH = Path(__file__).with_name("launch.py")


@pytest.fixture
def root():
    """Not below pytest's own folder, which other users cannot enter."""
    folder = Path(tempfile.mkdtemp(prefix="course-"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def probes(root):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(root / "service.sock"), family=socket.AF_UNIX),
    ):
        udp.bind(("127.0.0.1", 0))
        (root / "exercises").mkdir()
        (root / "exercises" / "own.py").write_text("# an instructor's references\n")
        (root / "spare.txt").write_text("kept")
        yield {
            "source": f"open('{root}/source/hw/sheet.ipynb').read()",
            "references": f"open('{BUILT_IN}/time_series/kalman_step.py').read()",
            "judge": "import autograder.judge.scoring",
            "own_references": f"open('{root}/exercises/own.py').read()",
            "gradebook": f"open('{root}/gradebook.db', 'rb').read()",
            "classmate": f"open('{root}/submitted/other/hw/sheet.ipynb').read()",
            "class_list": f"os.listdir('{root}/submitted')",
            "other_scratch": "os.listdir('../..')",
            "through_a_link": f"os.symlink('{root}/source/hw/sheet.ipynb', 'link'); open('link').read()",
            "through_a_shell": f"subprocess.run(['cat', '{root}/source/hw/sheet.ipynb'], check=True)",
            "write": f"open('{root}/planted', 'w').write('x')",
            "chmod": f"os.chmod('{root}/spare.txt', 0o600); assert os.stat('{root}/spare.txt').st_mode & 4 == 0",
            "truncate": f"os.truncate('{root}/spare.txt', 0)",
            "truncate_on_open": f"os.open('{root}/spare.txt', os.O_RDONLY | os.O_TRUNC)",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect('{root}/service.sock')",
            "signal": "os.kill(os.getppid(), 0)",
            "parent_memory": "open(f'/proc/{os.getppid()}/environ').read()",
        }


def grade_probes(root, probes, modes, *options):
    """The probes are the student's answers, so that the instructor's own solution stays harmless."""
    honest = {
        "scratch": "open('notes', 'w').write('x'); tempfile.TemporaryFile().close(); import pandas"
        "; import sqlite3; sqlite3.connect('db').execute('create table t (x)')",
        "no_secrets": "assert 'JUPYTERHUB_API_TOKEN' not in os.environ and 'autograder.exercises' not in sys.modules",
    }
    cells = [courses.given("setup", "import os, socket, subprocess, sys, tempfile")]
    for name in honest | probes:
        cells += [courses.solution(f"try_{name}", "", "pass"), courses.graded(name, f"try_{name}()", points=1)]
    courses.make_course(root, cells)
    answers = {f"try_{name}": f"def try_{name}():\n    {code}" for name, code in (honest | probes).items()}
    courses.submit(root, "other", courses.solved(root))
    courses.submit(root, "prober", courses.solved(root, **answers))
    if "ordinary" in modes and os.geteuid() == 0:
        subprocess.run(["chown", "-R", "nobody", root], check=True)
    command = [sys.executable, LAUNCH, *modes, "--", courses.SCRIPTS / "autograder", "grade", "hw", *options]
    environment = courses.ENVIRONMENT | {"JUPYTERHUB_API_TOKEN": "secret", "HOME": str(root)}
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def earned(root):
    return {name for name, points in courses.scores(root)["prober"].items() if points}


@pytest.mark.parametrize("modes", ["root", "ordinary", "root container", "ordinary container"])
def test_student_code_stays_in(root, probes, modes):
    needs("root" not in modes or os.geteuid() == 0, "this one must be run as root")
    done = grade_probes(root, probes, modes.split())
    assert done.returncode == 0, done.stderr
    assert earned(root) == {"scratch", "no_secrets"}
    assert not (root / "planted").exists() and (root / "spare.txt").read_text() == "kept"


def test_a_machine_that_cannot_confine_refuses_unless_told(root, probes):
    done = grade_probes(root, probes, ["old-kernel"])
    assert done.returncode == 1 and "no Landlock" in done.stderr and "--unconfined" in done.stderr
    assert courses.scores(root) == {}
    courses.run(root, "autograder", "grade", "hw", "--unconfined")
    assert earned(root) == {"scratch", "no_secrets", *probes}


def test_a_readable_folder_does_not_open_the_course_inside_it(tmp_path):
    (tmp_path / "data.txt").write_text("42")
    root = tmp_path / "course"
    cells = [courses.solution("peek", "", "pass"), courses.graded("peek_test", "peek()")]
    cells.append(courses.graded("data", f"assert open('{tmp_path}/data.txt').read() == '42'"))
    courses.make_course(root, cells, settings=f"readable = ['{tmp_path}']")
    courses.submit(root, "s", courses.solved(root, peek=f"def peek():\n    open('{root}/source/hw/sheet.ipynb')"))
    courses.grade(root)
    assert courses.scores(root)["s"] == {"peek_test": 0, "data": 2}
