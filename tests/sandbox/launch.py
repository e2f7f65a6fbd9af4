"""Run `autograder` as on another host: `python launch.py [MODE...] -- ARGUMENTS...`.

ordinary      as a user other than root
container     with no user namespaces, as in Docker
half-allowed  with namespaces that can be made and not used, as on Ubuntu 24.04
no-broker     where a seccomp listener is refused
old-kernel    with no Landlock
abi-N         with only what that version of Landlock accepts
"""

import errno
import os
import pwd
import sys
from pathlib import Path

import pyseccomp

import autograder
from autograder.cli import main
from autograder.sandbox.linux import landlock
from autograder.sandbox.linux.calls import libc

REFUSED = {"container": "unshare", "half-allowed": "mount", "no-broker": "seccomp"}
REFUSED |= {"old-kernel": "landlock_create_ruleset"}
RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16, 6: 16}  # how many each version knows


def lower_landlock(version):
    """The judge decides what each fork asks of the kernel, so the real kernel then enforces only this much."""

    def create(rights, scopes, real=landlock.create):
        if rights >> RIGHTS[version] or (scopes and version < 6):
            raise OSError(errno.EINVAL, "Invalid argument")
        return real(rights, scopes)

    landlock.create = create


def open_the_way_to_python():
    """Python or the checkout may lie in root's home. In a private view of the mounts, let others reach them."""
    libc("unshare", 0x20000)
    libc("mount", None, b"/", None, 0x44000, None)
    trees = sorted({Path(sys.base_prefix), Path(sys.prefix), Path(autograder.__file__).parents[1]})
    handles = {tree: os.open(tree, os.O_PATH) for tree in trees}
    for tree in trees:
        closed = [parent for parent in tree.parents if parent.exists() and not parent.stat().st_mode & 1]
        if closed:
            libc("mount", b"tmpfs", bytes(closed[-1]), b"tmpfs", 0, b"mode=755")
        if not tree.exists():
            tree.mkdir(parents=True)
            libc("mount", f"/proc/self/fd/{handles[tree]}".encode(), bytes(tree), None, 0x1000, None)


if __name__ == "__main__":
    split = sys.argv.index("--")
    if "ordinary" in sys.argv[:split] and os.geteuid() == 0:
        open_the_way_to_python()
        nobody = pwd.getpwnam("nobody")
        os.setgroups([])
        os.setgid(nobody.pw_gid)
        os.setuid(nobody.pw_uid)
        os.execv(sys.executable, [sys.executable, *sys.argv])  # until then, its own /proc entry would be root's
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for mode in sys.argv[1:split]:
        if mode in REFUSED:
            rules.add_rule(pyseccomp.ERRNO(errno.EPERM), REFUSED[mode])
        elif mode.startswith("abi-"):
            lower_landlock(int(mode[4:]))
    rules.load()
    sys.argv[1:] = sys.argv[split + 1 :]
    main()
