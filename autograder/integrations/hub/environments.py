"""Two environments on the system's Python: the students', without our package, and the staff's, closed to them."""

import hashlib
import json
import platform
import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

from autograder.course.errors import CourseError
from autograder.integrations.hub.site import Site
from autograder.integrations.hub.system import run

PACKAGE = Path(__file__).resolve().parents[2]
STAFF_SERVER_EXTENSIONS = ["nbgrader.server_extensions.formgrader", "nbgrader.server_extensions.course_list"]
STAFF_LAB_EXTENSIONS = [f"@jupyter/nbgrader:{name}" for name in ("formgrader", "create-assignment", "course-list")]
_FOR_STUDENTS = ["jupyterhub", "jupyterlab", "nbgrader", "numpy", "matplotlib", "ipywidgets"]
_NEWS = "@jupyterlab/apputils-extension:announcements"
_DISTRIBUTION = "nbgrader-autograder"
_COMPILE = "import compileall as c, re, sys; c.compile_dir(sys.argv[1], quiet=2, workers=0, rx=re.compile('/tests/'))"
_PASSWD = """\
#!/bin/sh
# Formgrader's terminal runs as the grader, so the system's passwd would act on that account and not on yours.
login=$1
[ -n "$login" ] || { printf 'Your log-in: '; read -r login; }
exec su --command /usr/bin/passwd -- "$login"
"""


def python_version(python: str) -> tuple[str, ...]:
    version = tuple(run(python, "-c", "import sys; print(*sys.version_info[:2])").split())
    if tuple(map(int, version)) < (3, 11):
        raise CourseError(f"{python} is Python {'.'.join(version)}. Name 3.11 or later with --python.")
    return version


def are_current(site: Site) -> bool:
    stamp = site.private / "environments.sha256"
    return stamp.exists() and stamp.read_text() == _digest(site)


def build(site: Site) -> None:
    students = _install(site, site.student_python, _FOR_STUDENTS, 0o755)
    required = [line for line in metadata.requires(_DISTRIBUTION) or [] if "extra ==" not in line]
    staff = _install(site, site.staff_python, ["jupyterhub", *required], 0o750)
    shutil.chown(site.staff_python.parents[1], group=site.grader)
    if (staff / PACKAGE.name).resolve() != PACKAGE:  # a copy of the code that is running, wherever that came from
        shutil.rmtree(staff / PACKAGE.name, ignore_errors=True)
        shutil.copytree(PACKAGE, staff / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
        run("chmod", "-R", "u=rwX,go=rX", staff / PACKAGE.name)
    commands = {"autograder": f"#!{site.staff_python}\nfrom autograder.cli import main\n\nmain()\n", "passwd": _PASSWD}
    for name, script in commands.items():
        site.staff_python.with_name(name).write_text(script)
        site.staff_python.with_name(name).chmod(0o755)
    # Nobody who runs these can write bytecode to them, and without it every start takes twice as long.
    for packages in (students, staff):
        run(site.staff_python, "-c", _COMPILE, packages)

    _configure(site.staff_python, [], [])
    _configure(site.student_python, STAFF_SERVER_EXTENSIONS, STAFF_LAB_EXTENSIONS)
    (site.student_python.parents[1] / "etc/jupyter/nbgrader_config.py").write_text(
        f"c = get_config()\nc.CourseDirectory.course_id = {site.course_id!r}\nc.Exchange.root = {site.exchange!r}\n"
    )
    (site.private / "environments.sha256").write_text(_digest(site))


def _install(site: Site, python: Path, requirements: list[str], mode: int) -> Path:
    """At the versions installed here, where the two Pythons allow, so that the Hub grades as this command does."""
    folder = python.parents[1]
    folder.mkdir(mode, exist_ok=True)
    if not python.exists():
        run("uv", "venv", "--no-project", "--python", site.python, folder)
    same_python = python_version(site.python) == platform.python_version_tuple()[:2]
    pinned = [*_FOR_STUDENTS, "scipy", "pandas", "statsmodels"] if same_python else ["nbgrader"]
    pins = {each.name: each.version for each in metadata.distributions() if each.name in pinned}
    constraints = site.private / "constraints.txt"
    constraints.write_text("".join(f"{name}=={version}\n" for name, version in pins.items()))
    run("uv", "pip", "install", "--python", python, "--constraint", constraints, "--", *requirements, *site.packages)
    for lock in folder.glob(".lock"):  # uv leaves it writable by everyone
        lock.chmod(0o600)
    return next(folder.glob("lib/python*/site-packages"))


def _configure(python: Path, server_extensions: list[str], lab_extensions: list[str]) -> None:
    """With these extensions turned off."""
    folder = python.parents[1] / "etc/jupyter"
    (folder / "labconfig").mkdir(exist_ok=True)
    terminal = {"shell_command": ["/bin/bash"]}  # a log-in shell would drop the environment from PATH
    server: dict[str, Any] = {"ServerApp": {"jpserver_extensions": dict.fromkeys(server_extensions, False)}}
    server["ServerApp"]["terminado_settings"] = terminal
    (folder / "jupyter_server_config.json").write_text(json.dumps(server))
    lab = {"disabledExtensions": dict.fromkeys([*lab_extensions, _NEWS], True)}
    (folder / "labconfig/page_config.json").write_text(json.dumps(lab))


def _digest(site: Site) -> str:
    digest = hashlib.sha256(ascii((site.packages, site.exchange)).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def references() -> Path:
    """Where the references are, outside the Hub: the running package, or the whole checkout that it is in."""
    return PACKAGE if PACKAGE.parent.name.endswith("-packages") else PACKAGE.parent
