"""Right results on request, so that a function can be judged apart from the slips in the functions that it calls.

The reference runs unconfined, on arguments that come from student code. So it is given only what resembles the
author's own cases: nothing much larger, and no new text that could name a file or be run as code.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from msgspec import MsgspecError, msgpack

from autograder.judge.part import Part
from autograder.student.values import count_values, from_data, to_data
from autograder.student.values.types import contents

_PROSE = re.compile(r"(?:[^\W_]|[\s,;:'’\"!?<>-]|\.(?!\S))*")


class _Bounds(NamedTuple):
    values: int
    integer: int  # the largest integer argument, which may say how long the reference runs
    texts: frozenset[str | bytes]


def answer_for(part: Part, caller: Part, question: bytes) -> Any:
    """As data, or None for a question that goes unanswered. The question is a packed list of arguments."""
    try:
        arguments = from_data(msgpack.decode(question, type=list))
    except (ValueError, MsgspecError, RecursionError, OverflowError):
        return None
    bounds = _bounds(part, caller)
    if count_values(arguments) > bounds.values or _largest_count(arguments) > bounds.integer:
        return None
    if not all(text in bounds.texts or _is_prose(text) for text in _texts(arguments)):
        return None
    try:
        return to_data(part.expected(arguments))
    except Exception:  # arguments that are well formed may still be impossible to build, such as a date out of range
        return None


@cache
def _bounds(part: Part, caller: Part) -> _Bounds:
    cases = [case.arguments for each in (part, caller) for case in (*each.hidden, *each.showable)]
    values, count = max(map(count_values, cases)), max(map(_largest_count, cases))
    return _Bounds(2 * values + 100, 2 * count + 100, frozenset(_texts(cases)))


def _largest_count(arguments: list[Any]) -> int:
    return max((abs(each) for each in arguments if isinstance(each, int)), default=0)


def _texts(value: Any) -> Iterator[str | bytes]:
    if isinstance(value, str | bytes):
        yield value
    for inner in contents(value):
        yield from _texts(inner)


def _is_prose(text: str | bytes) -> bool:
    return isinstance(text, str) and bool(_PROSE.fullmatch(text))
