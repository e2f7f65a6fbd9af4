"""Starting, finding and ending processes."""

import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress

_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def start(task: Callable[..., object], *arguments: object) -> int:
    """Run a task in a fork of this process, which never returns to the caller."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a library's idle threads are no danger here
        pid = os.fork()
    if pid:
        return pid
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        task(*arguments)
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def descendants(pid: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        import psutil

        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    found = [pid]
    for parent in found:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{parent}/task"):
                with suppress(OSError), open(f"/proc/{parent}/task/{thread}/children", "rb", buffering=0) as children:
                    found += map(int, children.read().split())
    return found[1:]


def group_of(pid: int) -> int | None:
    with suppress(OSError):
        return os.getpgid(pid)
    return None


def end(pid: int) -> int:
    """Kill this child, which leads a session, and every other process below the caller. Returns its exit code."""
    _kill(pid)
    _kill(-pid)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for each in descendants(os.getpid()):  # by group, which a process cannot outrun by forking
                    group = group_of(each)
                    _kill(-group if group and group != os.getpgrp() else each)
                time.sleep(0.001)
    return status


def _kill(target: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, signal.SIGKILL)
