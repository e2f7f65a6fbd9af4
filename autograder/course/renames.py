"""Tell which notebook became which, by their cells, when some have changed their names."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple, Self

_SAME_NAME = 0.25  # how much more alike another notebook must be to outweigh a name that stayed


class Outline(NamedTuple):
    """What a notebook is recognised by."""

    grade_ids: frozenset[str]
    lines: frozenset[str]

    @classmethod
    def of(cls, cells: Iterable[tuple[str, str]]) -> Self:
        """From each cell's grade id, which may be empty, and its text."""
        cells = list(cells)
        lines = (line.strip() for _, text in cells for line in text.splitlines())
        return cls(frozenset(grade_id for grade_id, _ in cells if grade_id), frozenset(filter(None, lines)))

    @classmethod
    def read(cls, path: Path) -> Self:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            cells = json.loads(path.read_bytes())["cells"]
            return cls.of(
                (each["metadata"].get("nbgrader", {}).get("grade_id"), "".join(each["source"])) for each in cells
            )
        return cls.of([])


def follow_renames(old: Mapping[str, Outline], new: Mapping[str, Outline]) -> dict[str, str]:
    """Each old notebook's new name. One that was removed is left out."""

    def likeness(pair: tuple[str, str]) -> tuple[float, float]:
        was, now = (outline.grade_ids | outline.lines for outline in (old[pair[0]], new[pair[1]]))
        shared = len(was & now) / max(len(was | now), 1)
        return shared + _SAME_NAME * (pair[0] == pair[1]), SequenceMatcher(None, *pair).ratio()

    def may_be(was: str, now: str) -> bool:
        return was == now or len(old[was].grade_ids & new[now].grade_ids) > len(old[was].grade_ids) / 2

    pairs = [(was, now) for was in sorted(old) for now in sorted(new) if may_be(was, now)]
    found: dict[str, str] = {}
    for was, now in sorted(pairs, key=likeness, reverse=True):
        if was not in found and now not in found.values():
            found[was] = now
    return found
