"""After each cell, redraw the explorers whose functions it has redefined."""

import _thread
import threading
from typing import Protocol

from IPython.core.getipython import get_ipython

PATIENCE = 10.0  # seconds


class Watched(Protocol):
    @property
    def outdated(self) -> bool: ...
    def redraw(self) -> None: ...
    def give_up(self, reason: str) -> None: ...


_watched: dict[str, Watched] = {}


def watch(name: str, view: Watched) -> None:
    """Running an explorer's cell again replaces the view that was watched under its name."""
    _watched[name] = view
    shell = get_ipython()
    if shell and _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(_result: object) -> None:
    for view in [view for view in _watched.values() if view.outdated]:
        # The student ran only a definition, so an endless loop in it must not hold up their kernel.
        alarm = threading.Timer(PATIENCE, _thread.interrupt_main)
        try:
            try:
                alarm.start()
                view.redraw()
            finally:
                alarm.cancel()
        except KeyboardInterrupt:
            view.give_up("Your new code had not finished when it was stopped, so this is still the earlier picture.")
