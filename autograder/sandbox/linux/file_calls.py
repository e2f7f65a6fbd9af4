"""Calls on files, made by the broker for a fork. Each raises NotOwnError unless the files are the fork's own."""

import ctypes
import os
import re
import socket
import struct
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from autograder.sandbox.linux.caller import HERE, Caller, OwnFiles
from autograder.sandbox.linux.calls import libc
from autograder.sandbox.linux.landlock import Ruleset

_NO_FOLLOW, _FOLLOW, _A_FOLDER = 0x100, 0x400, 0x200
_ABOUT_A_PROCESS = r"/proc/(\d+)(/task(/\d+)?)?(/(stat|statm|status|cmdline|comm|cgroup|limits|\w*maps\w*|mount\w+))?"
# Older calls, in terms of the ones that replaced them.
NEWER: dict[str, Callable[..., tuple[Any, ...]]] = {
    "open": lambda path, flags, mode, *_: ("openat", HERE, path, flags, mode),
    "creat": lambda path, mode, *_: ("openat", HERE, path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, mode),
    "stat": lambda path, out, *_: ("newfstatat", HERE, path, out, 0),
    "lstat": lambda path, out, *_: ("newfstatat", HERE, path, out, _NO_FOLLOW),
    "access": lambda path, mode, *_: ("faccessat", HERE, path, mode),
    "faccessat2": lambda folder, path, mode, *_: ("faccessat", folder, path, mode),
    "mkdir": lambda path, mode, *_: ("mkdirat", HERE, path, mode),
    "rmdir": lambda path, *_: ("unlinkat", HERE, path, _A_FOLDER),
    "unlink": lambda path, *_: ("unlinkat", HERE, path, 0),
    "rename": lambda old, new, *_: ("renameat2", HERE, old, HERE, new, 0),
    "renameat": lambda *arguments: ("renameat2", *arguments[:4], 0),
    "link": lambda old, new, *_: ("linkat", HERE, old, HERE, new, 0),
    "symlink": lambda target, path, *_: ("symlinkat", target, HERE, path),
    "readlink": lambda path, out, size, *_: ("readlinkat", HERE, path, out, size),
    "chmod": lambda path, mode, *_: ("fchmodat", HERE, path, mode),
    "fchmod": lambda descriptor, mode, *_: ("fchmodat", descriptor, 0, mode),
}


