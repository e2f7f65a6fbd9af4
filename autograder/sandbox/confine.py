"""What a fork may read and write, and the steps that make it so. None of them needs root."""

import os
import resource
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox import landlock, seccomp
from autograder.sandbox.kernel_calls import libc, prctl
from autograder.sandbox.wire import Limits, Policy

_PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM = """
    /usr /bin /sbin /lib /lib64 /var/cache/fontconfig /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
    /dev/urandom /dev/random /dev/zero /etc/alternatives /etc/fonts /etc/group /etc/ld.so.cache /etc/localtime
    /etc/matplotlibrc /etc/mime.types /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/ssl/certs /etc/timezone
"""
_NEW_USER, _NEW_MOUNTS, _NEW_NETWORK, _NEW_IPC = 0x10000000, 0x20000, 0x40000000, 0x8000000
_FORKS_PER_RULESET = 200
_BIND, _PRIVATE_TREE = 0x1000, 0x44000
_NO_NEW_PRIVILEGES, _CAPABILITIES_V3 = 38, 0x20080522


def obstacle() -> str | None:
    """Why this machine cannot confine code, if it cannot."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    if not landlock.abi():
        return "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock enabled)"
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return "libseccomp is not installed"
    return None


class Confinement:
    """Prepared once for a slot, and entered by each of its forks."""

    def __init__(self, policy: Policy, work: Path, temporary: Path) -> None:
        _enter_namespaces(temporary)
        self._rules = [*_readable(policy, work.parents[1]), (Path(os.devnull), landlock.WRITE)]
        self._rules += [(work, landlock.EVERYTHING), (temporary, landlock.EVERYTHING)]
        self._ruleset = landlock.Ruleset(self._rules)
        self._forks = 0
        self._filter = seccomp.build(signals_are_scoped=landlock.abi() >= landlock.SIGNALS_SINCE)

    def before_fork(self) -> None:
        """Each fork adds a rule for its own /proc entry, so now and then the ruleset is made afresh."""
        self._forks += 1
        if self._forks % _FORKS_PER_RULESET == 0:
            self._ruleset.close()
            self._ruleset = landlock.Ruleset(self._rules)

    def enter(self) -> None:
        self._ruleset.allow(Path("/proc/self"), landlock.READ)
        prctl(_NO_NEW_PRIVILEGES, 1)
        libc("capset", struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))
        self._ruleset.enforce()
        seccomp.enforce(self._filter)


def resource_limits(limits: Limits) -> dict[int, int]:
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * 2**20,
        resource.RLIMIT_NOFILE: 1024,
    }
    if sys.platform == "linux":
        wanted[resource.RLIMIT_DATA] = psutil.Process().memory_info().data + limits.memory_mb * 2**20
    ceilings = {kind: resource.getrlimit(kind)[1] for kind in wanted}
    return {kind: size if ceilings[kind] < 0 else min(size, ceilings[kind]) for kind, size in wanted.items()}


def _enter_namespaces(temporary: Path) -> None:
    """Where the system allows: no network at all, and a /dev/shm of its own, which `multiprocessing` needs."""
    user, group = os.geteuid(), os.getegid()
    with suppress(OSError):
        libc("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_NETWORK | _NEW_IPC)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        libc("mount", None, b"/", None, _PRIVATE_TREE, None)
        libc("mount", bytes(temporary), b"/dev/shm", None, _BIND, None)


def _readable(policy: Policy, all_scratch: Path) -> Iterator[tuple[Path, int]]:
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)}
    secret = {Path(path).resolve() for path in policy.secret} | {_PACKAGE, all_scratch.resolve()}
    for prefix in prefixes | {Path("/usr"), Path("/usr/local")}:
        # Jupyter's and the Hub's configuration, other courses' exchange, and other installed copies of this package.
        secret |= {prefix / "etc", prefix / "src", prefix / "share/nbgrader"}
        secret |= {copy.resolve() for copy in prefix.glob(f"lib/python3*/*-packages/{_PACKAGE.name}")}
    libraries = {Path(entry).resolve() for entry in sys.path if entry}
    if _PACKAGE.parent.name not in ("site-packages", "dist-packages"):
        secret.add(_PACKAGE.parent)  # a checkout, with the source notebooks and the tests
    # Python itself may live inside a course or a checkout; other folders there stay secret.
    roots = prefixes - secret | {Path(path).resolve() for path in policy.readable} - secret | {_PACKAGE / "student"}
    roots |= {path for path in libraries if any(path.is_relative_to(prefix / "lib") for prefix in prefixes)}
    for path in libraries | {Path(path).resolve() for path in _SYSTEM.split()}:
        if not any(path.is_relative_to(hidden) for hidden in secret):
            roots.add(path)
    for root in roots:
        yield from _all_but(root, secret, libraries)


def _all_but(path: Path, secret: set[Path], libraries: set[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock has no exceptions, so a folder with a secret below it is allowed one entry at a time."""
    if path in secret:
        return
    if not any(hidden.is_relative_to(path) for hidden in secret):
        yield path, landlock.READ
        return
    if path in libraries:
        yield path, landlock.LIST  # importing lists the folder
    with suppress(OSError):
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _all_but(entry, secret, libraries)
