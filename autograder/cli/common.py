"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.course.course import Course

Assignment = Annotated[str, typer.Argument(help="The assignment's folder name in source/.", show_default=False)]
CourseFolder = Annotated[Path, typer.Option("--course", help="The course's folder.")]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run students' code with all your rights, where it cannot be confined.")
]

_COLOURS = {"info": None, "warning": "yellow", "error": "red"}


def open_course(folder: Path) -> "Course":
    from autograder.course.course import Course

    return Course.open(folder)


def say(text: str, level: str = "info") -> None:
    """File names and messages from students may hold control characters, which a terminal would obey."""
    shown = "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
    typer.secho(shown, fg=_COLOURS[level], err=level != "info")
