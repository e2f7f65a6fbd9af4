"""`autograder new` and `pack`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Assignment, CourseFolder, open_course, say

app = typer.Typer()


@app.command()
def new(
    name: Annotated[str | None, typer.Argument(help="The new assignment's name.", show_default=False)] = None,
    exercises: Annotated[list[str] | None, typer.Argument(help="Its exercises, in order.", show_default=False)] = None,
    show_list: Annotated[bool, typer.Option("--list", help="Show the exercises, and make nothing.")] = False,
    supply: Annotated[
        bool, typer.Option("--supply", help="Give students the solutions of the other exercises' functions in use.")
    ] = False,
    course: CourseFolder = Path(),
) -> None:
    """Make an assignment from any of the 28 exercises."""
    from autograder.course.composing import borrowed, choose
    from autograder.course.errors import CourseError
    from autograder.course.lessons import lessons

    if show_list:
        _list_exercises()
        return
    if not name or not exercises:
        raise CourseError("Give a name and its exercises, as in `autograder new week3 entropy kl`, or use --list.")
    from autograder.integrations.new_assignment import answers_given_away, create_assignment

    chosen, opened = choose(exercises), open_course(course)
    create_assignment(opened, name, chosen, supply)
    say(f"Made {opened.path('source', name)} and its release, worth {sum(each.points for each in chosen):g} points:")
    for number, lesson in enumerate(chosen, 1):
        say(f"  {number}. {lesson.title} ({lesson.id}, {lesson.points:g})")
    if [lesson.id for lesson in chosen] != list(dict.fromkeys(exercises)):
        say("The order was changed, so that each exercise comes after those that it needs.")
    for function, home in borrowed(chosen).items():
        fate = "Students are shown its solution." if supply else "Students bring their own, for no points."
        say(f"It uses {function} from {home.id}. {fate}")
    if name in lessons() and name not in exercises:
        say(f"{name} was taken as the assignment's name, and not as one of its exercises.", "warning")
    for warning in answers_given_away(opened, name, chosen, supply):
        say(warning, "warning")


def _list_exercises() -> None:
    from autograder.course.lessons import lessons

    say(f"{'exercise':20}{'points':>6}  {'title':40}uses functions from")
    chapter = None
    for lesson in lessons().values():
        if lesson.chapter is not chapter:
            say(f"\n{(chapter := lesson.chapter).name}")
        needs = ", ".join(dict.fromkeys(home.id for home in lesson.needs.values()))
        say(f"  {lesson.id:20}{lesson.points:4g}  {lesson.title:40}{needs}".rstrip())


@app.command()
def pack(
    assignment: Assignment,
    out: Annotated[Path, typer.Option(help="The .ipynb file to write.", show_default=False)],
    notebook: Annotated[str | None, typer.Option(help="Which one, if the assignment has several.")] = None,
    course: CourseFolder = Path(),
) -> None:
    """Write one notebook that holds all it needs, for an LMS, Colab or a laptop."""
    from autograder.integrations.pack import pack

    size = pack(open_course(course), assignment, out, notebook)
    say(f"Wrote {out} ({size / 1024:,.0f} KB). Students need only this file.")
