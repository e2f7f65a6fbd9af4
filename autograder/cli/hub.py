"""`autograder hub` and `autograder watch`."""

import os
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import CourseFolder, Unconfined, open_course, say

if TYPE_CHECKING:
    from autograder.integrations.hub.setup import Step
    from autograder.integrations.hub.site import Site

app = typer.Typer()
hub = typer.Typer()
app.add_typer(hub, name="hub")

_FOLDER = Path("/opt/autograder-hub")
HubFolder = Annotated[Path, typer.Option("--folder", help="Where the Hub keeps its own files.")]
Yes = Annotated[bool, typer.Option("--yes", help="Carry out the plan without asking.")]


@app.command()
def watch(
    once: Annotated[bool, typer.Option("--once", help="Deal with what has arrived, then stop.")] = False,
    unconfined: Unconfined = False,
    course: CourseFolder = Path(),
) -> None:
    """Collect and grade work as it is submitted, and return feedback as course_config.py says."""
    from autograder.integrations.exchange.watch import Watcher

    watcher = Watcher(open_course(course), say, not unconfined)
    if once:
        raise typer.Exit(1 if any(level == "error" for level, _ in watcher.sweep()) else 0)
    for stop in (signal.SIGINT, signal.SIGTERM):  # a Hub started in the background passes SIGINT on as ignored
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        watcher.run()


