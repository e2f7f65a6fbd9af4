"""A small machine for one slot: its own root folder, /tmp, /proc, process numbers and loopback.

The slot's folder becomes the root, and the host's readable folders are mounted into it. Nothing else of the host is
there, its socket files least of all, so a fork may use sockets freely.
"""

import os
import socket
import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.linux.calls import libc
from autograder.sandbox.scratch import SHARED

_NEW_USER, _NEW_MOUNTS, _NEW_NETWORK, _NEW_IPC, _NEW_PIDS = 0x10000000, 0x20000, 0x40000000, 0x8000000, 0x20000000
_BIND_TREE, _PRIVATE_TREE, _HARMLESS, _DETACH = 0x5000, 0x44000, 0xE, 2
_SET_INTERFACE, _UP = 0x8914, 0x41
_ASIDE = "/graded/host"  # a readable folder in the host's /tmp is mounted here, since all of the fork's own is writable
_LINKS = {"/dev/fd": "/proc/self/fd", "/var/tmp": "/tmp"}
_LINKS |= {f"/dev/{name}": f"/proc/self/fd/{number}" for number, name in enumerate(("stdin", "stdout", "stderr"))}


def unshare() -> None:
    """The caller's next child is process 1 of the new machine."""
    user, group = os.geteuid(), os.getegid()
    libc("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_NETWORK | _NEW_IPC | _NEW_PIDS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def host_sockets() -> list[str]:
    """The socket files that this machine's services listen on."""
    with suppress(OSError):
        rows = [line.split(None, 7) for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()]
        return [os.path.realpath(path) for path in {row[7] for row in rows if len(row) == 8 and row[7][0] == "/"}]
    return []


def move_in(root: str, shown: Sequence[str], links: Mapping[str, str], sockets: Iterable[str]) -> None:
    libc("mount", None, b"/", None, _PRIVATE_TREE, None)
    _bind(root, root)
    for folder in ("etc", "proc"):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    Path(root, "etc/hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n::1 localhost\n")
    for path in shown:
        _make_parent(place := root + _placed(path))
        os.makedirs(place, exist_ok=True) if os.path.isdir(path) else Path(place).touch()
    for path, target in {**links, **_LINKS}.items():
        _make_parent(place := root + _placed(path))
        with suppress(FileExistsError):
            os.symlink(target, place)
    for path in shown:  # only now, so that nothing above was made inside a folder of the host's
        with suppress(OSError):  # out of the grader's own reach
            _bind(path, root + _placed(path))
    for path in sockets:
        with suppress(OSError):  # most are in no folder that is shown
            _bind(os.devnull, root + _placed(path))
    libc("mount", b"proc", os.fsencode(f"{root}/proc"), b"proc", _HARMLESS, None)
    os.chdir(root)
    libc("pivot_root", b".", b".")
    libc("umount2", b".", _DETACH)
    os.chdir("/")
    with socket.socket() as any_socket:
        libc("ioctl", any_socket.fileno(), _SET_INTERFACE, struct.pack("16sH22x", b"lo", _UP))


def reset(paths: Iterable[str]) -> None:
    """Before each fork: link the readable folders into its empty /tmp, and give it the same process number."""
    for path in paths:
        with suppress(FileExistsError):
            os.symlink(_ASIDE + path, path)
    with suppress(OSError), open("/proc/sys/kernel/ns_last_pid", "wb", buffering=0) as last:
        last.write(b"1")


def traffic() -> bytes:
    """Changes once the loopback has been used."""
    with open("/proc/net/dev", "rb", buffering=0) as counters:
        return counters.read()


def _placed(path: str) -> str:
    return _ASIDE + path if path.startswith(tuple(f"{folder}/" for folder in SHARED)) else path


def _make_parent(path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)


def _bind(source: str, target: str) -> None:
    libc("mount", os.fsencode(source), os.fsencode(target), None, _BIND_TREE, None)
