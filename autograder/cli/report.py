"""`autograder report`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Assignment, CourseFolder, open_course, say

app = typer.Typer()


@app.command()
def report(
    assignment: Assignment,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Without names or ids, to show in class.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row for each student and part instead.")] = False,
    course: CourseFolder = Path(),
) -> None:
    """Write one page on what the class misunderstood and who needs a look."""
    if anonymous and as_json:
        raise typer.BadParameter("--json names every student, so it cannot be --anonymous.")

    from autograder.reports.answers import ClassWork
    from autograder.reports.class_page import write_report

    work = ClassWork.read(open_course(course), assignment)
    if as_json:
        print("[" + ",\n ".join(map(json.dumps, work.rows())) + "]")
    else:
        say(f"Wrote {write_report(work, anonymous)}")