@hub.callback(invoke_without_command=True)
def set_up(
    context: typer.Context,
    instructor: Annotated[list[str] | None, typer.Option(help="A log-in for formgrader. May be repeated.")] = None,
    course: Annotated[Path | None, typer.Option(help="The course's folder. At first, the current one.")] = None,
    ip: Annotated[str | None, typer.Option(help="The address to listen on. At first, 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="At first, 8000.")] = None,
    watch: Annotated[bool | None, typer.Option(help="Grade work as it is submitted. At first, on.")] = None,
    package: Annotated[list[str] | None, typer.Option(help="Also install this package. May be repeated.")] = None,
    python: Annotated[str | None, typer.Option(help="The Python to build on. At first, /usr/bin/python3.")] = None,
    adopt: Annotated[list[str] | None, typer.Option(help="Use this existing account. May be repeated.")] = None,
    start: Annotated[bool, typer.Option(help="Start the Hub once it is set up.")] = True,
    folder: HubFolder = _FOLDER,
    yes: Yes = False,
) -> None:
    """Set up and start a JupyterHub for a course. Options are remembered: run it again to add students."""
    if context.invoked_subcommand:
        if folder != _FOLDER:  # or the subcommand would act on another Hub than the one named
            raise typer.BadParameter(f"Put --folder after `{context.invoked_subcommand}`.")
        return
    from autograder.course.errors import CourseError
    from autograder.integrations.hub import running, setup
    from autograder.integrations.hub.site import Site
    from autograder.integrations.hub.survey import survey, survey_site
    from autograder.integrations.hub.system import require_root

    require_root()
    os.umask(0o022)  # students must be able to read the environment made for them
    site = Site.load(folder)
    if site and course and course.resolve() != Path(site.course):
        raise CourseError(f"The Hub in {folder} serves {site.course}. Give this course a --folder and a --port.")
    facts = survey_site(site) if site else survey(course or Path())
    site = site or setup.new_site(folder.resolve(), facts)
    chosen = {"staff": instructor, "ip": ip, "port": port, "watch": watch, "packages": package, "python": python}
    for name, value in chosen.items():
        if value is not None:
            setattr(site, name, value)
    steps = setup.plan(site, facts, adopt or [])
    if start:
        running.require_stopped(site)
    notes = [f"Formgrader will be open to {', '.join(site.staff)}. The Hub will listen on {site.ip}:{site.port}."]
    if both := sorted(facts.students.keys() & site.staff):
        notes.append(f"These are in the gradebook, but will be staff and see every answer: {', '.join(both)}.")
    if not site.logins:
        notes.append("The roster is empty. Add students with `autograder roster`, then run this again.")
    if not site.ip.startswith("127.") and site.ip != "::1":
        notes.append(f"Passwords cross the network in the clear until you set up HTTPS in {site.config_file}.")
    _carry_out(steps, notes, yes)
    if site.passwords_file.exists():
        say(f"The first passwords are in {site.passwords_file}, and nowhere else. Hand them out, then delete it.")
    if not site.running_pid():
        say(f"To run it from boot and without a terminal: systemctl enable --now {shlex.quote(str(site.unit_file))}")
    _check_and_start(site, start)


@hub.command()
def start(folder: HubFolder = _FOLDER) -> None:
    """Check and start a Hub that is set up. Whatever the last one left running is stopped first."""
    from autograder.integrations.hub import environments, running

    site = _site(folder)
    if running.leftovers(site):
        say("Stopping the proxy and the servers that the last Hub left running.")
        running.stop_leftovers(site)
    if not environments.are_current(site):
        say("The Hub has another version of this package. To update it, run `autograder hub`.", "warning")
    _check_and_start(site, True)


@hub.command()
def check(
    python: Annotated[str | None, typer.Option(help="For your own Hub: the command for students' Python.")] = None,
    student: Annotated[str | None, typer.Option(help="For your own Hub: run that as this account.")] = None,
    config: Annotated[Path | None, typer.Option(exists=True, help="For your own Hub: jupyterhub_config.py.")] = None,
    course: CourseFolder = Path(),
    folder: HubFolder = _FOLDER,
) -> None:
    """Try what a student could try, and name what is misconfigured."""
    from autograder.integrations.hub import check
    from autograder.integrations.hub.survey import survey, survey_site
    from autograder.integrations.hub.system import require_root

    if python:
        if student:
            require_root()
        facts = survey(course)
        problems = [*check.course_problems(facts), *check.student_problems(facts, student, shlex.split(python))]
    elif student or config:
        raise typer.BadParameter("Also name the students' Python with --python.")
    else:
        site = _site(folder)
        facts, config = survey_site(site), site.config_file
        problems = check.check_site(site, facts)
    if config:
        problems += check.config_problems(config.resolve(), facts)
    _stop_for(problems)
    say("No problems found." if config else "No problems found. Add --config to check the Hub's configuration too.")


@hub.command()
def remove(folder: HubFolder = _FOLDER, yes: Yes = False) -> None:
    """Delete the Hub and the accounts that it made. The course and its grades stay."""
    from autograder.integrations.hub.setup import removal_plan

    _carry_out(removal_plan(_site(folder)), [], yes)


def _site(folder: Path) -> "Site":
    from autograder.integrations.hub.site import Site
    from autograder.integrations.hub.system import require_root

    require_root()
    return Site.require(folder)


def _carry_out(steps: "Sequence[Step]", notes: list[str], yes: bool) -> None:
    say("The plan:")
    for line in [*(f"  {number}. {step.text}" for number, step in enumerate(steps, 1)), *notes]:
        say(line)
    if not yes:
        typer.confirm("Change this machine?", abort=True)
    for number, step in enumerate(steps, 1):
        say(f"Step {number} of {len(steps)}…")
        step.do()


def _check_and_start(site: "Site", start: bool) -> None:
    from autograder.integrations.hub import running
    from autograder.integrations.hub.check import check_site
    from autograder.integrations.hub.survey import survey_site

    if start:
        running.require_stopped(site)
    _stop_for(check_site(site, survey_site(site)))
    say("Checked: a student cannot reach the course, the references or a classmate's files.")
    if start:
        say(f"Starting the Hub on {site.ip}:{site.port}. Ctrl+C stops it.")
        sys.stdout.flush()
        running.start(site)


def _stop_for(problems: list[str]) -> None:
    for problem in problems:
        say(problem, "error")
    if problems:
        raise typer.Exit(1)
