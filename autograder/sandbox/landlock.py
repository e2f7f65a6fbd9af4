"""A Landlock ruleset: the files that a process may open, as an allow-list."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.kernel_calls import libc

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the same on every architecture

EXECUTE, WRITE_FILE, READ_FILE, LIST = 1, 2, 4, 8
READ = EXECUTE | READ_FILE | LIST
_TRUNCATE, _DEVICE_IOCTL, _MAKE_DEVICES = 1 << 14, 1 << 15, 1 << 6 | 1 << 11
WRITE = READ_FILE | WRITE_FILE | _TRUNCATE
EVERYTHING = (1 << 15) - 1 & ~_MAKE_DEVICES
_FOR_FILES = EXECUTE | WRITE | _DEVICE_IOCTL
SIGNALS_SINCE = 6


def abi() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return libc("syscall", _CREATE, None, 0, 1)
    except OSError:
        return 0


class Ruleset:
    def __init__(self, rules: Iterable[tuple[Path, int]]) -> None:
        version = abi()
        self._handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
        tcp, scopes = (3 if version >= 4 else 0), (3 if version >= SIGNALS_SINCE else 0)
        attributes = struct.pack("QQQ", self._handled, tcp, scopes)
        self._descriptor = libc("syscall", _CREATE, attributes, len(attributes), 0)
        for path, access in rules:
            self.allow(path, access)

    def allow(self, path: Path, access: int) -> None:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:  # not on this machine, or out of the grader's own reach
            return
        access &= self._handled if path.is_dir() else self._handled & _FOR_FILES
        libc("syscall", _ADD_RULE, self._descriptor, 1, struct.pack("=Qi", access, target), 0)
        os.close(target)

    def enforce(self) -> None:
        libc("syscall", _RESTRICT, self._descriptor, 0)

    def close(self) -> None:
        os.close(self._descriptor)
