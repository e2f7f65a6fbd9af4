"""A class of 2,000, and the cost of the one process that writes."""

import resource
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, limit_row, time_and_memory, timed
from benchmarks.plain import plain_class
from tests import courses


def large_class(folder: Path) -> Iterator[Row]:
    plain_class(small := folder / "small", 200)
    earned = plain_class(root := folder / "large", 2000)
    (small_time, small_memory), (large_time, large_memory) = (
        time_and_memory(each, "autograder", "grade", "hw") for each in (small, root)
    )
    assert courses.totals(root) == earned
    growth = large_time / small_time
    work = "2,000 submissions against 200"
    yield Row(
        f"{work}: time", f"{large_time:.3g} s", f"{small_time:.3g} s", f"{growth:.1f}×", "at most 11×", growth <= 11
    )
    growth, target = large_memory / small_memory, "at most 1.5×, under 1 GB"
    met = growth <= 1.5 and large_memory < 1024
    yield Row(f"{work}: peak memory", f"{large_memory:.0f} MB", f"{small_memory:.0f} MB", f"{growth:.2f}×", target, met)
    yield limit_row(
        "`grade` with nothing changed, 2,000 students", timed(root, "autograder", "grade", "hw", repeats=3), 3
    )
    yield limit_row("`report`, 2,000 students", timed(root, "autograder", "report", "hw", repeats=3), 5)

    rows = [f'"Student, {n}",{n + 1},{student},A,' for n, student in enumerate(earned)]
    (sheet := folder / "canvas.csv").write_text(
        "\n".join(["Student,ID,SIS Login ID,Section,hw (7)", "    Points Possible,,,,16.00", *rows])
    )
    courses.run(root, "autograder", "roster", sheet)
    export = ["autograder", "export", "hw", "--sheet", sheet, "--out", folder / "filled.csv"]
    yield limit_row("`export` to a Canvas sheet, 2,000 students", timed(root, *export, repeats=3), 5)
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for n, student in enumerate(earned):
            download.write(
                root / "submitted" / student / "hw/sheet.ipynb", f"student{n}_{n + 1}_{9000 + n}_sheet.ipynb"
            )
    shutil.rmtree(root / "submitted")
    yield limit_row("`import`, 2,000 students", timed(root, "autograder", "import", "hw", folder / "download.zip"), 5)
    assert len(list(root.glob("submitted/*/hw/sheet.ipynb"))) == 2000


def cluster(folder: Path) -> Iterator[Row]:
    """The command's own CPU time for each further submission, while Dask workers do the grading."""
    sizes, used = (100, 1100), []
    with courses.dask_cluster(folder) as (address, _):
        for size in sizes:
            earned = plain_class(root := folder / f"cluster-{size}", size)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            wall = timed(root, "autograder", "grade", "hw", "--scheduler", address)
            used.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
            assert courses.totals(root) == earned
    each = (used[1] - used[0]) / (sizes[1] - sizes[0])
    yield Row(f"Dask, two workers on this machine, {sizes[1]:,} submissions", f"{wall:.3g} s")
    yield Row(
        "Dask: the one writer's CPU time for each submission", f"{each * 1000:.1f} ms, or {1 / each:.0f} a second"
    )
