"""The judge's end of one confined fork. Nothing that the fork sends is trusted."""

import secrets
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from autograder.sandbox import wire
from autograder.sandbox.reach import Reach
from autograder.sandbox.watchdog import Watchdog

_TICK = 0.1
_GRACE = 1.0  # seconds to answer an interrupt
_PATIENCE = 20  # how many times slower than an idle machine a busy one may be
_replies = msgspec.msgpack.Decoder(wire.Reply)


class SandboxError(Exception):
    """A fault of ours or of the machine. It is never a student's zero."""


class StoppedError(Exception):
    """A step was stopped: for "time", "memory", "disk", "processes", a "crash" or "garbage" on the wire."""

    def __init__(self, reason: str, survived: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.survived = survived  # whether the fork can go on


def longest_wait(seconds: float) -> float:
    """By the clock, for a step that may use this much time."""
    return 60 + _PATIENCE * seconds


class Fork:
    def __init__(self, channel: socket.socket, watchdog: Watchdog, reach: Reach) -> None:
        channel.settimeout(_TICK)
        self.watchdog = watchdog
        self._channel = channel
        self.reach = reach
        self._checked = time.monotonic()
        self.received = 0  # bytes
        self.set_up: Mapping[str, wire.Reply] = {}  # by label: the cells that were run before it was forked

    def ask(
        self,
        step: wire.Step,
        seconds: float,
        oracle: Callable[[str, bytes], bytes] | None = None,
    ) -> wire.Reply:
        self.watchdog.start_step()
        self._seconds, self._started, self._interrupted = seconds, time.monotonic(), False
        token = secrets.token_hex(8)
        try:
            self._send(wire.Request(token, step))
            while (reply := self._receive(token)).question and oracle:
                with self.watchdog.waiting_for_the_judge():
                    answer = oracle(*reply.question)
                self._send(answer)
        except (ConnectionError, EOFError):
            raise StoppedError("time" if self._interrupted else "crash") from None
        if self._interrupted:
            raise StoppedError("time", survived=True)
        if reply.question:
            raise StoppedError("garbage")
        if reply.failure and reply.failure.exhausted:
            raise StoppedError(reply.failure.exhausted)
        for failed in (reply.failure, *reply.skipped, *reply.results):
            if failed and failed.paths:
                failed.refused, failed.paths = self.reach.refusal(failed.paths, bool(failed.refused)), []
        return reply

    def _send(self, message: Any) -> None:
        unsent = memoryview(wire.frame(msgspec.msgpack.encode(message)))
        while unsent:
            with suppress(TimeoutError):
                unsent = unsent[self._channel.send(unsent) :]
            self._watch()

    def _receive(self, token: str) -> wire.Reply:
        data = bytearray()
        while len(data) < 4 + (size := int.from_bytes(data[:4]) if len(data) >= 4 else 0):
            if size > wire.MAX_MESSAGE:
                raise StoppedError("garbage")
            with suppress(TimeoutError):
                if not (chunk := self._channel.recv(1 << 16)):
                    raise EOFError
                data += chunk
            self._watch()
        self.received += len(data)
        try:
            reply = _replies.decode(data[4:])
        except (msgspec.MsgspecError, RecursionError, ValueError, OverflowError):
            raise StoppedError("garbage") from None
        if reply.token != token:
            raise StoppedError("garbage")
        return reply

    def _watch(self) -> None:
        now = time.monotonic()
        if now - self._checked < _TICK:
            return
        self._checked = now
        if excess := self.watchdog.excess():
            raise StoppedError(excess)
        used = self.watchdog.seconds_used()
        if used > self._seconds + _GRACE and self._interrupted:
            raise StoppedError("time")
        if used > self._seconds and not self._interrupted:
            self._interrupted = True
            self.watchdog.interrupt()
        if now - self._started > longest_wait(self._seconds):
            raise SandboxError("the machine is too busy to run this notebook")
