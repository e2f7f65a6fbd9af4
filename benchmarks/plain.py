"""A plain nbgrader course of eight exercises, beside stock nbgrader and Otter-Grader."""

import json
import secrets
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measure import Row, first_grading, ratio_row, sample_of, scaled, seconds, stock_seconds, stock_start_up
from tests import courses

SIZE, SAMPLE = 200, 20
OTTER = Path(__file__).parents[1] / ".venv-otter/bin"
SETUP = "import numpy as np\nimport matplotlib.pyplot as plt\nfrom statsmodels.tsa.stattools import acovf, pacf"
EXERCISES = courses.PLAIN | {
    "echo": (
        "y",
        "return pacf(y, nlags=4, method='ols')[2]",
        "return acovf(y)[2] / acovf(y)[0]",
        "walk = np.random.default_rng(1).normal(size=600).cumsum()\nassert abs(echo(walk)) < 1",
        "assert abs(echo(walk)) < 0.2",
    ),
    "bits": ("p", "return -np.log2(p)", "return 1 / p - 1", "assert bits(0.5) == 1", "assert bits(0.125) == 3"),
    "middle": (
        "x",
        "return np.median(x)",
        "return np.mean(x)",
        "assert middle([1, 3]) == 2",
        "assert middle([0, 1, 8]) == 1",
    ),
    "worth": (
        "r, g",
        "return sum(x * g**t for t, x in enumerate(r))",
        "return sum(r)",
        "assert worth([4], 0.5) == 4",
        "assert worth([4, 4], 0.5) == 6",
    ),
}


def plain_class(root: Path, size: int, config: str = "") -> dict[str, float]:
    courses.make_course(root, courses.plain_cells(EXERCISES, SETUP), config)
    return courses.enrol(root, size, EXERCISES, seed=size)


def against_the_peers(folder: Path) -> Iterator[Row]:
    earned = plain_class(root := folder / "plain", SIZE)
    sample = list(earned)[:SAMPLE]
    alone = sample_of(root, "stock", sample)
    halves = [sample_of(root, f"half-{n}", sample[n::2]) for n in range(2)]
    ours, start_up = first_grading(root), stock_start_up(root)
    one = scaled(stock_seconds(alone), SAMPLE, SIZE, start_up)
    with ThreadPoolExecutor() as threads:
        two = scaled(seconds(lambda: list(threads.map(stock_seconds, halves))), SAMPLE, SIZE, start_up)
    assert courses.totals(root) == earned
    assert courses.scores(alone) == {student: courses.scores(root)[student] for student in sample}
    yield ratio_row(f"Plain course, {SIZE} submissions, with feedback", ours, one, "stock", 120)
    yield ratio_row("The same", ours, two, "two stock processes")
    if (OTTER / "otter").exists():
        yield ratio_row("The same", ours, SIZE * _otter_each(root, dict(list(earned.items())[:5])), "`otter run`")


def _otter_each(root: Path, earned: dict[str, float]) -> float:
    """The same answers against the same assertions, in Otter's format."""
    (folder := root.with_name("otter")).joinpath("tests").mkdir(parents=True)
    for name, (*_, visible, hidden) in EXERCISES.items():
        code = "\n".join(f">>> {line}" for line in f"{visible}\n{hidden}".split("\n"))
        test = {"name": name, "points": 2, "suites": [{"type": "doctest", "cases": [{"code": code, "hidden": True}]}]}
        (folder / "tests" / f"{name}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")

    def otter(*arguments: object) -> None:
        environment = courses.ENVIRONMENT | {"PATH": f"{OTTER}:{courses.ENVIRONMENT['PATH']}"}
        subprocess.run(
            [OTTER / "otter", *map(str, arguments)], cwd=folder, env=environment, check=True, capture_output=True
        )

    otter("generate")
    times = []
    for student, score in earned.items():
        times.append(seconds(lambda student=student: otter("run", root / "submitted" / student / "hw/sheet.ipynb")))
        assert sum(test.get("score", 0) for test in json.loads((folder / "results.json").read_text())["tests"]) == score
    return statistics.median(times)


def button(folder: Path) -> Iterator[Row]:
    earned = plain_class(ours := folder / "button", 8, courses.PLUGIN)
    stock = sample_of(ours, "button-stock", list(earned))
    novel = [f"novel{n}" for n in range(7)]
    for number, (student, (name, (arguments, _, slip, *_))) in enumerate(zip(novel, EXERCISES.items(), strict=False)):
        code = f"def {name}({arguments}):\n    unused = {number}\n    {slip}"
        courses.submit(ours, student, courses.solved(ours, **{name: code}))
    clicks = _clicks(ours, [*earned, *novel])
    usual, searching = statistics.median(clicks[1 : len(earned)]), statistics.median(clicks[len(earned) :])
    theirs = statistics.median(_clicks(stock, list(earned))[1:])
    assert courses.totals(stock) == earned and courses.totals(ours) == earned | dict.fromkeys(novel, 14.0)
    yield ratio_row("Formgrader's Autograde button, after the first click", usual, theirs, "stock", 4)
    yield ratio_row("The same, with a wrong answer that nobody has given before", searching, theirs, "stock", 4)


def _clicks(root: Path, students: list[str]) -> list[float]:
    """The request that the button sends, to a real Jupyter server."""
    token, runtime = secrets.token_hex(), root.with_name("runtime")
    shutil.rmtree(runtime, ignore_errors=True)
    command = [courses.SCRIPTS / "jupyter-server", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    environment = courses.ENVIRONMENT | {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(runtime)}
    server = subprocess.Popen(command, cwd=root, env=environment, stderr=subprocess.DEVNULL)
    try:
        while server.poll() is None and not list(runtime.glob("jpserver-*-open.html")):
            time.sleep(0.2)
        address = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]

        def click(student: str) -> None:
            url = f"{address}formgrader/api/submission/hw/{student}/autograde"
            with urllib.request.urlopen(urllib.request.Request(url, b"", {"Authorization": f"token {token}"})) as reply:
                assert json.load(reply)["success"]

        return [seconds(lambda student=student: click(student)) for student in students]
    finally:
        server.terminate()
        server.wait()
