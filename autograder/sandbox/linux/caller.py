"""The broker's view of a process that is waiting in a system call, and of the files that are that process's own."""

import errno
import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from autograder.sandbox.linux.calls import libc

HERE = -100  # stands for the working folder, in place of a descriptor
_ADD_DESCRIPTOR, _AT_THIS_NUMBER = 0x40182103, 1
LONGEST_PATH = 4096


class NotOwnError(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EPERM, os.strerror(errno.EPERM))


class Caller:
    def __init__(self, listener: int, request: int, pid: int, memory: int) -> None:
        self._listener = listener
        self._request = request
        self.pid = pid
        self._memory = memory

    def read(self, address: int, size: int) -> bytes:
        return os.pread(self._memory, size, address).ljust(size, b"\0")

    def write(self, address: int, content: bytes) -> None:
        os.pwrite(self._memory, content, address)

    def text(self, address: int) -> str:
        return os.fsdecode(self.read(address, LONGEST_PATH).partition(b"\0")[0])

    def path(self, folder: int, address: int) -> str:
        """The absolute form of a path argument or, with none, of the descriptor."""
        if address and not self.text(address):
            raise OSError(errno.ENOENT, "")
        return self.absolute(self.text(address) if address else "", folder)

    def absolute(self, path: str, folder: int = HERE) -> str:
        if not path.startswith("/"):
            start = os.readlink(f"/proc/{self.pid}/{'cwd' if folder == HERE else f'fd/{folder}'}")
            path = f"{start}/{path}" if path else start
        return re.sub(r"^/proc/(self|thread-self)(?=/|$)", f"/proc/{self.pid}", path)

    def flags_of(self, descriptor: int) -> int:
        return self._octal(f"fdinfo/{descriptor}", b"flags")

    def umask(self) -> int:
        return self._octal("status", b"Umask")

    def _octal(self, file: str, name: bytes) -> int:
        with open(f"/proc/{self.pid}/{file}", "rb") as facts:
            return int(facts.read().split(b"\n%s:" % name)[1].split()[0], 8)

    def give(self, descriptor: int, flags: int, in_place_of: int | None = None) -> int:
        """Hand it a copy of a descriptor, and return the number that it has there."""
        how = 0 if in_place_of is None else _AT_THIS_NUMBER
        request = struct.pack("QIIII", self._request, how, descriptor, in_place_of or 0, flags & os.O_CLOEXEC)
        return libc("ioctl", self._listener, _ADD_DESCRIPTOR, request)


class OwnFiles:
    """The folders that a fork may change. `borrowed` are those that stand in for the host's, such as /tmp."""

    def __init__(self, folders: Sequence[str], borrowed: Mapping[str, str], hosts: Sequence[str]) -> None:
        self._folders = folders
        self.borrowed = borrowed
        self.hosts = hosts  # entries of the host's /tmp that stay what they are

    def real(self, path: str, follow: bool) -> str:
        parent, name = os.path.split(self._lent(path).rstrip("/") or "/")
        if follow or name in (".", ".."):
            return self._lent(os.path.realpath(os.path.join(parent, name)))
        return self._lent(os.path.join(os.path.realpath(parent), name))

    def _lent(self, path: str) -> str:
        if not any(_within(path, each) for each in self.hosts):
            for name, own in self.borrowed.items():
                if _within(path, name):
                    return own + path[len(name) :]
        return path

    @contextmanager
    def reach(self, path: str, follow: bool = False) -> Iterator[tuple[int, bytes]]:
        """An open folder of the fork's own, and a name in it, which must be used without following a link.

        The way there is walked one name at a time, so a link that the fork swaps in meanwhile leads nowhere.
        """
        real = self.real(path, follow)
        if not (top := next((each for each in self._folders if _within(real, each)), None)):
            raise NotOwnError
        *between, name = real[len(top) + 1 :].split("/")
        if ".." in (*between, name):
            raise NotOwnError
        folder = os.open(top, os.O_PATH)
        try:
            for step in between:
                folder, above = os.open(step, os.O_PATH | os.O_NOFOLLOW | os.O_DIRECTORY, dir_fd=folder), folder
                os.close(above)
            yield folder, os.fsencode(name or ".")
        finally:
            os.close(folder)

    @contextmanager
    def pinned(self, path: str, follow: bool = True) -> Iterator[str]:
        """A name for one of the fork's own files that nothing can point elsewhere."""
        with self.reach(path, follow) as (folder, name):
            target = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        try:
            yield f"/proc/self/fd/{target}"
        finally:
            os.close(target)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")
