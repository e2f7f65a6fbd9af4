"""Answers the system calls that are safe on a fork's own files and processes, where the kernel cannot tell those apart.

It runs in the fork's supervisor, and seccomp holds each call until it has answered. It always sets modes and times.
On an older or stricter host it also supplies /tmp, /dev/shm, /proc, Unix sockets, renames and signals.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Sequence
from contextlib import suppress

from autograder.sandbox.linux.caller import HERE, LONGEST_PATH, Caller, NotOwnError, OwnFiles
from autograder.sandbox.linux.calls import libc
from autograder.sandbox.linux.file_calls import NEWER, FileCalls
from autograder.sandbox.linux.landlock import Ruleset
from autograder.sandbox.processes import descendants, group_of
from autograder.sandbox.wire import Plan

_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_ON_THIS_CORE, _LET_IT_RUN = 1, 1
_NEVER_LEFT_TO_LANDLOCK = ("fchmodat", "utimensat", "truncate", "bind", "connect")
_LOOKS = ("openat", "newfstatat", "statx", "faccessat", "readlinkat", "mkdirat", "unlinkat")  # a folder, then a path
_BLANK = bytes(LONGEST_PATH)


class Broker:
    def __init__(self, listener: int, plan: Plan, own: OwnFiles, ruleset: Ruleset) -> None:
        self.listener = listener
        self.has_read = False  # then this process may hold what the fork knew, and must not be forked again
        self._numbers = plan.numbers
        self._names = {number: name for name, number in plan.numbers.items()}
        self._own = own
        self._ruleset = ruleset
        self._request = ctypes.create_string_buffer(80)
        self._path = bytearray(LONGEST_PATH)
        self._ours = tuple(os.fsencode(name) for name in (*own.borrowed, "/proc/"))
        self._hosts = tuple(os.fsencode(f"{name}/") for name in own.hosts)
        self._borrowed = [os.stat(name) for name in own.borrowed if os.path.isdir(name)]
        with suppress(OSError):  # from Linux 6.6
            libc("ioctl", listener, _SET_FLAGS, _ON_THIS_CORE)

    def answer(self) -> None:
        with suppress(OSError):  # the caller has gone
            libc("ioctl", self.listener, _RECEIVE, self._request)
            request, pid, _, number, _, _, *words = struct.unpack("QIIiIQ6q", self._request)
            ctypes.memset(self._request, 0, 80)
            try:
                result = self._decide(request, pid, self._names[number], words)
                response = (result or 0, 0, _LET_IT_RUN if result is None else 0)
            except Exception as error:  # the arguments may be any nonsense
                response = (0, -(getattr(error, "errno", None) or errno.EINVAL), 0)
            libc("ioctl", self.listener, _SEND, struct.pack("QqiI", request, *response))

    def _decide(self, request: int, pid: int, name: str, words: Sequence[int]) -> int | None:
        """The call's result, or None to let the kernel carry it out."""
        if name in ("setsid", "setpgid"):  # held here only so that they stop once the fork is being cleared away
            return None
        if name in ("kill", "tkill", "tgkill"):
            if not _may_signal(ctypes.c_int(words[0]).value):
                raise NotOwnError
            return None
        words = [HERE if word == HERE & 0xFFFFFFFF else word for word in words]
        if name in NEWER:
            name, *words = NEWER[name](*words)
        try:
            memory = os.open(f"/proc/{pid}/mem", os.O_RDWR)
        except PermissionError:
            return _not_own(name)
        try:
            if name in _LOOKS and not self._may_be_borrowed(pid, memory, *words[:2]):
                return None
            self.has_read = True
            caller = Caller(self.listener, request, pid, memory)
            calls = FileCalls(caller, self._own, self._numbers, self._ruleset, _is_own)
            return int(getattr(calls, name)(*words) or 0)
        except NotOwnError:
            return _not_own(name)
        finally:
            os.close(memory)

    def _may_be_borrowed(self, pid: int, memory: int, folder: int, address: int) -> bool:
        """Nearly every path is plainly not. This finds that out without keeping a copy of it."""
        try:
            os.preadv(memory, [self._path], address)
            if self._path.startswith(b"/"):
                return self._path.startswith(self._ours) and not self._path.startswith(self._hosts)
            start = os.stat(f"/proc/{pid}/cwd") if folder == HERE else None
            return start is not None and any(os.path.samestat(start, each) for each in self._borrowed)
        except OSError:
            return False
        finally:
            self._path[:] = _BLANK


def _not_own(name: str) -> int | None:
    if name in _NEVER_LEFT_TO_LANDLOCK:
        raise NotOwnError
    return None


def _is_own(pid: int) -> bool:
    """Whether this process or thread is the fork, or was started by it."""
    return any(each == pid or os.path.exists(f"/proc/{each}/task/{pid}") for each in descendants(os.getpid()))


def _may_signal(target: int) -> bool:
    if target == -1:
        return False
    groups = map(group_of, descendants(os.getpid()))
    own = -target in groups if target < 0 else target == 0 or _is_own(target)
    if not own:
        os.kill(target, 0)  # one that has ended is reported as gone, and not as forbidden
    return own
