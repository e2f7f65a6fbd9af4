"""What code expects of the kernel round a shell: `get_ipython().kernel`, and an event loop in every cell."""

import asyncio
import os
import threading
import warnings
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from IPython.core import async_helpers


class KernelStandIn:
    """A kernel that no front end is connected to."""

    implementation = "ipython"

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.session = SimpleNamespace(session="", send=lambda *_, **__: None)
        self.iopub_socket = None
        self._parent_header: dict[str, Any] = {}

    @property
    def comm_manager(self) -> Any:
        import comm

        return comm.get_comm_manager()

    def get_parent(self, channel: str | None = None) -> dict[str, Any]:
        return self._parent_header

    def do_one_iteration(self) -> None:
        pass


class CellLoop:
    """The loop that `await` uses. Other cells can put tasks on it, as in Jupyter, and still call `asyncio.run`."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._current = asyncio.get_event_loop

    def install(self) -> None:
        running, current = asyncio.get_running_loop, self._current

        def or_ours(find: Any) -> Any:
            def found() -> Any:
                ours = asyncio._get_running_loop() is None and threading.current_thread() is threading.main_thread()
                return self.get() if ours else find()

            return found

        for module in (asyncio, asyncio.events):
            vars(module).update(get_running_loop=or_ours(running), get_event_loop=or_ours(current))
        vars(async_helpers)["get_asyncio_loop"] = self.get
        os.register_at_fork(after_in_child=lambda: setattr(self, "_loop", None))

    def get(self) -> asyncio.AbstractEventLoop:
        """The one that the notebook has made current, if any."""
        with warnings.catch_warnings(), suppress(RuntimeError):
            warnings.simplefilter("ignore")
            self._loop = self._current()
        if self._loop is None or self._loop.is_closed():
            self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        return self._loop

    def turn(self) -> None:
        """Between cells, a kernel's loop gets on with whatever is ready."""
        if self._loop and not self._loop.is_closed() and not self._loop.is_running():
            for _ in range(10):
                self._loop.run_until_complete(asyncio.sleep(0))
