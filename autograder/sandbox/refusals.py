"""Tells an error that the sandbox or the host caused from one that the student's code did.

The fork reads the error and names the files in it. The judge, which can see this machine and knows the course's
secrets, then decides in `Reach` whether one of those files was harmless and out of reach.
"""

import linecache
import os
import re
import socket
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from autograder.sandbox.wire import Refusal, as_text

# Errors reach us from C libraries, workers and shell commands too, so they are known by their words.
_SIGNS: dict[Refusal, str] = {
    "the network": r"Network is unreachable|name resolution|Name or service not known|resolve host|gaierror",
    "a local socket": r"Address family not supported|AF_UNIX path too long",
    "a rename between folders": r"Invalid cross-device link",
    "a feature of the system": r"Function not implemented|out of pty devices",
}
_DENIED = re.compile(r"Permission denied|not permitted|Read-only file|readonly database|[Uu]nable to open|AccessDenied")
_MISSING = re.compile(r"No such file|can.t cd|not found|[Cc]annot open|not exist|non-?existent|No files found")
_PATH = re.compile(r"""['"]((?:/|\.\./)[^'"\n]*|\.\.)['"]|(?<![\w./:~-])((?:/|\.\./)[\w.][^\s'":,;)]*)""")
_CALLS: dict[Refusal, str] = {
    "shared memory": r"SemLock|shm_open",
    "signalling its own child": r"\b(?:kill|killpg|send_signal|terminate|raise_signal|pthread_kill)\(",
    "a local socket": r"socket|\.(?:bind|connect|listen)\(",
}
_MOST_PATHS = 8
OWN_FOLDERS: list[str] = []  # in a fork


def read_error(error: BaseException, printed: str = "", offline: bool = False) -> tuple[Refusal, list[str]]:
    """In the fork: what was refused, and the files outside its own folders that the error concerns."""
    chain = list(_chain(error))
    said = "\n".join([*map(_words, chain), printed[-4000:]])
    if offline and (isinstance(error, ImportError) or _MISSING.search(said)):
        return "the network", []
    return read_words(said, (text for each in chain for text in _where(each)))


def read_words(said: str, where: Iterable[str] = ()) -> tuple[Refusal, list[str]]:
    for refusal, sign in _SIGNS.items():
        if re.search(sign, said):
            return refusal, []
    denied = _DENIED.search(said)
    if not (denied or _MISSING.search(said)):
        return "", []
    lines = "\n".join(where)
    named = _paths(said) or _paths(lines)
    if denied and not named:
        for refusal, sign in _CALLS.items():
            if re.search(sign, lines or said):
                return refusal, []
    outside = [as_text(path[:500]) for path in named if _is_outside(path)][:_MOST_PATHS]
    return "a file outside" if denied and outside else "", outside


def wants_network(printed: str) -> bool:
    return bool(printed and re.search(_SIGNS["the network"], printed))


def watch_lookups(on_failure: Callable[[], None]) -> None:
    """Code that fetches something often catches the error, so the failed look-up of the host's name is noted."""
    look_up = socket.getaddrinfo

    @wraps(look_up)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        try:
            return look_up(*arguments, **keywords)
        except socket.gaierror:
            on_failure()
            raise

    socket.getaddrinfo = watched


def _is_outside(path: str) -> bool:
    try:
        return not os.path.abspath(path).startswith(tuple(OWN_FOLDERS))
    except OSError:  # the working folder has been removed
        return False


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(8):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _words(error: BaseException) -> str:
    """The message, and what a failed command wrote."""
    written = [vars(error).get(name) for name in ("stderr", "output")]
    texts = [each.decode(errors="replace") if isinstance(each, bytes) else each for each in written]
    pieces = [*traceback.format_exception_only(type(error), error), *texts]
    return "\n".join(piece[-2000:] for piece in pieces if isinstance(piece, str))


def _where(error: BaseException) -> Iterator[str]:
    """The line that raised, and the paths in its variables: some libraries do not say which file they mean."""
    for frame, number in list(traceback.walk_tb(error.__traceback__))[-1:]:
        line = linecache.getline(frame.f_code.co_filename, number or 0)[:500]
        yield line
        for name in re.findall(r"\w+", line):
            value = frame.f_locals.get(name, frame.f_globals.get(name))
            if isinstance(value, str | Path):
                yield repr(str(value)[:500])


def _paths(text: str) -> list[str]:
    text = re.sub(r'File "[^"]*", line|(?m:^/\S*sh: )', "", text)  # where a worker or a shell was, not what it wanted
    return list(dict.fromkeys(quoted or bare for quoted, bare in _PATH.findall(text)))
