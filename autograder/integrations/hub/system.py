"""Run the machine's own tools."""

import os
import pwd
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from autograder.course.errors import CourseError

_SOURCES = {
    "configurable-http-proxy": "npm install -g configurable-http-proxy",
    "node": "apt install nodejs",
    "setfacl": "apt install acl",
    "useradd": "apt install passwd",
    "uv": "pip install uv",
}


def tool(name: str) -> str:
    folders = [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath), "/usr/sbin", "/usr/local/bin"]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise CourseError(f"{name} is not installed." + (f" Run: {_SOURCES[name]}" if name in _SOURCES else ""))


def require_tools() -> None:
    for name in _SOURCES:
        tool(name)


def require_root() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise CourseError("This needs root on Linux, because it works with Unix accounts. Run it with sudo.")


def run(program: str | Path, *arguments: str | Path, user: str | None = None, text: str = "") -> str:
    """With `text` as its input. As `user`, it has that account's groups and none of our environment."""
    command = [tool(str(program)), *map(str, arguments)]
    options: dict[str, Any] = {}
    if user:
        account = account_of(user)
        if account is None:
            raise CourseError(f"There is no Unix account {user!r}.")
        groups = os.getgrouplist(user, account.pw_gid)
        environment = {"PATH": os.defpath, "HOME": account.pw_dir, "LANG": "C.UTF-8"}
        options = {"user": user, "group": account.pw_gid, "extra_groups": groups, "env": environment}
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd="/", **options)
    if done.returncode:
        raise CourseError(f"`{shlex.join(command)[:200]}` failed: {(done.stderr or done.stdout).strip()[-2000:]}")
    return str(done.stdout)


def account_of(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None
