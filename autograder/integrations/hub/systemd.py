"""The unit that has systemd run a Hub: from boot, with no terminal, and again if it dies."""

from pathlib import Path

from autograder.integrations.hub.running import search_path
from autograder.integrations.hub.site import Site
from autograder.integrations.hub.system import run

_ENABLED = Path("/etc/systemd/system")
_UNIT = """\
# `autograder hub` writes this file. To change it, use `systemctl edit`.
[Unit]
Description=JupyterHub for {course_id}
Wants=network-online.target
After=network-online.target remote-fs.target

[Service]
Environment={path}
ExecStart={command} hub start --folder {folder}
Restart=on-failure
RestartSec=5
# The Hub stops its own servers, and one student's kernel running out of memory is no reason to stop the rest.
KillMode=mixed
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=multi-user.target
"""


def write_unit(site: Site) -> None:
    text = _UNIT.format(
        course_id=site.course_id,
        path=_quoted(f"PATH={search_path(site)}"),
        command=_quoted(str(site.staff_python.with_name("autograder"))),
        folder=_quoted(site.folder.replace("$", "$$")),
    )
    site.unit_file.write_text(text)


def is_enabled(site: Site) -> bool:
    return (_ENABLED / site.unit_file.name).resolve() == site.unit_file


def disable(site: Site) -> None:
    run("systemctl", "disable", site.unit_file.name)


def _quoted(word: str) -> str:
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%"))
