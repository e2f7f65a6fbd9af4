"""`autograder roster`, `import`, `export` and `canvas`."""

import os
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import Assignment, CourseFolder, open_course, say

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.integrations.lms.canvas.client import CanvasCourse
    from autograder.integrations.lms.outgoing import Outcome
    from autograder.integrations.lms.roster import Enrolment
    from autograder.integrations.lms.shelf import Delivery

app = typer.Typer()
canvas = typer.Typer(no_args_is_help=True, help="Pull work from Canvas, and push scores and feedback to it.")
app.add_typer(canvas, name="canvas")

Column = Annotated[str | None, typer.Option(help="The assignment's title or number in Canvas.")]


@app.command()
def roster(
    file: Annotated[Path, typer.Argument(help="A Canvas gradebook, a Moodle worksheet or a CSV with an id column.")],
    course: CourseFolder = Path(),
) -> None:
    """Add students to the gradebook from Canvas, Moodle or a plain CSV."""
    from autograder.integrations.lms.roster import load_roster

    raise typer.Exit(_show_enrolment(load_roster(open_course(course), file)))


@app.command("import")
def import_(
    assignment: Assignment,
    download: Annotated[Path, typer.Argument(metavar="ZIP", help="All the submissions, from Canvas or Moodle.")],
    sheet: Annotated[Path | None, typer.Option(help="Moodle's grading worksheet for this assignment.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The worksheet's time zone, if not the course's.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Use this work and these times, even if they look old.")
    ] = False,
    course: CourseFolder = Path(),
) -> None:
    """File a bulk download from Canvas or Moodle under the right students."""
    from autograder.integrations.lms.importing import import_download

    opened = open_course(course)
    done = import_download(opened, assignment, download, sheet, force, timezone)
    raise typer.Exit(_show_delivery(opened, assignment, done))


@app.command()
def export(
    assignment: Annotated[str | None, typer.Argument(help="The assignment. Leave it out for the whole term.")] = None,
    sheet: Annotated[Path | None, typer.Option(help="The Canvas gradebook or Moodle worksheet to fill in.")] = None,
    out: Annotated[Path | None, typer.Option(help="The file to write. By default it goes in reports/.")] = None,
    column: Column = None,
    course: CourseFolder = Path(),
) -> None:
    """Write final scores into a sheet from Canvas or Moodle, or into a plain CSV."""
    from autograder.integrations.lms.exporting import export_grades, export_term

    if assignment is None and (sheet or column):
        raise typer.BadParameter("--sheet and --column are for one assignment, so name it.")
    opened = open_course(course)
    done = export_term(opened, out) if assignment is None else export_grades(opened, assignment, sheet, out, column)
    _show_outcome(done)
    where = f"{done.path}, under {done.column!r}" if done.column else done.path
    say(f"Wrote {done.written} {'score' if done.written == 1 else 'scores'} to {where}.")
    if done.feedback:
        say(f"Wrote the feedback to {done.feedback}. In Moodle, upload the worksheet and then the zip.")


@canvas.command()
def pull(
    assignment: Annotated[str | None, typer.Argument(help="The assignment. Leave it out for the roster alone.")] = None,
    column: Column = None,
    course: CourseFolder = Path(),
) -> None:
    """Bring in the roster, and an assignment's work with its times."""
    from autograder.integrations.lms.canvas.pull import pull

    opened = open_course(course)
    enrolment, delivery = pull(opened, _connect(opened), assignment, column)
    failed = _show_enrolment(enrolment)
    if assignment and delivery:
        failed |= _show_delivery(opened, assignment, delivery)
    raise typer.Exit(failed)


