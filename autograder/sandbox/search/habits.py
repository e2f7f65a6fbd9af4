"""What the visible calls have in common, such as sorted lists or numbers below 1. A task may well require it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

Path = tuple[Any, ...]  # a parameter's name, then the way down to a value inside it
Arguments = dict[str, Any]  # frozen values, by parameter

SEQUENCES = ("list", "tuple", "set", "array", "Series")


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_record(path: Path, frozen: Any) -> bool:
    """Whether each place in it has a meaning of its own, as in ("May", 15) or {"name": "Ada", "age": 36}."""
    kind, items = frozen
    if kind in ("dict", "DataFrame"):
        mixed = len({type(item) for _, (_, item) in items}) > 1
        return kind == "DataFrame" or mixed or len(path) > 1
    mixed = len({"number" if is_number(item) else type(item) for item in items}) > 1
    return len(items) <= 5 and ((kind == "tuple" and len(path) > 1) or (mixed and (kind == "tuple" or len(path) > 1)))


def parts(path: Path, frozen: Any) -> Iterator[tuple[Path, Any]]:
    """The value and everything inside it. The items of a sequence share one path."""
    yield path, frozen
    if not isinstance(frozen, list) or frozen[0] == "code":
        return
    record = is_record(path, frozen)
    for place, item in enumerate(frozen[1]):
        if frozen[0] in ("dict", "DataFrame"):
            key, value = item[1]
            yield from parts((*path, "keys"), key)
            yield from parts((*path, repr(key) if record else "values"), value)
        else:
            yield from parts((*path, place if record else "items"), item)


def _traits(frozen: Any) -> dict[str, bool]:
    if is_number(frozen):
        traits = {"positive": frozen > 0, "not negative": frozen >= 0}
        return traits | {"below 1": frozen < 1, "at most 1": frozen <= 1} if isinstance(frozen, float) else traits
    if isinstance(frozen, str):
        traits = {"not empty": bool(frozen), "lower case": frozen == frozen.lower(), "trim": frozen == frozen.strip()}
        return traits | {"digits": frozen.isdigit(), "letters": frozen.replace(" ", "").isalpha()}
    if not isinstance(frozen, list):
        return {}
    items = frozen[1]
    traits = {"not empty": bool(items), "distinct": len(set(map(repr, items))) == len(items)}
    if items and all(map(is_number, items)):
        traits |= {"sorted": items == sorted(items), "sums to 1": math.isclose(sum(items), 1)}
    return traits


def _facts(arguments: Arguments) -> Iterator[tuple[tuple[Any, str], bool]]:
    for name, value in arguments.items():
        columns: dict[Path, list[float]] = defaultdict(list)
        for path, part in parts((name,), value):
            yield from (((path, trait), holds) for trait, holds in _traits(part).items())
            columns[path] += [part] * (is_number(part) and path[-1] != "items")
        yield from (((path, "no ties"), len(set(each)) == len(each)) for path, each in columns.items() if len(each) > 1)
    for (name, one), (other_name, other) in permutations(arguments.items(), 2):
        if is_number(one) and type(one) is type(other):
            yield ((name, other_name), "in order"), one <= other
        elif type(one) is int and isinstance(other, list):
            yield ((name, other_name), "within its length"), one <= len(other[1])


class Habits:
    def __init__(self, calls: Sequence[Arguments]) -> None:
        facts = [fact for call in calls for fact in _facts(call)]
        self.kept = {habit for habit, holds in facts if holds} - {habit for habit, holds in facts if not holds}
        self.seen: dict[Path, list[Any]] = defaultdict(list)  # the values at each path
        for call in calls:
            for name, value in call.items():
                for path, part in parts((name,), value):
                    self.seen[path].append(part)
        self._texts = {part for values in self.seen.values() for part in values if isinstance(part, str)}

    def broken_by(self, arguments: Arguments) -> list[str]:
        broken = {str(habit) for habit, holds in _facts(arguments) if not holds and habit in self.kept}
        inner = (part for name, value in arguments.items() for path, part in parts((name,), value) if len(path) > 1)
        new_label = any(isinstance(part, str) and not part.isdigit() and part not in self._texts for part in inner)
        return sorted(broken) + ["known labels"] * new_label
