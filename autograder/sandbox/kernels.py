"""Which Python a notebook's kernel is. It needs ipykernel, and nothing of ours."""

import json
import os
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import NamedTuple

# The environment is an allow-list, so that no Hub token or other secret is inherited.
_INHERITED = {"PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE"}
_INHERITED |= {"MPLCONFIGDIR", "XDG_CACHE_HOME", "SHELL", "SYSTEMROOT"}
_INHERITED_PREFIXES = ("LC_", "OPENBLAS_")
_NATIVE = ("", "python3", "python")  # Jupyter gives these names to its own Python, unless they are installed
_PATIENCE = 60  # seconds for a wrapper such as `conda run`
# Run in place of the kernel. A very old Python must be able to parse it.
_DESCRIBE = """
import json, os, sys
here = os.path.dirname(os.path.abspath(__file__))
sys.path = [entry for entry in sys.path if entry and os.path.realpath(entry) != here]
problem = "it is Python %d.%d, and 3.10 or later is needed" % sys.version_info[:2]
if sys.version_info >= (3, 10):
    from importlib.util import find_spec
    problem = "" if find_spec("IPython") else "it has no ipykernel"
environment = dict(os.environ, **({"PYTHONNOUSERSITE": "1"} if sys.flags.no_user_site else {}))
environment["PYTHONPATH"] = os.pathsep.join(p for p in os.getenv("PYTHONPATH", "").split(os.pathsep) if p != here)
mounts = os.path.exists("/proc/self/ns/mnt") and os.readlink("/proc/self/ns/mnt")
with open(os.path.join(here, "found.json"), "w") as file:
    json.dump([sys.executable, environment, sys.path, problem, mounts], file)
"""


class Kernel(NamedTuple):
    python: str
    environment: tuple[tuple[str, str], ...]
    libraries: tuple[str, ...] | None = None  # where it imports from, if it is not our own Python


class Found(NamedTuple):
    kernel: Kernel
    notice: str = ""  # why our own Python stands in for it


def is_inherited(variable: str) -> bool:
    return variable in _INHERITED or variable.startswith(_INHERITED_PREFIXES)


def find(name: str) -> Found:
    """The kernel that Jupyter would start under this name, or else our own Python."""
    from jupyter_core.paths import jupyter_path

    inherited = {k: v for k, v in os.environ.items() if is_inherited(k)}
    folders = (each for top in jupyter_path("kernels") for each in Path(top).glob("*/kernel.json"))
    file = next((each for each in folders if each.parent.name.lower() == (name or "python3").lower()), None)
    try:
        if file:
            return _from_spec(file, inherited)
        problem = "" if name.lower() in _NATIVE else "it is not installed"
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = f"{file} cannot be read: {error}"
    return Found(_kernel(sys.executable, inherited), problem and _notice(name, problem))


def _from_spec(file: Path, inherited: dict[str, str]) -> Found:
    spec = json.loads(file.read_bytes())
    command = [word.replace("{resource_dir}", str(file.parent)) for word in spec["argv"]]
    environment = inherited | {k: Template(v).safe_substitute(os.environ) for k, v in spec.get("env", {}).items()}
    ours = ("python", "python3", f"python3.{sys.version_info.minor}")
    beside_ours = Path(command[0]).parent == Path(sys.executable).parent and Path(command[0]).name in ours
    if command[0] in ours or beside_ours:
        return Found(_kernel(sys.executable, environment))
    try:
        return Found(_describe(tuple(command), tuple(environment.items())))
    except _UnusableError as problem:
        return Found(_kernel(sys.executable, inherited), _notice(file.parent.name, str(problem)))


class _UnusableError(Exception):
    pass


@lru_cache(maxsize=32)
def _describe(command: tuple[str, ...], environment: tuple[tuple[str, str], ...]) -> Kernel:
    """Start it as Jupyter would, through any wrapper, with a stand-in for ipykernel that says where it is."""
    with tempfile.TemporaryDirectory() as name:
        folder, given = Path(name).resolve(), dict(environment)
        (script := folder / "ipykernel_launcher.py").write_text(_DESCRIBE)
        (folder / "ipykernel.py").write_text(_DESCRIBE)
        given["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), given.get("PYTHONPATH")]))
        words = [*command[: command.index("-m")], str(script)] if "-m" in command else list(command)
        try:
            with open(folder / "log", "w") as log:
                subprocess.run(
                    words, env=given, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=_PATIENCE
                )
            python, found, libraries, problem, mounts = json.loads((folder / "found.json").read_bytes())
        except (OSError, ValueError, subprocess.TimeoutExpired):
            raise _UnusableError(f"{command[0]} does not start a Python") from None
    if mounts and mounts != os.readlink("/proc/self/ns/mnt"):
        problem = "it runs in a container"
    if problem:
        raise _UnusableError(problem)
    found = {key: value for key, value in found.items() if value and key not in ("PWD", "OLDPWD", "_")}
    return _kernel(python, found)._replace(libraries=tuple(libraries))


def _kernel(python: str, environment: dict[str, str]) -> Kernel:
    """`!python` and `!pip` mean the kernel's own."""
    beside = os.path.dirname(python)
    others = [folder for folder in environment.get("PATH", os.defpath).split(os.pathsep) if folder != beside]
    return Kernel(python, tuple(sorted((environment | {"PATH": os.pathsep.join([beside, *others])}).items())))


def _notice(name: str, problem: str) -> str:
    return (
        f"The notebook's kernel, {name!r}, was not used: {problem}. It was graded in {sys.executable}, "
        "which may have other packages."
    )