@canvas.command()
def push(
    assignment: Assignment,
    column: Column = None,
    yes: Annotated[bool, typer.Option("--yes", help="Make the changes without asking.")] = False,
    course: CourseFolder = Path(),
) -> None:
    """Send final scores and feedback pages. It shows what would change, and asks first."""
    from autograder.integrations.lms.canvas.push import Push

    opened = open_course(course)
    site = _connect(opened)
    pushing = Push(opened, site, assignment, column)
    plan = pushing.plan()
    say(f"{site.name}, {pushing.assignment.name}:")
    for change in plan.changes:
        say(f"  {change.student}: {', '.join(change.in_words())}")
    _show_outcome(plan)
    if not plan.changes:
        say(f"Nothing to change. Up to date in Canvas: {len(plan.unchanged)}.")
        return
    if not yes:
        typer.confirm(f"Make these changes in Canvas, for {len(plan.changes)} of your students?", abort=True)
    with typer.progressbar(length=len(plan.changes), label="Sending", hidden=not sys.stdout.isatty()) as bar:
        done = pushing.send(plan, lambda: bar.update(1))
    _show_failures("Not finished.", done.failed)
    say(f"Canvas: {len(done.sent)} changed, {len(plan.unchanged)} up to date already, {len(done.failed)} not finished.")
    raise typer.Exit(1 if done.failed else 0)


def _connect(course: "Course") -> "CanvasCourse":
    """The token is never an option, which the shell's history and the list of processes would show."""
    from autograder.course.errors import CourseError
    from autograder.integrations.lms.canvas.client import CanvasCourse, read_address

    site, _ = read_address(course.settings.canvas)
    if not (token := os.environ.get("CANVAS_TOKEN")):
        if not sys.stdin.isatty():
            raise CourseError("Set CANVAS_TOKEN, or run this in a terminal to be asked for the token.")
        token = typer.prompt(f"Your access token for {site} (not shown or kept)", hide_input=True)
    return CanvasCourse(course.settings.canvas, token)


def _show_enrolment(done: "Enrolment") -> int:
    """Returns the exit status."""
    for warning in done.warnings:
        say(warning, "warning")
    for row in done.refused:
        say(f"Left out, {row}", "error")
    _show_failures("In the gradebook, but not given access to the course, because", done.without_access)
    counts = f"{len(done.added)} added, {len(done.updated)} updated, {len(done.unchanged)} unchanged"
    say(f"Students: {counts}, {len(done.refused)} left out.")
    return 1 if done.refused or done.without_access else 0


def _show_delivery(course: "Course", assignment: str, done: "Delivery") -> int:
    """Returns the exit status."""
    from autograder.integrations.lms.outgoing import has_late_policy

    for student, kept in done.replaced.items():
        say(f"Replaced the work of {student}. The earlier version is in {kept}.")
    for note in done.notes:
        say(note)
    for warning in done.warnings:
        say(warning, "warning")
    if done.untimed:
        effect = ", and no score is exported for it" if has_late_policy(course) else ""
        where = course.path("submitted", course.require(assignment), "STUDENT") / "timestamp.txt"
        say(f"This work may be late, but has no time{effect}: {', '.join(sorted(done.untimed))}.", "warning")
        say(f"Use `autograder canvas pull`, or give Moodle's worksheet with --sheet, or write each time in {where}.")
    _show_failures("Not imported, because", done.refused)
    counts = f"{len(done.new)} new, {len(done.replaced)} replaced, {len(done.unchanged)} unchanged"
    say(f"Submissions: {counts}, {len(done.refused)} not imported.")
    return 1 if done.refused else 0


def _show_outcome(done: "Outcome") -> None:
    for warning in done.warnings:
        say(warning, "warning")
    for reason, names in done.left.items():
        say(f"No score written ({reason.rstrip('.')}): {'; '.join(names)}", "warning")


def _show_failures(lead: str, reasons: Mapping[str, str]) -> None:
    by_reason = defaultdict(list)
    for who, reason in reasons.items():
        by_reason[reason].append(who)
    for reason, names in by_reason.items():
        say(f"{lead} {reason}" + "".join(f"\n  {name}" for name in names), "error")
