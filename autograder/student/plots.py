"""Plots, judged by their labels, their scales and the data that they show."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .compare import Tolerance, close, equal
from .comparers import Comparer
from .conforming import MismatchError
from .figures import ReadFigure
from .orders import AnyOrder
from .values.types import Recipe, rows
from .wording import counted, show, show_apart

_TEXTS = ("x label", "y label", "title", "legend")
_MOST_PICTURE = 400_000  # bytes


@dataclass(frozen=True)
class SamePlot(Comparer):
    """Only what the reference draws counts. A label must hold the reference's words, and may say more."""

    is_costly = True
    keeps_form = False
    advice = "Make this call in a new cell, and compare the figure with what the task asks for."
    axes: ClassVar[Recipe] = Recipe(  # an argument, for a function that draws on axes that it is given
        "plt.subplots()[1]", "from autograder.student.figures import pyplot\nmade = pyplot().subplots()[1]"
    )

    @property
    def patience(self) -> float:
        return 2

    def observer(self, probe: Any, role: str) -> Any:
        return ReadFigure(role == "shown", probe)

    def unfit(self, want: Any) -> str:
        return "" if want["panels"] else "the reference draws nothing with Matplotlib"

    def picture(self, got: Any) -> str:
        content = got.get("picture") if isinstance(got, dict) else None
        is_png = (
            isinstance(content, bytes) and content.startswith(b"\x89PNG\r\n\x1a\n") and len(content) < _MOST_PICTURE
        )
        return b64encode(content).decode() if content and is_png else ""

    def discreetly(self, wrong: MismatchError) -> str:
        return f"Your figure differs from the one asked for in its {wrong.aspect}."

    def mismatch(
        self, got: Any, want: Any, tolerance: Tolerance, arguments: Sequence[Any] = ()
    ) -> MismatchError | None:
        try:
            aspect, reason, *shown = _first_fault(got["panels"], want["panels"], tolerance) or ("", "")
        except (TypeError, KeyError, ValueError, IndexError, AttributeError):  # the data may be forged
            aspect, reason, shown = "form", "Your figure could not be read.", ["something else", "a Matplotlib figure"]
        return (
            MismatchError("value", got, want, aspect=aspect, reason=reason, shown=(shown[0], shown[1]))
            if aspect
            else None
        )


def _first_fault(panels: list[Any], wanted: list[Any], tolerance: Tolerance) -> tuple[str, str, str, str] | None:
    """What is wrong, a sentence, theirs and the expected."""
    if len(panels) != len(wanted):
        reason = "Your figure has the wrong number of panels." if panels else "It draws nothing with Matplotlib."
        return "panels", reason, counted(len(panels), "panel"), counted(len(wanted), "panel")
    for number, (got, want) in enumerate(zip(panels, wanted, strict=True), 1):
        where = f"panel {number}" if len(wanted) > 1 else "your plot"
        for aspect in ("points", "lines", "bars", "images"):
            if len(want[aspect]) and (fault := _wrong_data(aspect, got[aspect], want[aspect], tolerance)):
                return aspect, f"The {aspect} of {where} are not the ones asked for.", *fault
        for aspect in ("x scale", "y scale"):
            if not equal(got[aspect], want[aspect]):
                return (
                    aspect,
                    f"The {aspect} of {where} should be {want[aspect]}.",
                    show(got[aspect]),
                    show(want[aspect]),
                )
        for aspect in _TEXTS:
            if not _words(want[aspect]) <= _words(got[aspect]):
                yours = show(got[aspect]) if got[aspect] else "none"
                return aspect, f"The {aspect} of {where} should say {show(want[aspect])}.", yours, show(want[aspect])
    return None


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _wrong_data(aspect: str, got: Any, want: Any, tolerance: Tolerance) -> tuple[str, str] | None:
    noun = aspect.removesuffix("s")
    if len(got) != len(want):
        return counted(len(got), noun), counted(len(want), noun)
    if aspect == "lines":
        lacking = [line for line in want if not any(_same_line(each, line, tolerance) for each in got)]
        spare = [each for each in got if not any(_same_line(each, line, tolerance) for line in want)]
        return _lines_apart((spare or got)[0], lacking[0], tolerance) if lacking else None
    wrong = (Comparer() if aspect == "images" else AnyOrder()).mismatch(got, want, tolerance)
    if not wrong:
        return None
    item = wrong.at(wrong.path[0][1]) if wrong.path else wrong
    yours, expected = show_apart(*(tuple(rows(each)) for each in (item.got, item.want)))
    return f"the {noun} {yours}", f"the {noun} {expected}"


def _same_line(got: Any, want: Any, tolerance: Tolerance) -> bool:
    """The same points, or the same curve through others: a straight line needs only its ends."""
    got, want = _on_common_dates(got, want)
    if equal(got, want, tolerance):
        return True
    theirs, wanted = ([line[:, 0].min(), line[:, 0].max()] for line in (got, want))
    if not (equal(theirs, wanted, tolerance) and _lies_on(got, want, tolerance) and _lies_on(want, got, tolerance)):
        return False
    return _is_straight(want, tolerance) or all(map(_runs_one_way, (got, want)))


def _on_common_dates(got: Any, want: Any) -> tuple[Any, Any]:
    """Any date in a period stands for it, where one of the two lines was drawn through periods."""
    for periods, dates in ((got, want), (want, got)):
        if periods.shape[1] == 3 and len(periods) == len(dates):
            inside = (periods[:, 0] <= dates[:, 0]) & (dates[:, 0] < periods[:, 2])
            moved = np.column_stack([np.where(inside, dates[:, 0], periods[:, 0]), periods[:, 1]])
            return (moved, want[:, :2]) if periods is got else (got[:, :2], moved)
    return got[:, :2], want[:, :2]


def _lies_on(points: Any, line: Any, tolerance: Tolerance) -> bool:
    line = line[np.argsort(line[:, 0], kind="stable")]
    return bool(close(points[:, 1], np.interp(points[:, 0], *line.T), tolerance).all())


def _is_straight(line: Any, tolerance: Tolerance) -> bool:
    return _lies_on(line, line[[line[:, 0].argmin(), line[:, 0].argmax()]], tolerance)


def _runs_one_way(line: Any) -> bool:
    steps = np.diff(line[:, 0])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _lines_apart(got: Any, want: Any, tolerance: Tolerance) -> tuple[str, str]:
    got, want = _on_common_dates(got, want)
    pairs = enumerate(zip(got, want, strict=False))
    position = next((i for i, (one, other) in pairs if not equal(one, other, tolerance)), None)
    if position is None:
        return f"a line through {counted(len(got), 'point')}", f"a line through {counted(len(want), 'point')}"
    yours, expected = show_apart(tuple(got[position].tolist()), tuple(want[position].tolist()))
    return f"a line whose point {position} is {yours}", f"a line whose point {position} is {expected}"
