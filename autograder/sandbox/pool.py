"""Starts the warm process and hands out confined forks of it, to any number of threads."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.sandbox import scratch, wire
from autograder.sandbox.fork import Fork, SandboxError
from autograder.sandbox.watchdog import Watchdog

# The environment is an allow-list, so that no Hub token or other secret is inherited.
_INHERITED = ("PATH", "HOME", "LANG", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "MPLCONFIGDIR", "XDG_CACHE_HOME")
_INHERITED_PREFIXES = ("LC_", "OPENBLAS_")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS")
_LEAST_FREE = 2**20


@dataclass
class _Slot:
    control: socket.socket
    folder: Path


@dataclass
class Ending:
    """Filled in once the fork is gone."""

    keep_files: bool = False
    status: int = 0
    files: Mapping[str, bytes] | None = None


class Sandbox:
    def __init__(self) -> None:
        self._base = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._lock = threading.Lock()
        self._idle: defaultdict[wire.Policy, list[_Slot]] = defaultdict(list)
        self._preloaded: set[str] = set()
        self._control, theirs = socket.socketpair()
        environment = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith(_INHERITED_PREFIXES)}
        environment |= dict.fromkeys(_ONE_THREAD, "1") | {"NBGRADER_EXECUTION": "autograde", "PYTHONHASHSEED": "0"}
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment.get("PATH", os.defpath)])
        with theirs:
            program = "from autograder.sandbox.warm import start; start()"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", program, str(theirs.fileno()), str(self._base)],
                pass_fds=[theirs.fileno()],
                env=environment,
                cwd=self._base,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # it must outlive a killed judge, to clear up
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def preload(self, modules: Iterable[str]) -> None:
        """Import these in the warm process, without waiting for it."""
        with self._lock:
            if new := [module for module in modules if module not in self._preloaded]:
                self._preloaded.update(new)
                wire.send(self._control, wire.Preload(new))

    @contextmanager
    def fork(
        self,
        policy: wire.Policy,
        files: Mapping[str, bytes],
        ending: Ending,
        modules: Iterable[str] = (),
        students_files: Iterable[str] = (),
    ) -> Iterator[Fork]:
        """A fresh fork in a folder that holds `files`. On exit it is gone, with everything that it started."""
        with self._slot(policy) as slot:
            scratch.fill(slot.folder / "work", files)
            ours, theirs = socket.socketpair()
            with ours:
                with theirs:
                    wire.send(slot.control, (list(modules), list(students_files)))
                    socket.send_fds(slot.control, [b"."], [theirs.fileno()])
                pid = wire.receive(ours, int)
                given = sum(map(len, files.values()))
                yield Fork(ours, pid, Watchdog(pid, slot.folder, policy.limits, given, len(files) + 2), policy.secret)
                wire.send(slot.control, None)
                ending.status = wire.receive(slot.control, int)
            if ending.keep_files:
                ending.files = scratch.snapshot(slot.folder / "work")
            for name in ("work", "tmp"):
                scratch.empty(slot.folder / name)

    def has_room(self) -> bool:
        return shutil.disk_usage(self._base).free > _LEAST_FREE

    @contextmanager
    def _slot(self, policy: wire.Policy) -> Iterator[_Slot]:
        slot = None
        try:
            with self._lock:
                slot = self._idle[policy].pop() if self._idle[policy] else self._open_slot(policy)
            yield slot
            self._idle[policy].append(slot)
            slot = None
        except (EOFError, ConnectionError) as error:
            raise SandboxError("the sandbox process ended unexpectedly") from error
        finally:
            if slot:
                slot.control.close()

    def _open_slot(self, policy: wire.Policy) -> _Slot:
        folder = Path(tempfile.mkdtemp(dir=self._base))
        for name in ("work", "tmp"):
            (folder / name).mkdir()
        ours, theirs = socket.socketpair()
        with theirs:
            wire.send(self._control, wire.OpenSlot(str(folder), policy))
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        return _Slot(ours, folder)

    def close(self) -> None:
        for slots in self._idle.values():
            for slot in slots:
                slot.control.close()
        self._control.close()
        if not self._idle:  # never used, and perhaps still importing
            self._process.kill()
        self._process.wait()
        shutil.rmtree(self._base, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
