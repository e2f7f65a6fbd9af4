"""What every explorer gets, an author's own too: redrawing, notes, and marks for results beyond the axes."""

import io
import math
import signal

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from PIL import Image
from traitlets.config import Config

from autograder.student import checking
from autograder.student.explorers import BLUE, ORANGE, Panel, Slider, Text, explorer, watching
from autograder.student.explorers.canvas import Canvas
from autograder.student.explorers.widget import View


@pytest.fixture(autouse=True)
def no_public_cases(monkeypatch):
    monkeypatch.setattr(checking, "_specs", dict)


@explorer("What is it?", [Panel("x", "y")], x=Slider("x", 0, 9, 1, 1), note=Text("note", "<script>"))
def slow(yours, ax, x, note):
    yours("never_written")
    return f"It is {yours.remember('only', lambda: yours('outer'))}. {note}"


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setattr(InteractiveShell, "init_sys_modules", lambda _: None)
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    monkeypatch.setattr(watching, "get_ipython", lambda: shell)
    monkeypatch.setattr(watching, "_watched", {})
    return shell


def watched(shell, code):
    shell.run_cell(code).raise_error()
    view = View(slow, shell.user_ns)
    watching.watch("slow", view)
    return view


@pytest.mark.parametrize(
    "outer",
    [
        "def outer(): return inner()",
        "def middle(): return [inner() for _ in 'a'][0]\ndef outer(): return middle()",
        "class Model:\n    def go(self): return inner()\ndef outer(): return Model().go()",
        "class Model:\n    @staticmethod\n    def go(): return inner()\nmodel = Model()\nouter = lambda: model.go()",
        "def quiet(f): return lambda: f()\n@quiet\ndef outer(): return inner()",
        "import functools\n@functools.lru_cache(0)\ndef outer(): return inner()",
        "import functools\nouter = functools.partial(lambda _: inner(), 0)",
        "import numpy\neach = numpy.vectorize(lambda _: inner())\ndef outer(): return float(each(0))",
    ],
)
def test_redefining_a_helper_redraws(shell, outer):
    view = watched(shell, f"def inner(): return 1.0\n{outer}")
    assert "It is 1.0" in view.words.value
    shell.run_cell("def inner(): return 2.0")
    assert "It is 2.0" in view.words.value


def test_other_cells_and_slider_moves_repeat_no_slow_work(shell):
    view = watched(shell, "calls = []\ndef outer():\n    calls.append(0)\n    return 1.0")
    shell.run_cell("def unrelated(): pass")
    view.controls["x"].value = 5
    assert len(shell.user_ns["calls"]) == 1


def test_the_function_at_fault_is_the_one_named(shell):
    view = watched(shell, "")
    steps = {
        "pass": "Once you have written <code>outer</code>",
        "def outer(): return inner()": "<code>outer</code> uses <code>inner</code>, which is not defined",
        "def inner(): raise NotImplementedError()": "calls <code>inner</code>. Once you have written that",
        "def inner(): return [1 / 0 for _ in 'a']": "calls <code>inner</code>, which raised ZeroDivisionError",
        "def inner(): return 3.0": "It is 3.0",
    }
    for cell, words in steps.items():
        shell.run_cell(cell)
        assert words in view.words.value


def test_an_endless_loop_in_a_new_definition_does_not_hold_the_kernel(shell, monkeypatch, request):
    # A kernel has this handler while a cell runs. Tests that were started in the background ignore the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    view = watched(shell, "def outer(): return 1.0")
    with monkeypatch.context() as patch:
        patch.setattr(watching, "PATIENCE", 0.05)
        shell.run_cell("def outer():\n    while True: pass")
    assert "It is 1.0" in view.words.value and "still the earlier picture" in view.words.value
    shell.run_cell("def outer(): return 2.0")
    assert "It is 2.0" in view.words.value and "earlier" not in view.words.value


def test_typed_text_stays_text_in_the_saved_picture():
    assert "<script>" not in View(slow, {})._as_still()["text/html"]


WAYS = {
    "marker": lambda ax, y, colour: ax.plot(0.5, y, "D", color=colour),
    "curve": lambda ax, y, colour: ax.plot([0.2, 0.8], [y, y], color=colour),
    "axhline": lambda ax, y, colour: ax.axhline(y, color=colour),
    "scatter": lambda ax, y, colour: ax.scatter([0.5], [y], color=colour),
    "hlines": lambda ax, y, colour: ax.hlines([y], 0.2, 0.8, colour),
    "stairs": lambda ax, y, colour: ax.stairs([y], [0.2, 0.8], color=colour),
    "bar": lambda ax, y, colour: ax.bar(0.5, y - 2, 0.2, bottom=2, color=colour),
}


def drawn(way, y, scale="linear", colour=ORANGE):
    @explorer("Where?", [Panel("x", "y", yscale=scale)])
    def draw(yours, ax):
        ax.set(xlim=(0, 1), ylim=(1, 10))
        WAYS[way](ax, y, colour)
        return ""

    frame = Canvas(draw, {}).frame()
    pixels = np.asarray(Image.open(io.BytesIO(frame.pictures[0])))
    return frame.caption, (pixels == (0xE6, 0x9F, 0, 255)).all(axis=2).sum()


@pytest.mark.parametrize("way", WAYS)
def test_a_result_beyond_the_axes_is_marked_and_told(way):
    for y, scale, words in ((50, "linear", "above the picture, as far as 50"), (-3, "log", "below the picture")):
        caption, orange = drawn(way, y, scale)
        assert words in caption and orange > 10
    assert drawn(way, 5)[0] == drawn(way, 50, colour=BLUE)[0] == ""


@pytest.mark.parametrize("way", ["marker", "curve", "axhline", "scatter"])
def test_a_result_that_is_not_finite_is_marked_and_told(way):
    for y, words in ((math.inf, "as far as inf"), (-math.inf, "as far as -inf"), (math.nan, "NaN")):
        caption, orange = drawn(way, y)
        assert words in caption and orange > 10
