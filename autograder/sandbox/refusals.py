"""Tells an error that the sandbox or the host caused from one that the student's code did.

The fork reads the error and names the files in it. The judge, which can see this machine and knows the course's
secrets, then decides whether one of those files was harmless and out of reach.
"""

import linecache
import os
import re
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.sandbox.wire import Refusal, as_text

# Errors reach us from C libraries, workers and shell commands too, so they are known by their words.
_SIGNS: dict[Refusal, str] = {
    "the network": r"Network is unreachable|name resolution|Name or service not known|resolve host|gaierror|URLError",
    "a local socket": r"Address family not supported",
    "a rename between folders": r"Invalid cross-device link",
    "a feature of the system": r"Function not implemented|out of pty devices",
}
_DENIED = re.compile(r"Permission denied|not permitted|Read-only file|readonly database|AccessDenied")
_MISSING = re.compile(r"No such file|not found|[Uu]nable to open|[Cc]annot open|not exist|non-?existent|No files found")
_PATH = re.compile(r"""['"]((?:/|\.\./)[^'"\n]*)['"]|(?<![\w./:~-])((?:/|\.\./)[\w.][^\s'":,;)]*)""")
_CALLS: dict[Refusal, str] = {
    "shared memory": r"SemLock|shm_open",
    "signalling its own child": r"\b(?:kill|killpg|send_signal|terminate|raise_signal|pthread_kill)\(",
    "a local socket": r"socket|\.(?:bind|connect|listen)\(",
}
_MOST_PATHS = 8


def read_error(error: BaseException, printed: str = "") -> tuple[Refusal, list[str]]:
    """In the fork: what was refused, or else the files outside its own folders that may have been."""
    chain = list(_chain(error))
    said = "\n".join([*map(_words, chain), printed[-4000:]])
    for refusal, sign in _SIGNS.items():
        if re.search(sign, said):
            return refusal, []
    denied = _DENIED.search(said)
    if not (denied or _MISSING.search(said)):
        return "", []
    lines = "\n".join(text for each in chain for text in _where(each))
    named = _paths(said)
    if denied and not named:
        for refusal, sign in _CALLS.items():
            if re.search(sign, lines):
                return refusal, []
    own = (os.getcwd(), os.environ.get("HOME", os.getcwd()), os.environ.get("TMPDIR", os.getcwd()))
    outside = [path for path in named or _paths(lines) if not os.path.abspath(path).startswith(own)]
    return "", [as_text(path[:500]) for path in outside[:_MOST_PATHS]]


def judge_paths(paths: Sequence[str], secret: Sequence[str]) -> Refusal:
    """In the judge: whether the fork was kept from a harmless file that an ordinary kernel would have reached."""
    hidden = [Path(os.path.realpath(path)) for path in secret]
    refusal: Refusal = ""
    for named in paths[:_MOST_PATHS]:
        if "\0" in named:
            continue
        path = Path(os.path.realpath(named))
        if not named.startswith("/"):  # under nbgrader, `..` leads into the course
            if {each.name for each in hidden} & set(Path(named).parts):
                return ""
            refusal = "a file outside"
        elif any(path.is_relative_to(each) for each in hidden):
            return ""
        elif os.path.exists(path) or (len(path.parts) > 2 and os.path.isdir(path.parent)):
            refusal = "a file outside"
    return refusal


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
