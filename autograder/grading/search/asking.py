"""Put requests to the search's code in a confined fork."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from autograder.grading.job import Job
from autograder.sandbox.fork import Fork, StoppedError
from autograder.sandbox.pool import Ending, Sandbox
from autograder.sandbox.wire import Call, Policy, RunCell

_MODULE = "autograder.sandbox.search.requests"
_SECONDS = 20  # only for code that escapes the count of steps


class NoAnswerError(Exception):
    """The code under search broke the fork or its reply. There is then simply less advice."""


@dataclass(frozen=True)
class Forks:
    job: Job
    sandbox: Sandbox
    policy: Policy

    @contextmanager
    def fork(self) -> Iterator[Callable[..., Any]]:
        """Gives a function that takes a request's name and arguments, and returns the answer as untrusted JSON."""
        files, failure = self.job.assignment.given | self.job.kit_data, None
        with self.sandbox.fork(self.policy, files, Ending(), [*self.job.modules, _MODULE]) as fork:
            try:
                fork.ask(RunCell("<search>", f"from {_MODULE} import serve as _serve"), _SECONDS)
                yield lambda name, **arguments: _ask(fork, json.dumps([name, arguments]))
            except (NoAnswerError, StoppedError) as error:  # raised below, so that the fork's slot can be used again
                failure = error
        if failure:
            raise NoAnswerError(str(failure))


def _ask(fork: Fork, request: str) -> Any:
    try:
        (result,) = fork.ask(Call("_serve", [[request]]), _SECONDS).results
        if result.error:
            raise NoAnswerError(f"{result.error}: {result.message}")
        return json.loads(result.value)
    except (ValueError, TypeError, RecursionError) as error:
        raise NoAnswerError(repr(error)) from error
