"""The warm process. It imports libraries and forks; it never sees a submission, a reference or a secret.

It forks one supervisor for each slot. A supervisor forks one confined runner at a time, and clears up after it.
"""

import gc
import os
import resource
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

from autograder.sandbox import wire
from autograder.sandbox.confine import Confinement, resource_limits
from autograder.sandbox.kernel_calls import prctl
from autograder.sandbox.own_modules import forget_hidden
from autograder.sandbox.runner import Runner
from autograder.sandbox.scratch import empty
from autograder.sandbox.shell import OUTPUTS, STDERR, STDOUT, Shell, create_shell

_DIE_WITH_PARENT, _ADOPT_ORPHANS = 1, 36
_FIRST_PLOT = """
import matplotlib.pyplot as plt
for _ in range(3):  # Python specialises code that has run a few times, and a fork would copy each page to do so
    plt.plot([0, 1], label="a"), plt.scatter([0], [1]), plt.hist([0, 1]), plt.title("b"), plt.xlabel("c"), plt.legend()
    plt.show()
"""
_asked_for: set[str] = set()


def main(control: socket.socket, base: Path) -> None:
    shell = create_shell(str(base))
    _rehearse(shell, "import numpy.random\ndef f(x):\n    return x\nf(1.5)", "print(1)\n1 / 0")
    with suppress(EOFError, ConnectionError):
        while True:
            message = wire.receive(control, wire.Preload | wire.OpenSlot)
            if isinstance(message, wire.Preload):
                _preload(shell, message.modules)
                continue
            with _receive_socket(control) as slot:
                _fork(_supervise, shell, control, slot, message)
    _reap()
    empty(base)
    base.rmdir()


def _preload(shell: Shell, modules: Iterable[str]) -> None:
    had_pyplot = "matplotlib.pyplot" in sys.modules
    with redirect_stdout(STDOUT), redirect_stderr(STDERR):
        for module in modules:
            _asked_for.add(module)
            with suppress(Exception, SystemExit):  # the notebook's own import will report it
                import_module(module)
        if not had_pyplot and "matplotlib.pyplot" in sys.modules:
            shell.enable_matplotlib()
            _rehearse(shell, _FIRST_PLOT)
    gc.freeze()  # a collection in a fork would otherwise copy every page that it visits


def _rehearse(shell: Shell, *sources: str) -> None:
    """Do once what every fork would otherwise do for the first time."""
    with redirect_stdout(STDOUT), redirect_stderr(STDERR):
        for source in sources:
            shell.run_labelled("<rehearsal>", source)
    shell.reset(new_session=True)


def _supervise(shell: Shell, control: socket.socket, slot: socket.socket, opening: wire.OpenSlot) -> None:
    control.close()
    work, temporary = Path(opening.folder, "work"), Path(opening.folder, "tmp")
    confinement = Confinement(opening.policy, work, temporary) if opening.policy.confined else None
    OUTPUTS.most_lines = opening.policy.limits.output_lines
    if sys.platform == "linux":
        prctl(_ADOPT_ORPHANS, 1)
    limits = resource_limits(opening.policy.limits)

    def run(channel: socket.socket, modules: list[str], students_files: list[str]) -> None:
        os.setpgid(0, 0)
        if sys.platform == "linux":
            prctl(_DIE_WITH_PARENT, signal.SIGKILL)
        os.chdir(work)
        os.environ.update(HOME=str(temporary), TMPDIR=str(temporary))
        tempfile.tempdir = None
        shell.db = type(shell.db)(temporary / ".ipython")  # `%cd` and `%store` write to it
        # As in a kernel: after the standard library, before installed packages.
        sys.path.insert(next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), 0), str(work))
        forget_hidden(modules, students_files)
        for kind, size in limits.items():
            resource.setrlimit(kind, (size, size))
        if confinement:
            confinement.enter()
        slot.detach()
        os.dup2(1, 2)
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, 1024)
        sys.stdout, sys.stderr = STDOUT, STDERR
        wire.send(channel, os.getpid())
        Runner(shell, channel, {str(work / name) for name in students_files}).serve()

    with suppress(EOFError, ConnectionError):
        while True:
            modules, students_files = wire.receive(slot)
            if not _asked_for.issuperset(modules):
                _preload(shell, modules)
                limits = resource_limits(opening.policy.limits)
            if confinement:
                confinement.before_fork()
            with _receive_socket(slot) as channel:
                pid = _fork(run, channel, modules, students_files)
            try:
                wire.receive(slot)
            finally:  # also when the judge has died
                os.kill(pid, signal.SIGKILL)
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
                _reap()
            wire.send(slot, status)


def _receive_socket(channel: socket.socket) -> socket.socket:
    descriptors = socket.recv_fds(channel, 1, 1)[1]
    if not descriptors:
        raise EOFError
    os.set_inheritable(descriptors[0], False)
    return socket.socket(fileno=descriptors[0])


def _fork(task: Callable[..., None], *arguments: object) -> int:
    with warnings.catch_warnings(action="ignore"):
        pid = os.fork()
    if pid:
        return pid
    try:
        task(*arguments)
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _reap() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def start() -> None:
    control, base = socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2])
    sys.argv = [""]
    main(control, base)
    os._exit(0)
