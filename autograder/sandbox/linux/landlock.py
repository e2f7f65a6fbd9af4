"""A Landlock ruleset: the files that a process may open, as an allow-list."""

import os
import stat
import struct
from collections.abc import Iterable

from autograder.sandbox.linux.calls import NO_NEW_PRIVILEGES, libc, prctl

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the same on every architecture

EXECUTE, WRITE_FILE, READ_FILE, LIST = 1, 2, 4, 8
READ = EXECUTE | READ_FILE | LIST
MOVE, TRUNCATE, _DEVICE_IOCTL, _CONNECT = 1 << 13, 1 << 14, 1 << 15, 1 << 16  # each came with a later kernel
_ALWAYS, _MAKE_DEVICES = MOVE - 1, 1 << 6 | 1 << 11
WRITE = READ_FILE | WRITE_FILE | TRUNCATE
EVERYTHING = _ALWAYS & ~_MAKE_DEVICES | MOVE | TRUNCATE | _CONNECT
_FOR_FILES = EXECUTE | WRITE | _DEVICE_IOCTL
_ABSTRACT_SOCKETS, SIGNALS = 1, 2


def create(rights: int, scopes: int) -> int:
    attributes = struct.pack("QQQ", rights, 0, scopes)
    return libc("syscall", _CREATE, attributes, len(attributes), 0)


def supported() -> tuple[int, int]:
    """The rights and scopes that this kernel accepts. Each is tried, since some kernels overstate their version."""

    def accepts(rights: int, scopes: int = 0) -> bool:
        try:
            os.close(create(_ALWAYS | rights, scopes))
        except OSError:
            return False
        return True

    if not accepts(0):
        return 0, 0
    rights = _ALWAYS | sum(right for right in (MOVE, TRUNCATE, _DEVICE_IOCTL, _CONNECT) if accepts(right))
    return rights, sum(scope for scope in (_ABSTRACT_SOCKETS, SIGNALS) if accepts(0, scope))


class Ruleset:
    def __init__(self, rights: int, scopes: int, rules: Iterable[tuple[str, int]]) -> None:
        self._rights = rights
        self._descriptor = create(rights, scopes)
        for path, access in rules:
            self.allow(path, access)

    def allow(self, path: str, access: int) -> None:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:  # not on this machine, or out of the grader's own reach
            return
        try:
            access &= self._rights if stat.S_ISDIR(os.fstat(target).st_mode) else self._rights & _FOR_FILES
            libc("syscall", _ADD_RULE, self._descriptor, 1, struct.pack("=Qi", access, target), 0)
        finally:
            os.close(target)

    def enforce(self) -> None:
        """On the calling thread, and on all that it starts."""
        prctl(NO_NEW_PRIVILEGES, 1)
        libc("syscall", _RESTRICT, self._descriptor, 0)

    def close(self) -> None:
        os.close(self._descriptor)