class FileCalls:
    """One method for each system call, with its name and its arguments."""

    def __init__(
        self, caller: Caller, own: OwnFiles, numbers: Mapping[str, int], ruleset: Ruleset, is_own: Callable[[int], bool]
    ) -> None:
        self._caller = caller
        self._own = own
        self._numbers = numbers
        self._ruleset = ruleset
        self._is_own_process = is_own

    def _reach(self, folder: int, path: int, follow: bool = False) -> Any:
        return self._own.reach(self._caller.path(folder, path), follow)

    def _pinned(self, folder: int, path: int, follow: bool = True) -> Any:
        return self._own.pinned(self._caller.path(folder, path), follow)

    def _call(self, name: str, *arguments: Any) -> int:
        return libc("syscall", self._numbers[name], *arguments)

    def openat(self, folder: int, path: int, flags: int, mode: int, *_: int) -> int:
        named = self._caller.path(folder, path)
        if (about := re.fullmatch(_ABOUT_A_PROCESS, named)) and not flags & os.O_ACCMODE:
            if not self._is_own_process(int(about[1])):
                raise FileNotFoundError(2, "")
            opened = os.open(named, os.O_RDONLY)
        else:
            with self._own.reach(named, not flags & (os.O_NOFOLLOW | os.O_EXCL)) as (parent, name):
                os.umask(self._caller.umask())
                safely = flags & ~os.O_PATH | os.O_NOFOLLOW | os.O_NONBLOCK  # a pipe must not hold the broker up
                opened = os.open(name, safely, mode & 0o777, dir_fd=parent)
        try:
            os.set_blocking(opened, not flags & os.O_NONBLOCK)
            return self._caller.give(opened, flags)
        finally:
            os.close(opened)

    def newfstatat(self, folder: int, path: int, out: int, flags: int, *_: int) -> None:
        facts = ctypes.create_string_buffer(256)
        with self._reach(folder, path, not flags & _NO_FOLLOW) as place:
            self._call("newfstatat", *place, facts, _NO_FOLLOW)
        self._caller.write(out, facts.raw[: 144 if os.uname().machine == "x86_64" else 128])

    def statx(self, folder: int, path: int, flags: int, mask: int, out: int, *_: int) -> None:
        facts = ctypes.create_string_buffer(256)
        with self._reach(folder, path, not flags & _NO_FOLLOW) as place:
            self._call("statx", *place, _NO_FOLLOW, mask, facts)
        self._caller.write(out, facts.raw)

    def statfs(self, path: int, out: int, *_: int) -> None:
        facts = ctypes.create_string_buffer(120)
        with self._pinned(HERE, path) as file:
            self._call("statfs", file.encode(), facts)
        self._caller.write(out, facts.raw)

    def faccessat(self, folder: int, path: int, mode: int, *_: int) -> None:
        with self._pinned(folder, path) as file:
            self._call("faccessat", HERE, file.encode(), mode)

    def readlinkat(self, folder: int, path: int, out: int, size: int, *_: int) -> int:
        with self._reach(folder, path) as (parent, name):
            target = os.readlink(name, dir_fd=parent)[:size]
        self._caller.write(out, target)
        return len(target)

    def mkdirat(self, folder: int, path: int, mode: int, *_: int) -> None:
        with self._reach(folder, path) as place:
            os.umask(self._caller.umask())
            self._call("mkdirat", *place, mode & 0o1777)

    def unlinkat(self, folder: int, path: int, flags: int, *_: int) -> None:
        with self._reach(folder, path) as place:
            self._call("unlinkat", *place, flags)

    def symlinkat(self, target: int, folder: int, path: int, *_: int) -> None:
        with self._reach(folder, path) as place:
            self._call("symlinkat", os.fsencode(self._caller.text(target)), *place)

    def renameat2(self, old_folder: int, old: int, new_folder: int, new: int, flags: int, *_: int) -> None:
        with self._reach(old_folder, old) as source, self._reach(new_folder, new) as target:
            self._call("renameat2", *source, *target, flags & 3)

    def linkat(self, old_folder: int, old: int, new_folder: int, new: int, flags: int, *_: int) -> None:
        with self._reach(old_folder, old, bool(flags & _FOLLOW)) as source, self._reach(new_folder, new) as target:
            self._call("linkat", *source, *target, 0)

    def fchmodat(self, folder: int, path: int, mode: int, *_: int) -> None:
        with _unless_nameless(path), self._pinned(folder, path) as file:
            os.chmod(file, mode & 0o1777)

    def utimensat(self, folder: int, path: int, times: int, flags: int, *_: int) -> None:
        with _unless_nameless(path), self._reach(folder, path, not flags & _NO_FOLLOW) as place:
            self._call("utimensat", *place, self._caller.read(times, 32) if times else None, _NO_FOLLOW)

    def truncate(self, path: int, size: int, *_: int) -> None:
        with self._pinned(HERE, path) as file:
            os.truncate(file, size)

    def bind(self, descriptor: int, address: int, size: int, *_: int) -> None:
        """A socket keeps the name that it was bound by, so that is left whole, and a confined thread does the work."""
        path = self._socket_file(address, size)
        with self._own.reach(path), socket.socket(socket.AF_UNIX) as new:
            with ThreadPoolExecutor(1, initializer=self._ruleset.enforce) as confined:
                confined.submit(new.bind, self._own.real(path, follow=False)).result()
            self._replace(descriptor, new)

    def connect(self, descriptor: int, address: int, size: int, *_: int) -> None:
        with self._own.pinned(self._socket_file(address, size)) as file, socket.socket(socket.AF_UNIX) as new:
            new.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 2, 0))  # if the queue is full
            new.connect(file)
            new.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 0))
            self._replace(descriptor, new)

    def _socket_file(self, address: int, size: int) -> str:
        name = os.fsdecode(self._caller.read(address, min(size, 110))[2:].partition(b"\0")[0])
        return self._caller.absolute(name or "/")  # an abstract name is the host's, like `/`

    def _replace(self, descriptor: int, new: socket.socket) -> None:
        flags = self._caller.flags_of(descriptor)
        new.setblocking(not flags & os.O_NONBLOCK)
        self._caller.give(new.fileno(), flags, in_place_of=descriptor)


def _unless_nameless(path: int) -> AbstractContextManager[None]:
    """A call on a descriptor may concern a file that has been deleted, or a pipe. It then does nothing."""
    return nullcontext() if path else suppress(OSError)
