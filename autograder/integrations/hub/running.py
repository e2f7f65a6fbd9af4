"""Start a Hub, and clear away what one that was killed has left running."""

import os
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from autograder.course.errors import CourseError
from autograder.integrations.hub.site import Site
from autograder.integrations.hub.system import tool

_PROXY = "configurable-http-proxy"
_GRACE_SECONDS = 10


def require_stopped(site: Site) -> None:
    if pid := site.running_pid():
        raise CourseError(f"The Hub is running already, as process {pid}. To add students to it, use --no-start.")
    if leftovers(site):  # one of them may have the port, so it is tried once they have gone
        return
    family = socket.AF_INET6 if ":" in site.ip else socket.AF_INET
    try:
        socket.create_server((site.ip, site.port), family=family).close()
    except OSError as error:
        raise CourseError(f"The Hub cannot listen: {error.strerror}. Choose another --ip or --port.") from None


def leftovers(site: Site) -> list[psutil.Process]:
    """The proxy, services and students' servers of a Hub that has died. A new Hub can use none of them."""
    if site.running_pid():
        return []
    return [each for each in psutil.process_iter() if _was_started_by(site, each)]


def _was_started_by(site: Site, process: psutil.Process) -> bool:
    with suppress(psutil.Error, ProcessLookupError):
        command = process.cmdline()[:2]
        if any(Path(word).name == _PROXY for word in command):
            return process.uids().real == 0 and process.cwd() == str(site.private)
        in_our_environment = any(word.startswith(f"{site.folder}/") for word in command)
        # The Hub gives each a session of its own, which tells it from a command that someone has typed.
        leads_session = in_our_environment and os.getsid(process.pid) == process.pid
        return leads_session and "JUPYTERHUB_API_URL" in process.environ()
    return False


def stop_leftovers(site: Site) -> None:
    """Servers are asked first, so that they can close their kernels and terminals."""
    found = everything = leftovers(site)
    for process in found:
        with suppress(psutil.NoSuchProcess):
            everything = [*everything, *process.children(recursive=True)]
            process.terminate()
    psutil.wait_procs(found, _GRACE_SECONDS)
    for process in everything:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(everything, _GRACE_SECONDS)


def search_path(site: Site) -> str:
    folders = [site.staff_python.parent, *(Path(tool(name)).parent for name in (_PROXY, "node"))]
    return os.pathsep.join(dict.fromkeys([*map(str, folders), *os.defpath.split(os.pathsep)]))


def start(site: Site) -> NoReturn:
    """This process becomes the Hub, with none of the caller's environment for students' servers to inherit."""
    environment = {"PATH": search_path(site), "LANG": "C.UTF-8", "HOME": str(site.private)}
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it, and the Hub stops its servers with it
    os.chdir(site.private)
    os.execve(site.staff_python, [str(site.staff_python), "-m", "jupyterhub", "-f", str(site.config_file)], environment)


def stop_when_the_terminal_closes() -> None:
    """For the Hub's own process. JupyterHub would die at once, and leave everything that it started."""
    if signal.getsignal(signal.SIGHUP) != signal.SIG_DFL:  # under nohup it is meant to carry on
        return

    def stop(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell and the kernel each send one
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGHUP, stop)
