"""What a student waits for: `check`, an explorer's redraw, and importing the kit."""

import io
import os
import statistics
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path

import ipywidgets
import matplotlib as mpl
from IPython.core.interactiveshell import InteractiveShell

from autograder.integrations.scaffold import create_course
from autograder.student import checking
from autograder.student.explorers import Explorer, Slider, Yours, built_in
from autograder.student.explorers.picture import HEIGHT, STYLE, lay_out, panel_width
from autograder.student.explorers.widget import View, control_widget
from benchmarks.measure import Row, limit_row, seconds, timed
from tests.course.material import ASSIGNMENTS, PARTS, exercises, model, names

IMPORT = "import numpy, time; t = time.perf_counter(); import autograder.student; print(time.perf_counter() - t)"


def waits(folder: Path) -> Iterator[Row]:
    root = create_course(folder / "kit").root
    shell = InteractiveShell.instance()
    shell.enable_gui = lambda *_: None
    shell.enable_matplotlib("inline")
    checks, derivations, redraws = [], [], {}
    for assignment in ASSIGNMENTS:
        checking._specs.cache_clear()
        with chdir(root / "release" / assignment), redirect_stdout(io.StringIO()):
            for name in names(assignment, "function"):
                for answer in (model(assignment)[name], *PARTS[name].misconceptions.values()):
                    shell.user_ns.update(model(assignment) | {name: answer})
                    checks.append(seconds(lambda name=name: shell.run_cell(f"check({name})").raise_error()))
            for name in names(assignment, "derivation"):
                shell.user_ns.update(model(assignment))
                derivations.append(seconds(lambda name=name: shell.run_cell(f"check({name!r})").raise_error()))
            redraws |= {each: _redraws(built_in(each), model(assignment)) for a, each in exercises() if a == assignment}
    yield limit_row(
        f"`check`, median of {len(checks)} right and wrong answers", 1000 * statistics.median(checks), 50, "ms"
    )
    yield limit_row("`check` on the slowest derivation", 1000 * max(derivations), 100, "ms")
    slowest = max(redraws, key=lambda name: redraws[name][0])
    yield limit_row(f"Redraw of the slowest explorer (`{slowest}`)", 1000 * redraws[slowest][0], 100, "ms")
    ours, theirs = (1000 * statistics.median(side) for side in zip(*redraws.values(), strict=True))
    ratio = statistics.median(peer / own for own, peer in redraws.values())
    peer = f"{theirs:.0f} ms, `interact` with a new figure"
    yield Row("Redraw of the median explorer", f"{ours:.0f} ms", peer, f"{ratio:.1f}×", "2×", ratio >= 2)
    yield limit_row("`autograder --help`", timed(root, "autograder", "--help", repeats=5), 0.3)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    runs = (subprocess.check_output([sys.executable, "-c", IMPORT], env=environment, cwd=root) for _ in range(5))
    yield limit_row("Importing the kit, beyond NumPy", statistics.median(map(float, runs)), 0.3)


def _redraws(explorer: Explorer, namespace: dict[str, object]) -> tuple[float, float]:
    """Median seconds from a control's change to the finished PNG: ours, and the same drawing on a new figure."""
    import matplotlib.pyplot as plt

    yours = Yours(namespace)

    def afresh(**settings: object) -> None:
        with mpl.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
            yours.start_frame()
            count, width = len(explorer.panels), panel_width(len(explorer.panels))
            parts = plt.figure(figsize=(count * width / 100, HEIGHT / 100)).subfigures(1, count, squeeze=False)[0]
            axes = (lay_out(part, panel, width) for part, panel in zip(parts, explorer.panels, strict=True))
            explorer.draw(yours, *axes, **settings)
            plt.show()

    theirs = {name: control_widget(control) for name, control in explorer.controls.items()}
    ipywidgets.interact(afresh, **theirs)
    view = View(explorer, namespace)
    view.show()
    ours = view.controls.values()
    times: tuple[list[float], list[float]] = ([], [])
    for control, *pair in zip(explorer.controls.values(), ours, theirs.values(), strict=True):
        values = list(control.ends)
        if isinstance(control, Slider):
            values = [control.low + (control.high - control.low) * share for share in (0, 0.3, 0.6, 1)]
        for value in [*values, control.value]:
            for widget, side in zip(pair, times, strict=True):
                before = widget.value
                taken = seconds(lambda widget=widget, value=value: setattr(widget, "value", value))
                side += [taken] if widget.value != before else []
    return statistics.median(times[0]), statistics.median(times[1])
