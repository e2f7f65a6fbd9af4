"""The system calls that a fork may make. Landlock guards opening files; this guards the rest.

The judge builds the filter, since a notebook's kernel has no libseccomp. A call that is safe on a fork's own files or
processes, and not on others, is passed to the broker.
"""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from contextlib import suppress
from typing import Any

from autograder.sandbox.linux import landlock
from autograder.sandbox.linux.calls import libc, prctl
from autograder.sandbox.wire import Host

_ALLOWED = """
    accept accept4 alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close close_range
    copy_file_range dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd
    eventfd2 execve execveat exit exit_group fadvise64 fchdir fdatasync flock fork fstat fstatfs fsync ftruncate futex
    get_mempolicy get_robust_list getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups getitimer
    getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid
    getsockname getsockopt gettid gettimeofday getuid listen lseek madvise mbind membarrier memfd_create mincore mknod
    mknodat mlock mmap mprotect mremap msync munlock munmap nanosleep pause pipe pipe2 poll ppoll prctl pread64 preadv
    preadv2 pselect6 pwrite64 pwritev pwritev2 read readahead readv recvfrom recvmmsg recvmsg restart_syscall rseq
    rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_get_priority_max
    sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler sched_yield select sendfile sendmmsg
    sendmsg sendto set_mempolicy set_robust_list set_tid_address setgid setitimer setresgid setresuid setrlimit
    setsockopt setuid shutdown sigaltstack signalfd4 splice sync_file_range sysinfo tee time timer_create timer_delete
    timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime times umask uname vfork wait4 waitid
    write writev
"""
# These report success and do nothing, so that `shutil.copy` and the like still work.
_IDLE = """
    chown fchown fchownat lchown utime utimes futimesat listxattr llistxattr flistxattr setpriority sched_setscheduler
    sync syncfs
"""
_UNSUPPORTED = "getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr removexattr fremovexattr fallocate"
_MODES = "chmod fchmod fchmodat utimensat"  # Landlock does not cover these
_MOVES = "rename renameat renameat2 link linkat"
_PATHS = """
    access creat faccessat faccessat2 lstat mkdir mkdirat readlink readlinkat rmdir stat statfs symlink symlinkat
    unlink unlinkat
"""
_SIGNALS, _GROUPS, _ADDRESSES = "kill tkill tgkill", "setsid setpgid", "bind connect"
_BY_FLAGS = "open openat newfstatat statx"
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# Duplicating, flags, locks, pipe sizes and seals. Not F_SETOWN, which can signal any process.
_FCNTLS = (*range(8), 36, 37, 38, 1030, 1031, 1032, 1033, 1034)
_NEW_NAMESPACES, _EMPTY_PATH = 0x7E020000, 0x1000
_PR_SET_SECCOMP, _FILTER_MODE = 22, 2
_SET_FILTER, _NEW_LISTENER, _UNINTERRUPTED = 1, 8, 32
ALLOW_ALL = struct.pack("HBBI", 6, 0, 0, 0x7FFF0000)


def numbers() -> dict[str, int]:
    """This machine's numbers for the calls that the broker meets or makes."""
    import pyseccomp

    names = " ".join([_MODES, _MOVES, _PATHS, _SIGNALS, _GROUPS, _ADDRESSES, _BY_FLAGS, "truncate seccomp"]).split()
    return {name: number for name in names if (number := pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)) >= 0}


def build(host: Host) -> bytes:
    import pyseccomp as seccomp

    allow, idle, deny = seccomp.ALLOW, seccomp.ERRNO(0), seccomp.ERRNO(errno.EPERM)

    def brokered(otherwise: int) -> int:
        return int(seccomp.NOTIFY if host.broker else otherwise)

    paths = allow if host.namespaces else brokered(allow)
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for names, action in (
        (_ALLOWED, allow),
        (_IDLE, idle),
        (_UNSUPPORTED, seccomp.ERRNO(errno.ENOTSUP)),
        (_MODES, brokered(idle)),
        ("truncate", brokered(allow if host.rights & landlock.TRUNCATE else deny)),
        (_PATHS, paths),
        (_MOVES, paths if host.rights & landlock.MOVE else brokered(allow)),
        (_SIGNALS, allow if host.scopes & landlock.SIGNALS else brokered(allow if host.namespaces else deny)),
        (_GROUPS, allow if host.namespaces else brokered(idle)),
        (_ADDRESSES, allow if host.namespaces else brokered(deny)),
    ):
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # or else it is newer than libseccomp
                rules.add_rule(action, name)
    _add_by_argument(rules, paths)
    _add_sockets(rules, host.namespaces)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _add_by_argument(rules: Any, paths: int) -> None:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACES, 0))
    for name in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(ALLOW, name, Arg(0, EQ, 0))  # on itself only
    rules.add_rule(ERRNO(0), "sched_setaffinity", Arg(0, NE, 0))
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, wanted in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            rules.add_rule(paths, name, Arg(flags, MASKED_EQ, mask, wanted))
    for name, flags in (("newfstatat", 3), ("statx", 2)):
        rules.add_rule(paths, name, Arg(flags, MASKED_EQ, _EMPTY_PATH, 0))
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, _EMPTY_PATH, _EMPTY_PATH))
    for command in _FCNTLS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in _IOCTLS:
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))


def _add_sockets(rules: Any, own_network: bool) -> None:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    # A Unix datagram socket could send to any socket file on the machine; a stream talks only to its peer.
    unix = [Arg(0, EQ, int(socket.AF_UNIX))] + [Arg(1, MASKED_EQ, 0xF, int(socket.SOCK_STREAM))] * (not own_network)
    rules.add_rule(ALLOW, "socket", *unix)
    rules.add_rule(ALLOW, "socketpair", *unix)
    if own_network:  # to list its interfaces; with no capabilities it can change nothing
        rules.add_rule(ALLOW, "socket", Arg(0, EQ, int(socket.AF_NETLINK)), Arg(2, EQ, socket.NETLINK_ROUTE))
    for family in (socket.AF_INET, socket.AF_INET6):
        rules.add_rule(ALLOW if own_network else ERRNO(errno.ENETUNREACH), "socket", Arg(0, EQ, int(family)))


def enforce(program: bytes, call: int | None) -> int | None:
    """Given the number of the `seccomp` call, return the descriptor that the broker listens on."""
    instructions = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    if call is None:
        prctl(_PR_SET_SECCOMP, _FILTER_MODE, described)
        return None
    with suppress(OSError):  # from Linux 5.19
        return libc("syscall", call, _SET_FILTER, _NEW_LISTENER | _UNINTERRUPTED, described)
    return libc("syscall", call, _SET_FILTER, _NEW_LISTENER, described)
