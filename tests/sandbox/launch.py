"""Run a command as someone else would: `python launch.py [ordinary] [container] [old-kernel] -- COMMAND...`."""

import errno
import os
import pwd
import sys
from pathlib import Path

import pyseccomp

import autograder
from autograder.sandbox.kernel_calls import libc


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
    refused = {"container": "unshare", "old-kernel": "landlock_create_ruleset"}
    for mode in refused.keys() & sys.argv[:split]:
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), refused[mode])
        rules.load()
    os.execv(sys.argv[split + 1], sys.argv[split + 1 :])
