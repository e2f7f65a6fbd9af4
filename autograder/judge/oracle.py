"""Right results on request, to learn whether a function is wrong only through an earlier one."""

from functools import cache, lru_cache
from typing import Any

from msgspec import msgpack

from autograder.judge.part import Part
from autograder.student.values import count_values, from_data, to_data

_SMALL = 4096  # bytes


def answer_for(part: Part, data: list[Any]) -> Any:
    """The arguments come from student code, so any much larger than the part's own cases go unanswered."""
    encoded = msgpack.encode(data)
    return (_remembered if len(encoded) < _SMALL else _answer)(part, encoded)


def _answer(part: Part, encoded: bytes) -> Any:
    try:
        arguments = from_data(msgpack.decode(encoded))
    except ValueError:
        return None
    most_values, largest_count = _bounds(part)
    if count_values(arguments) > most_values or _largest_count(arguments) > largest_count:
        return None
    try:
        return to_data(part.expected(arguments))
    except Exception:  # arguments that are well formed may still be impossible to build, such as a date out of range
        return None


_remembered = lru_cache(maxsize=2048)(_answer)  # most of a class asks the same questions


@cache
def _bounds(part: Part) -> tuple[int, int]:
    cases = [case.arguments for case in part.hidden]
    return 2 * max(map(count_values, cases)) + 100, 2 * max(map(_largest_count, cases)) + 100


def _largest_count(arguments: list[Any]) -> int:
    return max((abs(each) for each in arguments if isinstance(each, int)), default=0)
