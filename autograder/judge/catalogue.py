"""The parts that one assignment grades, found among the course's own exercise files and the built-in ones.

A name belongs to its assignment, so two files may both declare `q1`. Only files that may declare one of the
assignment's names are run, so a broken draft stops nothing else.
"""

import linecache
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from autograder.judge.declarations import is_open_ended, may_declare
from autograder.judge.errors import ExerciseError, Place
from autograder.judge.exercise import ASSIGNMENT_FILES, Exercise
from autograder.judge.part import Part

BUILT_IN = Path(__file__).parents[1] / "exercises"
_READS_FILES = re.compile(r"\.file\b")


@cache
def built_in_files() -> dict[str, str]:
    return _read(BUILT_IN, "*/*.py")


def own_files(course: Path) -> dict[str, str]:
    return _read(course / "exercises", "**/*.py")


def _read(folder: Path, pattern: str) -> dict[str, str]:
    paths = sorted(path for path in folder.glob(pattern) if not any(p.startswith(".") for p in path.parts[-2:]))
    return {str(path): path.read_text("utf-8-sig", "surrogateescape") for path in paths if path.is_file()}


class Catalogue:
    """It holds the files' text, so that it can be sent to a machine that does not have them."""

    def __init__(self, own: Mapping[str, str], files: Mapping[str, bytes] | None = None) -> None:
        """Everything there is, until `of_assignment` narrows it. `files` are the assignment's data files."""
        self._own = dict(own)
        self._texts = built_in_files() | self._own
        self._files = {} if files is None else files
        self._homes: dict[str, str] | None = None

    @classmethod
    def of_assignment(
        cls,
        own: Mapping[str, str],
        name: str,
        others: Collection[str],
        wanted: Iterable[str],
        files: Mapping[str, bytes],
    ) -> Self:
        """Those of the wanted names that some file declares. `others` are the course's assignments."""
        catalogue = cls(own, files)
        homes = catalogue._homes = catalogue._find(list(dict.fromkeys(wanted)), name, others)
        catalogue._texts = {path: catalogue._texts[path] for path in homes.values()}
        catalogue._own = {path: text for path, text in own.items() if path in catalogue._texts}
        return catalogue

    @cached_property
    def parts(self) -> dict[str, Part]:
        if self._homes is None:
            return {name: part for path in self._texts for name, part in self._load(path).items()}
        return {name: self._load(path)[name] for name, path in self._homes.items()}

    def own_texts(self, names: Iterable[str]) -> list[str]:
        """Of the course's own files that declare these. The built-in ones are a part of this package."""
        paths = dict.fromkeys((self._homes or {})[name] for name in names)
        return [self._own[path] for path in paths if path in self._own]

    def siblings(self, name: str) -> list[str]:
        """The parts of the same exercise, in the same file."""
        parts = self._load((self._homes or {})[name])
        return [each for each, part in parts.items() if part.spec.exercise == parts[name].spec.exercise]

    def _load(self, path: str) -> dict[str, Part]:
        text = self._texts[path]
        return _parts_in(path, text, tuple(self._files.items()) if _READS_FILES.search(text) else ())

    def _find(self, wanted: list[str], assignment: str, others: Collection[str]) -> dict[str, str]:
        def rank(path: str) -> int:
            """Own files come first, except that another assignment's give way to the built-in ones for this."""
            is_ours, is_theirs = _is_named_for(path, [assignment]), _is_named_for(path, others)
            if path in self._own:
                return 0 if is_ours else 3 if is_theirs else 1
            return 2 if is_ours else 4

        ranks = {path: rank(path) for path in self._texts} if wanted else {}
        best = {name: found for name in wanted if (found := self._declaring(name, ranks))}
        certain = {found[0] for found in best.values() if len(found) == 1}
        homes = {}
        for name, found in best.items():
            found = [path for path in found if path in certain] or found  # a file that it needs for another name
            if len(found) > 1:
                raise ExerciseError(
                    f"{name} is declared in both {found[0]} and {found[1]}. To say which one {assignment} means, "
                    f"make it the only such file in a folder named exercises/{assignment}/."
                )
            homes[name] = found[0]
            self._load(found[0])
        return homes

    def _declaring(self, name: str, ranks: Mapping[str, int]) -> list[str]:
        """The best ranked files that declare a name. A broken one counts if it looks as if it does."""
        for level in sorted(set(ranks.values())):
            paths = [path for path, rank in ranks.items() if rank == level]
            if found := [
                path for path in paths if may_declare(self._texts[path], name) and self._has(path, name, True)
            ]:
                return found
            unsure = (path for path in paths if path in self._own and is_open_ended(self._texts[path]))
            if found := [path for path in unsure if self._has(path, name, False)]:
                return found
        return []

    def _has(self, path: str, name: str, if_broken: bool) -> bool:
        try:
            return name in self._load(path)
        except ExerciseError:
            return if_broken

    def everything(self) -> tuple[list[str], list[str]]:
        """For a name that was not found: all the names that there are, and the faults of the files that are broken."""
        names: list[str] = []
        faults = []
        for path in self._texts:
            try:
                names += self._load(path)
            except ExerciseError as error:
                faults.append(str(error))
        return names, faults

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "parts"}


def _is_named_for(path: str, assignments: Collection[str]) -> bool:
    """Whether the file, or a folder of it below `exercises/`, has the name of one of these assignments."""
    parts = Path(path).with_suffix("").parts
    below = parts[len(parts) - parts[::-1].index("exercises") :] if "exercises" in parts[:-1] else parts[-1:]
    return not set(map(_folded, below)).isdisjoint(map(_folded, assignments))


def _folded(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


@lru_cache(maxsize=128)
def _parts_in(path: str, text: str, files: tuple[tuple[str, bytes], ...]) -> dict[str, Part]:
    namespace: dict[str, Any] = {"__name__": Path(path).stem, "__file__": path}
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)  # this machine may not have it
    token = ASSIGNMENT_FILES.set(dict(files))
    try:
        with Place(path, 1).blamed():
            exec(compile(text, path, "exec"), namespace)
    finally:
        ASSIGNMENT_FILES.reset(token)
    parts: dict[str, Part] = {}
    for exercise in dict.fromkeys(found for found in namespace.values() if isinstance(found, Exercise)):
        for part in exercise.parts:
            if parts.setdefault(part.spec.name, part) is not part:
                raise part.place.error(f"{part.spec.name} is declared twice in this file.")
    return parts
