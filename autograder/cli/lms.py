"""`autograder roster`, `import` and `export`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Assignment, CourseFolder, open_course, say

app = typer.Typer()


@app.command()
def roster(
    file: Annotated[Path, typer.Argument(help="A Canvas gradebook, a Moodle worksheet or a CSV with an id column.")],
    course: CourseFolder = Path(),
) -> None:
    """Add students to the gradebook from Canvas, Moodle or a plain CSV."""
    from autograder.integrations.lms.roster import load_roster

    done = load_roster(open_course(course), file)
    for warning in done.warnings:
        say(warning, "warning")
    for row in done.refused:
        say(f"Left out, {row}", "error")
    counts = f"{len(done.added)} added, {len(done.updated)} updated, {len(done.unchanged)} unchanged"
    say(f"Students: {counts}, {len(done.refused)} left out.")
    raise typer.Exit(1 if done.refused else 0)


@app.command("import")
def import_(
    assignment: Assignment,
    download: Annotated[Path, typer.Argument(metavar="ZIP", help="All the submissions, from Canvas or Moodle.")],
    sheet: Annotated[Path | None, typer.Option(help="Moodle's grading worksheet for this assignment.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also go back to work that a later import replaced.")] = False,
    course: CourseFolder = Path(),
) -> None:
    """File a bulk download from Canvas or Moodle under the right students."""
    from autograder.integrations.lms.importing import import_download

    opened = open_course(course)
    done = import_download(opened, assignment, download, sheet, force)
    for student, kept in done.replaced.items():
        say(f"Replaced the work of {student}. The earlier version is in {kept}.")
    for warning in done.warnings:
        say(warning, "warning")
    if done.late:
        say(f"Canvas marks these as late: {', '.join(sorted(done.late))}.", "warning")
    if done.late or done.new or done.replaced:
        where = opened.path("submitted", opened.require(assignment), "STUDENT") / "timestamp.txt"
        say(f"A download has no submission times, so no late penalty applies unless you write one in {where}.")
    by_reason = defaultdict(list)
    for who, reason in done.refused.items():
        by_reason[reason].append(who)
    for reason, names in by_reason.items():
        say(f"Not imported, because {reason}" + "".join(f"\n  {name}" for name in names), "error")
    counts = f"{len(done.new)} new, {len(done.replaced)} replaced, {len(done.unchanged)} unchanged"
    say(f"Submissions: {counts}, {len(done.refused)} not imported.")
    raise typer.Exit(1 if done.refused else 0)


@app.command()
def export(
    assignment: Assignment,
    sheet: Annotated[Path | None, typer.Option(help="The Canvas gradebook or Moodle worksheet to fill in.")] = None,
    out: Annotated[Path | None, typer.Option(help="The file to write. By default it goes in reports/.")] = None,
    column: Annotated[str | None, typer.Option(help="The assignment's title or number in Canvas.")] = None,
    course: CourseFolder = Path(),
) -> None:
    """Write final scores into a sheet from Canvas or Moodle, or into a plain CSV by exercise."""
    from autograder.integrations.lms.exporting import export_grades

    done = export_grades(open_course(course), assignment, sheet, out, column)
    for warning in done.warnings:
        say(warning, "warning")
    for reason, names in done.left.items():
        say(f"No score written ({reason.rstrip('.')}): {'; '.join(names)}", "warning")
    where = f"{done.path}, under {done.column!r}" if done.column else done.path
    say(f"Wrote {done.written} {'score' if done.written == 1 else 'scores'} to {where}.")
