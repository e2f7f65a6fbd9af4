"""A notebook from autograded/, whoever graded it, with no more of its format than a marker needs."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from autograder.course.errors import CourseError
from autograder.grading.pictures import joined


class Cell(Struct):
    cell_type: str
    source: Any = ""
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)
    attachments: Any = None
    outputs: list[dict[str, Any]] = msgspec.field(default_factory=list)

    def __post_init__(self) -> None:
        self.source = joined(self.source)

    @property
    def grade_id(self) -> str:
        tag = self.metadata.get("nbgrader")
        return str(tag.get("grade_id", "")) if isinstance(tag, dict) else ""


class _Notebook(Struct):
    cells: list[Cell]


def read_cells(path: Path) -> list[Cell]:
    try:
        return _decoded(path.read_bytes()).cells
    except FileNotFoundError:
        raise CourseError("This notebook is not in autograded/. If it was handed in, grade it again.") from None
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise CourseError(
            f"This notebook in autograded/ cannot be read ({type(error).__name__}). Grade it again."
        ) from None


def _decoded(content: bytes) -> _Notebook:
    try:
        return msgspec.json.decode(content, type=_Notebook)
    except msgspec.DecodeError:  # Python's own JSON, which nbformat writes, allows NaN and half of a character
        lenient = json.dumps(json.loads(content, parse_constant=str), ensure_ascii=False)
        return msgspec.json.decode(lenient.encode(errors="replace"), type=_Notebook)
