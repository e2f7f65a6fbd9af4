"""The `autograder` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from autograder import __version__
from autograder.cli import assignments, course, demo, grade, hub, lms, mark, report

app = typer.Typer(
    help="Grade nbgrader courses quickly and safely, and explain every lost point.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (course, assignments, demo, grade, mark, report, lms, hub):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"autograder {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    # An optional extra of jsonschema that nothing here uses. Importing it builds parsers for half a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Importing nbgrader makes many objects and no garbage, so the collector would walk them for nothing.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except Exception as error:
        from autograder.course.errors import CourseError
        from autograder.judge.exercise import ExerciseError
        from autograder.sandbox.fork import SandboxError

        if not isinstance(error, CourseError | ExerciseError | SandboxError | OSError):
            raise
        sys.exit(f"Error: {error}")
