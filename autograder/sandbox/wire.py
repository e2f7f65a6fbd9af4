"""Messages between the judge and the sandbox. Whatever comes out of a fork is untrusted, typed and bounded."""

import socket
from typing import Any, Literal

from msgspec import Struct, msgpack

MAX_MESSAGE = 32 * 2**20
STUDENT_LABEL = "<cell"  # how the labels of a student's own cells begin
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


class Preload(Struct, tag=True):
    modules: list[str]


class OpenSlot(Struct, tag=True):
    folder: str
    policy: Policy


class RunCell(Struct, tag=True):
    """Run through the shell, as a kernel would."""

    label: str
    source: str


class RunTest(Struct, tag=True):
    """Run code that the judge compiled, past any hook on the shell."""

    label: str
    source: str
    body: bytes
    last_expression: bytes | None
    ignored_stderr: str = ""


class Call(Struct, tag=True):
    """Call a function on each case or, with no cases, read a variable."""

    name: str
    cases: Any
    stand_ins: list[str] = []  # functions that the judge answers for during these calls


class Request(Struct):
    token: str
    step: RunCell | RunTest | Call


class Stream(Struct, tag="stream", tag_field="output_type"):
    name: Literal["stdout", "stderr"]
    text: str


class Display(Struct, tag="display_data", tag_field="output_type"):
    data: dict[str, str]
    is_result: bool = False


class Error(Struct, tag="error", tag_field="output_type"):
    ename: str
    evalue: str
    traceback: list[str]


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
    outputs: list[Stream | Display | Error] = []
    failure: Failure | None = None
    skipped: list[Failure] = []  # of statements that were passed over, so that the rest of the cell could run
    number: float | None = None  # a test's final value, if that is a number
    seen: list[tuple[int, str, str]] = []  # line, call and result, in a test compiled to record them
    results: list[CallResult] = []
    uses: list[str] = []
    question: tuple[str, list[Any]] | None = None  # a stand-in was called, and waits for its value


def as_text(text: str) -> str:
    """Without lone surrogates, which no file can hold."""
    return text.encode(errors="replace").decode()


def send(channel: socket.socket, message: Any) -> None:
    channel.sendall(frame(msgpack.encode(message)))


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(4) + payload


def receive(channel: socket.socket, kind: Any = Any) -> Any:
    """The next message from a trusted peer. Raises EOFError once the peer has gone."""
    return msgpack.decode(_read(channel, int.from_bytes(_read(channel, 4))), type=kind)


def _read(channel: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := channel.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += chunk
    return data
