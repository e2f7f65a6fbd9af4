"""A Jupyter server that has the marking screen and nothing else: its token opens no file, kernel or terminal."""

import secrets
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from autograder.course.course import Course
from autograder.marking.handlers import add_marking

USUAL_PORT = 8877


class _Server(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]

    def load_config_file(self, *arguments: Any, **options: Any) -> None:
        """The user's Jupyter settings are for their notebooks, and may turn the log-in off."""

    def init_signal(self) -> None:
        """Ctrl-C stops it without a question."""

    def write_server_info_file(self) -> None:
        """Other programs would take it for a server that can run notebooks."""


def serve(
    course: Course, assignment: str, ip: str, port: int | None, browser: bool, ready: Callable[[str], None]
) -> None:
    """Until it is interrupted. `ready` is given the address."""
    token, page = secrets.token_hex(24), f"mark/{quote(assignment, safe='')}"
    config = Config({"IdentityProvider": {"token": token}})
    config.ServerApp.update(ip=ip, port=USUAL_PORT if port is None else port, port_retries=50 if port is None else 0)
    nothing = TemporaryDirectory()  # every Jupyter server gives out the files under its root
    config.ServerApp.update(root_dir=nothing.name, default_url=f"/{page}", log_level="WARN")
    config.ServerApp.allow_unauthenticated_access = False
    server = _Server.instance(config=config)
    server.initialize([], find_extensions=False)
    add_marking(server.web_app, "mark", lambda _: Course(course.config, course.directory))

    def announce() -> None:
        ready(f"{server.connection_url}{page}?token={token}")
        if browser:
            server.write_browser_open_files()  # so that the token is in no command line for other users to read
            server.launch_browser()

    server.io_loop.add_callback(announce)
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        pass
    finally:
        server.remove_browser_open_files()
        nothing.cleanup()
