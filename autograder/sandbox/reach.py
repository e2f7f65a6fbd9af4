"""In the judge: what a fork can reach, beside what an ordinary kernel on this machine could."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.sandbox.kernels import is_inherited
from autograder.sandbox.linux import landlock
from autograder.sandbox.scratch import SHARED
from autograder.sandbox.wire import Host, Plan, Refusal

_PACKAGE = str(Path(__file__).parents[1])
_MOST_PATHS = 8
_NAMED_PATH = re.compile(r"""['"](/[\w.-]+/[^'"\n\0]{1,300})['"]""")
_VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()['"](?!\w*(?:TOKEN|KEY|SECRET|PASS))(\w+)""")
_COMMENT = re.compile(r"(?m)^\s*#.*| # .*")
_WORKERS = r"multiprocessing|ProcessPool|joblib|n_jobs"


class Reach:
    def __init__(self, secret: Sequence[str], plan: Plan | None) -> None:
        self._secret = secret
        self._plan = plan

    def refusal(self, named: Sequence[str], denied: bool) -> Refusal:
        """Whether an error about these files kept the fork from a harmless one. Nothing excuses one about a secret."""
        paths = [path for path in named[:_MOST_PATHS] if "\0" not in path]
        if not self._plan or any(map(self._is_secret, paths)):
            return ""
        return "a file outside" if any(self._is_out_of_reach(path, denied) for path in paths) else ""

    def foresee(self, source: str) -> Refusal:
        """What this code asks for and cannot have. It may hide the error, wait for ever, or meet no error at all."""
        if not self._plan:
            return ""
        code = _COMMENT.sub("", source)
        for refusal, sign in _lacking(self._plan.host):
            if re.search(sign, code):
                return refusal
        if any(name in os.environ and not is_inherited(name) for name in _VARIABLE.findall(code)):
            return "an environment variable"
        named = [path for path in _NAMED_PATH.findall(code)[:_MOST_PATHS] if os.path.exists(path)]
        hosts = [path for path in named if not path.startswith(("/proc/", "/dev/")) and os.path.dirname(path) != "/tmp"]
        return self.refusal(hosts, denied=False)

    def _holder(self, path: str) -> Path | None:
        """The nearest of the readable and secret folders that it lies in."""
        folders = (*(self._plan.shown if self._plan else ()), *self._hidden())
        real = Path(os.path.realpath(path))
        return max(filter(real.is_relative_to, map(Path, folders)), key=lambda each: len(each.parts), default=None)

    def _hidden(self) -> list[str]:
        return [os.path.realpath(each) for each in (*self._secret, _PACKAGE)]

    def _is_secret(self, path: str) -> bool:
        if not path.startswith("/"):  # under nbgrader, `..` leads into the course
            return not set(map(os.path.basename, self._hidden())).isdisjoint(Path(path).parts)
        return str(self._holder(path)) in self._hidden()

    def _is_out_of_reach(self, path: str, denied: bool) -> bool:
        if not path.startswith("/"):
            return True
        if self._holder(path):
            return denied  # a readable folder cannot be written in
        if self._plan and not self._plan.host.namespaces and path.startswith(SHARED):
            return True  # not every call finds the stand-in for /tmp
        parent = os.path.dirname(path)
        return os.path.exists(path) or (os.path.isdir(parent) and (denied or parent not in ("/", *SHARED)))


def _lacking(host: Host) -> Iterator[tuple[Refusal, str]]:
    """What this host cannot offer, each with the words of code that wants it."""
    if not host.namespaces:
        yield "a local socket", r"127\.0\.0\.1|0\.0\.0\.0|localhost"
        yield "a file outside", r"""(?:cd +|chdir\(f?['"])/tmp/\w"""
    if not host.broker:
        yield "a feature of the system", r"chmod|utime|\btouch\b|copy2|copytree|copystat|tarfile|\btar\b"
    if not host.broker and not host.namespaces:
        yield "a file outside", r"/tmp\b"
        yield "shared memory", _WORKERS
        yield "signalling its own child", r"setsid|setpg|new_session|psutil"
        if not host.scopes & landlock.SIGNALS:
            yield "signalling its own child", r"kill|terminate|timeout"
