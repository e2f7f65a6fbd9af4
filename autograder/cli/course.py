"""`autograder init`, `demo` and `verify`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import say

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.", show_default=False)],
    empty: Annotated[bool, typer.Option("--empty", help="Without our exercises, for a course of your own.")] = False,
) -> None:
    """Make a course with the 28 exercises, ready to release."""
    from autograder.integrations.scaffold import create_course

    course = create_course(folder, [] if empty else None)
    say(f"Made {course.root} with {', '.join(course.assignments()) or 'no assignments yet'}.")
    say(f"Set due dates and limits in {course.root / 'course_config.py'}.")
