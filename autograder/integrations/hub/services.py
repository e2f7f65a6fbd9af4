"""What goes into a jupyterhub_config.py. The Hub runs this as root, so it reads nothing from the course."""

import json
import os
import pwd
import socket
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.course.errors import CourseError
from autograder.integrations.hub.site import Site

LOOPBACK = "127.0.0.1"
FORMGRADER_PAGE = "/lab?formgrader=true"


def configure_hub(
    c: Config,
    *,
    course: str | Path,
    course_id: str,
    grader: str,
    staff: Collection[str],
    watch: bool = True,
    python: str | Path = sys.executable,
) -> None:
    """Add formgrader for `staff` only, and the watcher. Both run as the Unix account `grader`, with `python`."""
    try:
        is_root = pwd.getpwnam(grader).pw_uid == 0
    except KeyError:
        raise CourseError(f"configure_hub: there is no Unix account {grader!r}. Make it with useradd.") from None
    if is_root:
        raise CourseError("configure_hub: grader must not be root, since students' files are opened with its rights.")
    if isinstance(staff, str) or not staff:
        raise CourseError(f'configure_hub: staff must be a list of Hub user names, such as ["ada"], not {staff!r}.')
    scripts = Path(python).parent
    shared = {"user": grader, "cwd": str(course)}
    path = {"PATH": f"{scripts}{os.pathsep}{os.defpath}"}
    framing = {"headers": {"Content-Security-Policy": "frame-ancestors 'self'"}}  # Lab shows formgrader in a frame
    formgrader = {
        "name": course_id,
        "url": f"http://{LOOPBACK}:{_free_port()}",
        "command": [str(scripts / "jupyterhub-singleuser"), f"--ServerApp.tornado_settings={json.dumps(framing)}"],
        "environment": path | {"JUPYTERHUB_DEFAULT_URL": FORMGRADER_PAGE},
        "oauth_no_confirm": True,
    }
    watcher = {"name": f"{course_id}-watch", "command": [str(scripts / "autograder"), "watch"], "environment": path}
    c.JupyterHub.services.extend([shared | formgrader, *([shared | watcher] if watch else [])])
    c.JupyterHub.load_roles.append(
        {"name": f"formgrader-{course_id}", "scopes": [f"access:services!service={course_id}"], "users": list(staff)}
    )


def configure_site(c: Config, folder: str) -> None:
    """The whole configuration of a Hub that `autograder hub` made."""
    site = Site.require(Path(folder))
    c.JupyterHub.ip, c.JupyterHub.port = site.ip, site.port
    c.JupyterHub.hub_bind_url = f"http://{LOOPBACK}:{_free_port()}"
    c.ConfigurableHTTPProxy.api_url = f"http://{LOOPBACK}:{_free_port()}"
    c.JupyterHub.pid_file = str(site.pid_file)
    c.JupyterHub.authenticator_class = "pam"
    c.PAMAuthenticator.allowed_groups = {site.group}
    c.JupyterHub.spawner_class = "localprocess"
    c.Spawner.cmd = [str(site.student_python.with_name("jupyterhub-singleuser"))]
    c.Spawner.environment = {"PATH": f"{site.student_python.parent}{os.pathsep}{os.defpath}"}
    c.Spawner.default_url = "/lab"
    c.Spawner.http_timeout = 120  # a whole class starts its servers in the same minute

    def first_page(handler: Any) -> str:
        if handler.current_user and handler.current_user.name in site.staff:
            return f"{handler.base_url}services/{site.course_id}{FORMGRADER_PAGE}"
        return ""  # the usual page

    c.JupyterHub.default_url = first_page
    configure_hub(
        c, course=site.course, course_id=site.course_id, grader=site.grader, staff=site.staff, watch=site.watch
    )


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
