"""An explorer's frames: its pictures, the same in words, and notes on the student's functions."""

import threading
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl

from ..calls import Sink
from ..checking import fails_check
from .edges import mark_edges
from .model import Explorer
from .picture import STYLE, Picture, panel_width
from .yours import Yours

# A kernel may serve sliders from another thread than cells, and Matplotlib's settings belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()


class Frame(NamedTuple):
    pictures: list[bytes]  # a PNG for each panel
    caption: str
    notes: list[str]


class Canvas:
    def __init__(self, explorer: Explorer, namespace: dict[str, Any]) -> None:
        self.yours = Yours(namespace)
        self.width = panel_width(len(explorer.panels))
        self._explorer, self._namespace = explorer, namespace
        with _ONE_AT_A_TIME, mpl.rc_context(STYLE):
            self._pictures = [Picture(panel, self.width) for panel in explorer.panels]
        self.axes = [picture.ax for picture in self._pictures]

    def frame(self, **settings: Any) -> Frame:
        with _ONE_AT_A_TIME, mpl.rc_context(STYLE), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.yours.start_frame()
            try:
                return self._frame(self.yours, settings)
            except Exception:
                # If the drawing itself is at fault, this raises again.
                frame = self._frame(Yours({}), settings)
                failure = "Your results could not be drawn with these settings, so they are left out."
                return frame._replace(notes=[failure, *map(_doubt, self._failing(self.yours))])

    def _frame(self, yours: Yours, settings: dict[str, Any]) -> Frame:
        for picture in self._pictures:
            picture.clear()
        with redirect_stdout(Sink()), redirect_stderr(Sink()):
            caption = self._explorer.draw(yours, *self.axes, **settings)
        beyond = " ".join(filter(None, map(mark_edges, self.axes)))
        if failing := self._failing(yours):
            self._pictures[0].warn(f"✗ not yet right: {failing[0]}" + (" and more" if failing[1:] else ""))
        notes = [*dict.fromkeys(yours.notes.values()), *map(_doubt, failing)]
        pictures = [picture.png() for picture in self._pictures]
        return Frame(pictures, f"{caption}\n{beyond}" if beyond else caption, notes)

    def _failing(self, yours: Yours) -> list[str]:
        """Some mistakes show only on inputs that no picture holds, and must not pass for right all the same."""
        drawn = sorted(yours.called - yours.notes.keys())
        return [name for name in drawn if yours.remember((_doubt, name), partial(fails_check, name, self._namespace))]


def _doubt(name: str) -> str:
    return f"Your `{name}` is not yet right, however it looks here: `check({name})` shows a case that it gets wrong."
