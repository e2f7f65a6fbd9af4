"""Every part that a course can grade: the built-in ones, and those in the course's own `exercises/` folder."""

import traceback
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.judge.exercise import Exercise, ExerciseError, Part

BUILT_IN = Path(__file__).parents[1] / "exercises"


def built_in_files() -> dict[str, str]:
    return _read(BUILT_IN, "*/*.py")


def own_files(course: Path) -> dict[str, str]:
    return _read(course / "exercises", "**/*.py")


def _read(folder: Path, pattern: str) -> dict[str, str]:
    paths = sorted(path for path in folder.glob(pattern) if not any(p.startswith(".") for p in path.parts[-2:]))
    return {str(path): path.read_text(encoding="utf-8-sig") for path in paths}


class Catalogue:
    """Built from the files' text, so that it can be sent to a machine that does not have them."""

    def __init__(self, own: Mapping[str, str]) -> None:
        self.parts: dict[str, Part] = {}
        self._texts: dict[str, str] = {}
        for files in (built_in_files(), own):  # a course's own part replaces a built-in one of the same name
            homes: dict[str, str] = {}
            for path, text in files.items():
                for part in _parts_in(path, text):
                    name = part.spec.name
                    if name in homes:
                        raise ExerciseError(f"{name} is declared twice: in {homes[name]} and in {path}.")
                    homes[name], self.parts[name], self._texts[name] = path, part, text

    def text(self, name: str) -> str:
        """Of the file that declares the part."""
        return self._texts[name]


@lru_cache(maxsize=512)
def _parts_in(path: str, text: str) -> list[Part]:
    namespace: dict[str, Any] = {"__name__": Path(path).stem, "__file__": path}
    try:
        exec(compile(text, path, "exec"), namespace)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise ExerciseError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    return [part for found in namespace.values() if isinstance(found, Exercise) for part in found.parts]
