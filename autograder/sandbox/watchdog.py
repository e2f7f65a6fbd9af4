"""Measures a fork and everything that it started, from outside."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox.scratch import entries
from autograder.sandbox.wire import Limits

_LEAST_FILE = 32 * 1024  # what each file counts for, so that a flood of empty ones ends too
_WAITING_FOR_MACHINE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Watchdog:
    def __init__(self, group: int, folder: Path, limits: Limits, given_bytes: int, given_files: int) -> None:
        self._group = group
        self._folder = folder
        self._limits = limits
        self._disk = limits.disk_mb * 2**20 + given_bytes + given_files * _LEAST_FILE
        self.start_step()

    def start_step(self) -> None:
        self.seconds = 0.0
        self._clock = time.monotonic()
        self._cpu: float | None = None

    def seconds_used(self) -> float:
        """Time spent computing or asleep. Time spent waiting for a free core is not the student's."""
        cpu, runnable = 0.0, False
        for process in self._members():
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                runnable = runnable or any(status in _WAITING_FOR_MACHINE for status in _statuses(process))
        now = time.monotonic()
        if self._cpu is not None:
            self.seconds += min(now - self._clock, max(cpu - self._cpu, 0)) if runnable else now - self._clock
        self._clock, self._cpu = now, cpu
        return self.seconds

    def excess(self) -> str | None:
        """The limit that the fork is past, if any."""
        members = self._members()
        if len(members) > self._limits.processes:
            return "processes"
        if len(members) > 1 and sum(map(_private_memory, members)) > self._limits.memory_mb * 2**20:
            return "memory"  # one process alone is held by its resource limit
        used = sum(map(_deleted_but_open, members))
        for _, info in entries(self._folder):
            used += max(info.st_size, _LEAST_FILE)
            if used > self._disk:
                break
        return "disk" if used > self._disk else None

    def _members(self) -> list[psutil.Process]:
        members = []
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self._group:
                    members.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
        return members


def _statuses(process: psutil.Process) -> list[str]:
    if psutil.LINUX and process.num_threads() > 1:
        return [psutil.Process(thread.id).status() for thread in process.threads()]
    return [process.status()]


def _private_memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().uss
    return 0


def _deleted_but_open(process: psutil.Process) -> int:
    size = 0
    with suppress(OSError):
        for descriptor in os.scandir(f"/proc/{process.pid}/fd"):
            info = descriptor.stat()
            size += info.st_size if info.st_nlink == 0 else 0
    return size
