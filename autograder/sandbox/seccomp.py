"""The system calls that a fork may make. Landlock guards opening files; this guards the rest."""

import ctypes
import errno
import os
import socket
import struct
import tempfile

from autograder.sandbox.kernel_calls import prctl

_ALLOWED = """
    access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep clone close close_range
    copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd eventfd2
    execve execveat exit exit_group faccessat faccessat2 fadvise64 fchdir fdatasync flock fork fstat fstatfs fsync
    ftruncate futex get_mempolicy get_robust_list getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups
    getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage
    getsid getsockname getsockopt gettid gettimeofday getuid link linkat lseek lstat madvise mbind membarrier mincore
    mkdir mkdirat mknod mknodat mmap mprotect mremap msync munmap nanosleep newfstatat pause pipe pipe2 poll
    ppoll prctl pread64 preadv pselect6 pwrite64 pwritev read readlink readlinkat readv recvfrom recvmsg rename renameat
    renameat2 restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend
    rt_sigtimedwait sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler
    sched_yield select sendfile sendmsg sendto set_robust_list set_tid_address setitimer setrlimit setsockopt shutdown
    sigaltstack stat statfs statx symlink symlinkat sysinfo time timer_create timer_delete timer_settime times umask
    uname unlink unlinkat vfork wait4 waitid write writev
"""
# Landlock does not cover these. They report success and do nothing, so that `shutil.copy` and the like still work.
# With `setsid` and `setpgid` idle, nothing leaves the process group that is killed at the end.
_IDLE = """
    chmod fchmod fchmodat chown fchown fchownat lchown utime utimes utimensat futimesat
    listxattr llistxattr flistxattr setsid setpgid setpriority
"""
_REFUSED = "socket connect bind listen accept accept4"
_SIGNALS = "kill tkill tgkill"
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# Duplicating, flags, locks and pipe sizes. Not F_SETOWN, which can signal any process.
_FCNTLS = (*range(8), 36, 37, 38, 1030, 1031, 1032)
_PR_SET_SECCOMP, _FILTER_MODE = 22, 2


def build(signals_are_scoped: bool) -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for names, action in (
        (_ALLOWED, seccomp.ALLOW),
        (_IDLE, seccomp.ERRNO(0)),
        (_REFUSED, seccomp.ERRNO(errno.EACCES)),
        (_SIGNALS, seccomp.ALLOW if signals_are_scoped else seccomp.ERRNO(errno.EPERM)),
    ):
        for name in names.split():
            rules.add_rule(action, name)
    for name in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, 0))  # on itself only
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, wanted in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, wanted))
    for command in _FCNTLS:
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in _IOCTLS:
        rules.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, request))
    # A datagram pair could send to any socket file on the machine; a stream pair talks only to itself.
    rules.add_rule(seccomp.ALLOW, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, int(socket.SOCK_STREAM)))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def enforce(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    prctl(_PR_SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program) // 8, ctypes.addressof(instructions)))
