"""Digests of files' contents. A file's size and times only ever spare reading it again."""

import hashlib
import os
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.course.files import combined_digest, write_whole
from autograder.sandbox.wire import as_text

_NOT_DATA = ("__pycache__", ".ipynb_checkpoints", ".git")
_SETTLED_NS = 2 * 10**9  # a file changed more recently could change again within one tick of its disk's clock

_Seen = dict[bytes, tuple[int, int, int, int, bytes]]  # by path: the size, two times, the inode and the digest


class Digests:
    def __init__(self, cache: Path, mode: int) -> None:
        self._cache, self._mode = cache, mode
        self._earlier: _Seen = {}
        self._seen: _Seen = {}
        with suppress(OSError, msgspec.DecodeError):
            self._earlier = msgspec.msgpack.decode(cache.read_bytes(), type=_Seen)

    def save(self, complete: bool = True) -> None:
        """`complete` says that files which were not asked about can be forgotten."""
        seen = self._seen if complete else self._earlier | self._seen
        if seen != self._earlier:
            with suppress(OSError):  # without it the next run is slower, and no different
                self._cache.parent.mkdir(exist_ok=True)
                write_whole(self._cache, msgspec.msgpack.encode(seen), self._mode)

    def of_work(self, folder: Path, listing: Mapping[str, os.stat_result], most_bytes: int) -> str:
        """Nothing outside the folder is read, and nothing at all of one that is too large to grade."""
        files = {}
        for name, info in listing.items():
            if stat.S_ISLNK(info.st_mode):
                if not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve()):
                    return "a link out"
                info = (folder / name).stat() if (folder / name).exists() else info
            if stat.S_ISREG(info.st_mode):
                files[name] = info
        if sum(info.st_size for info in files.values()) > most_bytes:
            return "too large"
        return combined_digest({as_text(name): self._file(f"{folder}/{name}", info) for name, info in files.items()})

    def of_tree(self, top: Path, suffix: str = "") -> str:
        """A file, or every file under a folder, by way of any links. Caches and history are left out."""
        digests, pending, visited = {}, [""], set()
        while pending:
            name = pending.pop()
            with suppress(OSError):  # graded code cannot read it either
                info = os.stat(path := f"{top}{name}")
                if stat.S_ISDIR(info.st_mode) and (info.st_dev, info.st_ino) not in visited:
                    visited.add((info.st_dev, info.st_ino))
                    pending += [f"{name}/{each}" for each in sorted(os.listdir(path)) if each not in _NOT_DATA]
                elif stat.S_ISREG(info.st_mode) and path.endswith(suffix):
                    digests[name] = self._file(path, info)
        return combined_digest(digests)

    def _file(self, path: str, info: os.stat_result) -> bytes:
        key, stamp = os.fsencode(path), (info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino)
        if (known := self._earlier.get(key)) and known[:4] == stamp:
            self._seen[key] = known
            return known[4]
        settled = abs(time.time_ns() - info.st_ctime_ns) > _SETTLED_NS
        try:
            with open(path, "rb", buffering=0) as file:
                digest = hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return b"unreadable"
        if settled:
            self._seen[key] = (*stamp, digest)
        return digest
