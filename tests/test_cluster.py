"""A real Dask scheduler and two workers on loopback."""

import shutil
import subprocess
import time

import psutil
import pytest

from autograder.integrations.scaffold import create_course
from tests import courses

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    with courses.dask_cluster(tmp_path) as started:
        yield started


def test_scores_equal_the_local_ones_even_when_a_worker_dies(tmp_path, cluster):
    address, workers = cluster
    root = courses.make_course(tmp_path / "course")
    earned = courses.enrol(root, 150)
    host, port = address.removeprefix("tcp://").split(":")
    caller = f"import socket\nsocket.create_connection(('{host}', {port}))\nodds = lambda p: p / (1 - p)"
    courses.submit(root, "caller", courses.solved(root, odds=caller))
    courses.submit(root, "unreadable", b"{")
    local = shutil.copytree(root, tmp_path / "local")
    courses.grade(local)

    command = [courses.SCRIPTS / "autograder", "grade", "hw", "--scheduler", address]
    with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and len(list(root.glob("autograded/*"))) < 30:
            time.sleep(0.01)
        busy = next(worker for worker in workers if psutil.Process(worker.pid).children())
        busy.kill()
        assert len(list(root.glob("autograded/*"))) < 150
        assert "Not graded, unreadable" in run.stderr.read()

    assert courses.scores(root) == courses.scores(local)
    assert courses.totals(root) == earned | {"caller": 6} and "PermissionError" in courses.feedback(root, "caller")

    ours = create_course(tmp_path / "ours", ["decisions"]).root
    courses.submit(ours, "s", courses.solved(ours, "decisions"), "decisions")
    courses.run(ours, "autograder", "grade", "decisions", "--scheduler", address)
    assert courses.totals(ours) == {"s": 10}
