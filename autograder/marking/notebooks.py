"""A notebook from autograded/, whoever graded it, with no more of its format than a marker needs."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from autograder.course.errors import CourseError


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


def joined(text: Any) -> str:
    """A notebook may hold any text as a list of its lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def read_cells(path: Path) -> list[Cell]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Notebook).cells
    except FileNotFoundError:
        raise CourseError("This notebook is not in autograded/. If it was handed in, grade it again.") from None
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise CourseError(
            f"This notebook in autograded/ cannot be read ({type(error).__name__}). Grade it again."
        ) from None
