"""Messages between the judge and the sandbox. Whatever comes out of a fork is untrusted, typed and bounded."""

import os
import socket
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING or find_spec("msgspec"):
    from msgspec import Struct
    from msgspec.msgpack import decode as decode
    from msgspec.msgpack import encode as encode
else:  # a notebook's own kernel
    from autograder.sandbox.packing import Struct, decode, encode

MAX_MESSAGE = 32 * 2**20
MOST_PARCELS = 64  # figures that one run may send undrawn. It draws any more itself
STUDENT_LABEL = "<cell"  # how the labels of a student's own cells begin
GIVEN_LABEL = "<given"
RECORDER = "_autograder_saw"
# Something harmless that the sandbox or the host denied. The phrases are fixed, so a fork can hide nothing in one.
Refusal = Literal[
    "",
    "the network",
    "a local socket",
    "shared memory",
    "a rename between folders",
    "signalling its own child",
    "a file outside",
    "an environment variable",
    "a feature of the system",
]


class Limits(Struct, frozen=True):
    memory_mb: int = 2048
    disk_mb: int = 512
    processes: int = 64
    output_lines: int = 1000


class Policy(Struct, frozen=True):
    """What a fork may touch."""

    limits: Limits = Limits()
    secret: tuple[str, ...] = ()  # never readable, even below a readable folder
    readable: tuple[str, ...] = ()
    confined: bool = True
    kernel: str = ""  # the name of the kernelspec whose Python it runs in


class Installation(Struct):
    """Where a kernel's Python lives."""

    executable: str
    prefixes: list[str]
    libraries: list[str]


class Host(Struct):
    """What this machine was found to support."""

    rights: int  # Landlock's, as a mask
    scopes: int
    namespaces: bool
    broker: bool


class Plan(Struct):
    """How a policy is enforced on a host."""

    host: Host
    rules: list[tuple[str, int]]  # paths, with Landlock's rights
    shown: list[str]  # the host's files and folders that exist for a fork with namespaces
    links: dict[str, str]  # the symbolic links that lead to them
    in_shared: list[str]  # the entries of the host's /tmp that hold some of them
    filter: bytes
    numbers: dict[str, int]  # of system calls


class Survey(Struct, tag=True):
    seccomp_call: int


class Preload(Struct, tag=True):
    modules: list[str]


class OpenSlot(Struct, tag=True):
    folder: str
    limits: Limits
    plan: Plan | None


class Start(Struct):
    """Asks a supervisor for a fork, or to run a shared set-up itself."""

    modules: list[str]
    students_files: list[str]
    set_up_seconds: float | None = None  # the most that a set-up may take, by the clock


class RunCell(Struct, tag=True):
    """Run through the shell, as a kernel would."""

    label: str
    source: str
    meant: dict[str, str] = {}  # names that the student has taken over, each with an expression for what it was
    draws: bool = True  # False where nobody will read its figures and tables
    sends_figures: bool = False  # as `Undrawn` outputs


class RunTest(Struct, tag=True):
    """Run an instructor's test, past any hook on the shell."""

    label: str
    source: str
    python: str  # with its magics spelled out
    ignored_stderr: str = ""
    meant: dict[str, str] = {}
    recording: bool = False  # report the values of its expressions
    draws: bool = True
    sends_figures: bool = False


class Call(Struct, tag=True):
    """Try an answer. `cases` is what `trials.prepared` takes."""

    name: str
    cases: Any
    stand_ins: dict[str, dict[bytes, bytes]] = {}  # the judge answers for these functions; each has its sealed answers


class Draw(Struct, tag=True):
    """Display the figure that another fork sent undrawn."""

    parcel: bytes


class Search(Struct, tag=True):
    """Put a request to the search for counterexamples and fixes."""

    request: str  # JSON


Step = RunCell | RunTest | Call | Draw | Search


class Request(Struct):
    token: str
    step: Step


class Stream(Struct, tag="stream", tag_field="output_type"):
    name: Literal["stdout", "stderr"]
    text: str


class Display(Struct, tag="display_data", tag_field="output_type"):
    data: dict[str, str]
    is_result: bool = False


class Undrawn(Struct, tag="undrawn", tag_field="output_type"):
    """A figure's display, which still lacks its picture."""

    display: Display
    parcel: bytes


class Error(Struct, tag="error", tag_field="output_type"):
    ename: str
    evalue: str
    traceback: list[str]


Output = Stream | Display | Undrawn | Error


class Failure(Struct):
    type: str
    message: str
    frames: list[tuple[str, int]] = []  # the cell's label and the line, outermost first
    exhausted: Literal["memory", "disk"] | None = None
    refused: Refusal = ""
    paths: list[str] = []  # files that the error names, from which `Fork.ask` may set `refused`


class CallResult(Struct, array_like=True):
    value: Any
    error: str | None
    message: str
    line: str
    printed: bool
    changed_input: bool
    refused: Refusal = ""
    paths: list[str] = []


class Reply(Struct):
    token: str
    outputs: list[Output] = []
    failure: Failure | None = None
    skipped: list[Failure] = []  # of statements that were passed over, so that the rest of the cell could run
    refused: Refusal = ""  # even if no error came of it
    number: float | None = None  # a test's final value, if that is a number
    seen: list[tuple[int, str, str]] = []  # a statement's line, an expression and its value, in a recorded test
    results: list[CallResult] = []
    uses: list[str] = []
    found: str = ""  # JSON, from the search
    question: tuple[str, bytes] | None = None  # a stand-in was called with these arguments, and waits for its value


def as_text(text: str) -> str:
    """Without lone surrogates, which no file can hold."""
    return text.encode(errors="replace").decode()


def send(channel: socket.socket, message: Any) -> None:
    channel.sendall(frame(encode(message)))


def send_with_channel(control: socket.socket, message: Any) -> socket.socket:
    """Our end of a new channel. The peer takes the other with `receive_socket`, after the message."""
    ours, theirs = socket.socketpair()
    with theirs:
        send(control, message)
        socket.send_fds(control, [b"."], [theirs.fileno()])
    return ours


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(4, "big") + payload


def receive(channel: socket.socket, kind: Any = Any) -> Any:
    """The next message from a trusted peer. Raises EOFError once the peer has gone."""
    return decode(_read(channel, int.from_bytes(_read(channel, 4), "big")), type=kind)


def receive_socket(channel: socket.socket) -> socket.socket:
    descriptors = socket.recv_fds(channel, 1, 1)[1]
    if not descriptors:
        raise EOFError
    os.set_inheritable(descriptors[0], False)
    return socket.socket(fileno=descriptors[0])


def _read(channel: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := channel.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += chunk
    return data
