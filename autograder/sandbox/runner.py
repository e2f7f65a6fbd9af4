"""The loop inside a confined fork: do what the judge asks, and answer in plain data."""

import faulthandler
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any, cast

from autograder.sandbox import wire
from autograder.sandbox.chance import Seeds
from autograder.sandbox.evidence import run_test
from autograder.sandbox.figures import SENDING
from autograder.sandbox.refusals import read_error, wants_network, watch_lookups
from autograder.sandbox.sealed import SealedAnswers
from autograder.sandbox.search.requests import serve
from autograder.sandbox.shell import LOOP, OUTPUTS, STDERR, STDOUT, Shell
from autograder.sandbox.wire import as_text
from autograder.student.calls import Outcome, call_each
from autograder.student.notebook import names_used
from autograder.student.trials import prepared
from autograder.student.values import fresh, from_data, plain, to_data


class Runner:
    """Made by a supervisor, which may have it run a shared set-up. Each fork then goes on with its own copy."""

    _channel: socket.socket

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._students_files: set[str] = set()
        self._busy = False
        self._draws = True
        self._looked_up = False  # a host's name, in this step
        self._stderr: Any = STDERR  # as the instructor's cells left it
        watch_lookups(lambda: setattr(self, "_looked_up", True))
        sys.stdout, sys.stderr = STDOUT, STDERR
        self._seeds = Seeds()
        self._seeds.hold()

    def set_up(self, channel: socket.socket, traces: Callable[[], object], most_seconds: float) -> None:
        """Run cells until the judge hangs up. One fails if it changes the `traces`."""
        self._seeds.resume()
        OUTPUTS.attach()
        faulthandler.dump_traceback_later(most_seconds, file=2, exit=True)  # in case the judge dies meanwhile
        before = traces()
        with suppress(EOFError):
            while True:
                reply = self.perform(wire.receive(channel, wire.Request))
                if traces() != before:
                    reply.failure = wire.Failure("UnshareableError", "")
                wire.send(channel, reply)
        faulthandler.cancel_dump_traceback_later()
        self._seeds.hold()

    def serve(self, channel: socket.socket, students_files: set[str]) -> None:
        self._channel, self._students_files = channel, students_files
        self._seeds.resume()
        OUTPUTS.attach()
        pid = os.getpid()
        while True:
            signal.signal(signal.SIGINT, self._interrupt)
            request = wire.receive(self._channel, wire.Request)
            reply = self.perform(request)
            if os.getpid() != pid:  # the student's code forked, and its copy ran on to here
                return
            payload = wire.encode(reply)
            if len(payload) > wire.MAX_MESSAGE:
                payload = wire.encode(wire.Reply(request.token, failure=wire.Failure("TooLargeError", "")))
            self._channel.sendall(wire.frame(payload))

    def _interrupt(self, *_: object) -> None:
        if self._busy:
            raise KeyboardInterrupt

    def perform(self, request: wire.Request) -> wire.Reply:
        shell, step, reply = self._shell, request.step, wire.Reply(request.token)
        shell.failure, shell.meant, OUTPUTS.from_outside = None, getattr(step, "meant", {}), ""
        shell.sends_figures = getattr(step, "sends_figures", False)
        OUTPUTS.clear()
        if not isinstance(step, wire.RunCell):  # a student cannot silence a test, or leave it nowhere to print
            sys.stderr = self._stderr
            sys.stdout = STDOUT if getattr(sys.stdout, "closed", False) is True else sys.stdout
        before = sys.stderr
        try:
            self._busy = True
            self._set_drawing(getattr(step, "draws", self._draws))
            if isinstance(step, wire.RunCell):
                reply.skipped = Shell.run_labelled(shell, step.label, step.source)
            elif isinstance(step, wire.RunTest):
                run_test(shell, step, reply, self._students_files)
            elif isinstance(step, wire.Search):
                with shell.builtin_trap:
                    reply.found = serve(step.request)
            elif isinstance(step, wire.Draw):
                sys.modules[SENDING].display_parcel(step.parcel)
            else:
                self._call(step, reply)
            for finish in shell.end_of_step:
                finish()
            LOOP.turn()
            self._busy = False
        except BaseException as error:
            self._busy = False
            Shell.record(shell, error)
        label = getattr(step, "label", "")
        if sys.stderr is not before and not label.startswith(wire.STUDENT_LABEL):
            self._stderr = sys.stderr
        OUTPUTS.collect()
        if self._looked_up or wants_network(OUTPUTS.from_outside):
            shell.offline, self._looked_up = True, False
            reply.refused = (
                "" if label.startswith(wire.GIVEN_LABEL) else "the network"
            )  # the model's run meets that too
        reply.outputs, reply.failure = OUTPUTS.items, shell.failure
        return reply

    def _set_drawing(self, draws: bool) -> None:
        """Turning a figure into a picture is most of what it costs."""
        if draws != self._draws:
            self._draws, formatter = draws, cast(Any, self._shell.display_formatter)
            formatter.active_types = formatter.format_types if draws else ["text/plain"]

    def _call(self, call: wire.Call, reply: wire.Reply) -> None:
        namespace = self._shell.user_ns
        if call.name not in namespace:
            raise NameError(call.name)
        answer = namespace[call.name]
        theirs = {name: namespace[name] for name in call.stand_ins if name in namespace}
        for name, sealed in call.stand_ins.items():
            namespace[name] = self._stand_in(name, theirs.get(name), SealedAnswers(sealed), reply.token)
        try:
            with self._shell.builtin_trap:
                attempt, cases = prepared(answer, call.cases)
                outcomes = call_each(watched := _Watched(attempt), cases)
        finally:
            for name in call.stand_ins:
                namespace.pop(name, None)
            namespace.update(theirs)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        OUTPUTS.collect()
        OUTPUTS.clear()
        reply.results = [_result(outcome) for outcome in outcomes]
        for result, refusal in zip(reply.results, watched.refusals, strict=False):
            result.refused, result.paths = refusal
        reply.uses = sorted(names_used(answer, namespace))

    def _stand_in(self, name: str, theirs: Any, known: SealedAnswers, token: str) -> Any:
        def ask_the_judge(*arguments: Any, **keywords: Any) -> Any:
            if keywords:
                from inspect import signature

                arguments = signature(theirs).bind(*arguments, **keywords).args
            question = wire.encode([to_data(plain(each, 1)) for each in arguments])
            if not (answer := known.find(question)):
                wire.send(self._channel, wire.Reply(token, question=(name, question)))
                answer = wire.receive(self._channel, bytes)
            return fresh(from_data(wire.decode(answer), trusted=True))

        return ask_the_judge


class _Watched:
    """A function that notes, for each call, what the sandbox refused it."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self.refusals: list[tuple[wire.Refusal, list[str]]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self.refusals.append(("", []))
        try:
            return self._function(*arguments, **keywords)
        except Exception as error:
            self.refusals[-1] = read_error(error)
            raise


def _result(outcome: Outcome) -> wire.CallResult:
    texts = as_text(outcome.message), as_text(outcome.line)
    return wire.CallResult(to_data(outcome.value), outcome.error, *texts, outcome.printed, outcome.changed_input)


def rehearse(shell: Shell, *sources: str) -> None:
    """Do once, in a warm process, what every fork would otherwise do for the first time."""
    with redirect_stdout(STDOUT), redirect_stderr(STDERR):
        for source in sources:
            shell.run_labelled("<rehearsal>", source)
        run_test(shell, wire.RunTest("<rehearsal>", "", "assert len([1.5]) == 1\n1"), wire.Reply(""), set())
    shell.start_afresh()
