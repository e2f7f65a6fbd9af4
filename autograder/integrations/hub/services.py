"""What goes into a jupyterhub_config.py. The Hub runs this as root, so it reads nothing from the course."""

import hashlib
import json
import os
import pwd
import re
import socket
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.course.errors import CourseError
from autograder.integrations.hub.running import stop_when_the_terminal_closes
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
    access = f"access:services!service={course_id}"
    # Course List lists a formgrader only if it can call it. The rest is for nbgrader's JupyterHubAuthPlugin, which
    # adds students to the course's group, and asks the Hub for the grader's groups and for its services.
    own_scopes = [
        access,
        f"admin:groups!group=nbgrader-{course_id}",
        f"read:users:groups!user={grader}",
        f"list:services!service={course_id}",
        f"read:services!service={course_id}",
    ]
    c.JupyterHub.load_roles.extend(
        [
            {"name": _role_name("formgrader", course_id), "scopes": [access], "users": list(staff)},
            {"name": _role_name("course-service", course_id), "scopes": own_scopes, "services": [course_id]},
        ]
    )


def _role_name(kind: str, course_id: str) -> str:
    """JupyterHub allows few characters in one. A digest keeps apart the courses whose ids differ only in others."""
    if re.fullmatch(r"[a-z0-9_.~-]*[a-z0-9]", course_id):
        return f"{kind}-{course_id}"
    digest = hashlib.sha256(course_id.encode()).hexdigest()[:8]
    return f"{kind}-{re.sub(r'[^a-z0-9]+', '-', course_id.lower())}-{digest}"


def configure_site(c: Config, folder: str) -> None:
    """The whole configuration of a Hub that `autograder hub` made."""
    site = Site.require(Path(folder))
    stop_when_the_terminal_closes()
    c.JupyterHub.ip, c.JupyterHub.port = site.ip, site.port
    c.JupyterHub.hub_bind_url = f"http://{LOOPBACK}:{_free_port()}"
    c.ConfigurableHTTPProxy.api_url = f"http://{LOOPBACK}:{_free_port()}"
    c.JupyterHub.pid_file = str(site.pid_file)
    c.JupyterHub.authenticator_class = "autograder.integrations.hub.log_in.RosterAuthenticator"
    c.RosterAuthenticator.folder = folder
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
