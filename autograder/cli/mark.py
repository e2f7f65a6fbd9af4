"""`autograder mark`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Assignment, CourseFolder, open_course, say

app = typer.Typer()


@app.command()
def mark(
    assignment: Assignment,
    course: CourseFolder = Path(),
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[
        int | None, typer.Option(help="By default, the first free one from 8877.", min=0, max=65535)
    ] = None,
    ip: Annotated[str, typer.Option(help="Where to listen. By default, only this machine can connect.")] = "127.0.0.1",
) -> None:
    """Open the screen for marking written answers, and whatever else needs a person."""
    from autograder.marking.server import serve
    from autograder.reports.answers import ClassWork

    opened = open_course(course)
    name = ClassWork.read(opened, assignment).assignment  # it says so if nothing is graded

    def ready(address: str) -> None:
        say(f"Mark {name} at:\n\n    {address}\n\nAnyone who has this address can mark. Ctrl-C stops the server.")

    serve(opened, name, ip, port, not no_browser, ready)
