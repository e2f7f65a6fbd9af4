"""Finds out what this host allows by trying it in a throwaway process, since no version number tells."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable

from autograder.sandbox.linux import namespaces, seccomp
from autograder.sandbox.linux.calls import NO_NEW_PRIVILEGES, prctl
from autograder.sandbox.processes import start


def has_namespaces(base: str) -> bool:
    """Docker refuses the first step, Ubuntu 24.04 the id maps, and some containers only the new /proc."""
    root = tempfile.mkdtemp(dir=base)

    def move_in() -> None:
        namespaces.unshare()
        if not _succeeds(lambda: namespaces.move_in(root, [os.devnull], {}, [])):
            raise OSError

    try:
        return _succeeds(move_in)
    finally:
        shutil.rmtree(root)


def has_broker(seccomp_call: int) -> bool:
    """A host may have a listener of its own already, or let no process read its child's memory."""

    def listen() -> None:
        child = start(time.sleep, 60)
        try:
            os.close(os.open(f"/proc/{child}/mem", os.O_RDWR))
        finally:
            os.kill(child, 9)
        prctl(NO_NEW_PRIVILEGES, 1)
        seccomp.enforce(seccomp.ALLOW_ALL, seccomp_call)

    return os.uname().machine in ("x86_64", "aarch64") and _succeeds(listen)


def _succeeds(task: Callable[[], None]) -> bool:
    def attempt() -> None:
        try:
            task()
        except OSError:
            return
        os._exit(0)

    return os.waitpid(start(attempt), 0)[1] == 0
